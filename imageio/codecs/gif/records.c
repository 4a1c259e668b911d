/* What a GIF holds around its first frame. */
#include "codecs/gif/gif.h"

#include <string.h>

static const char *const function_names[] = {HBI_GIF_FUNCTIONS(HBI_FUNCTION_NAME) NULL};
static const hbi_library library = {"libgif.so.7", "libgif7", function_names};

static int on_read(GifFileType *handle, GifByteType *bytes, int count) {
    hbi_gif_file *file = handle->UserData;
    return (int)hbi_source_read_some(file->decoder->source, bytes, count, &file->cause);
}

/* A failure to read has left its own cause already. */
static bool fail_with(hbi_gif_file *file, int code) {
    return code == D_GIF_ERR_NOT_ENOUGH_MEM
               ? hbc_fail(&file->cause, HBC_ERROR_SYSTEM, "out of memory")
               : hbc_fail(&file->cause, HBC_ERROR_DATA, "bad GIF: its headers are corrupt");
}

bool hbi_gif_check(hbi_gif_file *file, int result) {
    return result == GIF_OK || fail_with(file, file->handle->Error);
}

/* Extensions. Each is a series of blocks that start with their sizes, and NULL follows the last. */

static bool advance(hbi_gif_file *file, GifByteType **block) {
    return hbi_gif_check(file, file->giflib.DGifGetExtensionNext(file->handle, block));
}

static bool is_named(const GifByteType *block, const char *name) {
    return *block == strlen(name) && memcmp(block + 1, name, *block) == 0;
}

/* XMP is not cut into blocks, so what pass for their sizes are bytes of its text. After it comes a
 * ramp of bytes, which leads a reader of blocks to the end wherever it lands. */
static bool take_metadata(hbi_gif_file *file, GifByteType **block, hbi_metadata_kind kind) {
    enum { RAMP_SIZE = 257 };
    hbi_decoder *decoder = file->decoder;
    hbi_blob data = {0};
    size_t skipped = kind == HBI_XMP ? 0 : 1, ramp = kind == HBI_XMP ? RAMP_SIZE : 0;
    bool flowing = true;
    while (flowing && (flowing = advance(file, block)) && *block &&
           data.size <= HBI_MAX_METADATA_SIZE + ramp)
        flowing = hbi_blob_append(&data, *block + skipped, 1 + **block - skipped, &file->cause);
    if (flowing && data.size > ramp)
        flowing = hbi_take_metadata(decoder, kind, data.bytes, data.size - ramp, &file->cause);
    hbi_blob_clear(&data);
    return flowing;
}

/* Metadata that follows the frame comes too late. */
static bool take_application(hbi_gif_file *file, GifByteType **block) {
    bool is_profile = is_named(*block, "ICCRGBG1012"), is_xmp = is_named(*block, "XMP DataXMP");
    hbi_metadata_kind kind = is_xmp ? HBI_XMP : HBI_PROFILE;
    if ((is_profile || is_xmp) && !file->is_past_frame)
        return !hbi_wants_metadata(file->decoder, kind) || take_metadata(file, block, kind);
    if (!is_named(*block, "NETSCAPE2.0")) /* which only counts an animation's loops */
        hbi_record_loss(file->decoder, "the data of an application");
    return true;
}

static void take_graphic_control(hbi_gif_file *file, const GifByteType *block) {
    enum { SIZE = 4, FLAGS_AT = 1, INDEX_AT = 4, HAS_CLEAR_INDEX = 1 };
    if (*block >= SIZE && block[FLAGS_AT] & HAS_CLEAR_INDEX && !file->is_past_frame)
        file->clear_index = block[INDEX_AT];
}

static bool read_extension(hbi_gif_file *file) {
    int kind = 0;
    GifByteType *block = NULL;
    bool flowing = hbi_gif_check(file, file->giflib.DGifGetExtension(file->handle, &kind, &block));
    if (!flowing || !block)
        return flowing;
    if (kind == GRAPHICS_EXT_FUNC_CODE)
        take_graphic_control(file, block);
    else if (kind == APPLICATION_EXT_FUNC_CODE)
        flowing = take_application(file, &block);
    else
        hbi_record_loss(file->decoder, "its comments or other text");
    while (flowing && block)
        flowing = advance(file, &block);
    return flowing;
}

/* Records */

/* Stops at a frame or at the trailer. As in Pillow, stray bytes are passed over. */
static bool read_extensions(hbi_gif_file *file, GifRecordType *type) {
    bool has_stray_bytes = false;
    do {
        *type = UNDEFINED_RECORD_TYPE;
        file->giflib.DGifGetRecordType(file->handle, type);
        if (file->cause.status != HBC_OK ||
            (*type == EXTENSION_RECORD_TYPE && !read_extension(file)))
            return false;
        has_stray_bytes = has_stray_bytes || *type == UNDEFINED_RECORD_TYPE;
    } while (*type != IMAGE_DESC_RECORD_TYPE && *type != TERMINATE_RECORD_TYPE);
    if (has_stray_bytes)
        hbi_decoder_note(file->decoder, "it has stray bytes between its blocks");
    return true;
}

bool hbi_gif_open(hbi_gif_file *file, hbi_decoder *decoder) {
    *file = (hbi_gif_file){.decoder = decoder, .clear_index = NO_TRANSPARENT_COLOR};
    if (!hbi_load_library(&library, &file->giflib, "reading GIF", &file->cause))
        return false;
    int code = 0;
    GifRecordType type;
    file->handle = file->giflib.DGifOpen(file, on_read, &code);
    if (!file->handle)
        return fail_with(file, code);
    if (!read_extensions(file, &type))
        return false;
    return type == IMAGE_DESC_RECORD_TYPE
               ? hbi_gif_check(file, file->giflib.DGifGetImageDesc(file->handle))
               : hbc_fail(&file->cause, HBC_ERROR_DATA, "bad GIF: it holds no picture");
}

bool hbi_gif_read_on(hbi_gif_file *file, bool *is_animated) {
    GifRecordType type;
    file->is_past_frame = true;
    bool flowing = read_extensions(file, &type);
    *is_animated = type == IMAGE_DESC_RECORD_TYPE;
    return flowing;
}

void hbi_gif_close(hbi_gif_file *file) {
    if (file->handle)
        file->giflib.DGifCloseFile(file->handle, &(int){0});
}
