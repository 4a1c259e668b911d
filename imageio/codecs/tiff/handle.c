/* Opens libtiff on a source, and turns its complaints into a cause. */
#include "codecs/tiff/tiff_codec.h"

#include <string.h>
#include <sys/param.h>

bool hbi_tiff_load_library(hbi_tiff_file *file) {
    static const char *const names[] = {HBI_TIFF_FUNCTIONS(HBI_FUNCTION_NAME) NULL};
    static const hbi_library libtiff = {"libtiff.so.6", "libtiff6", names};
    return hbi_load_library(&libtiff, &file->lib, "reading TIFF", file->decoder->error);
}

/* Complaints */

bool hbi_tiff_blame(hbi_tiff_file *file, const char *fault) {
    if (file->has_met_end)
        return hbc_fail(&file->cause, HBC_ERROR_DATA, HBI_TRUNCATED);
    return hbc_fail(&file->cause, HBC_ERROR_DATA, "corrupt TIFF: %s", fault);
}

/* Each handler returns 1, which keeps libtiff from calling those of the process. */
HBC_PRINTF(4, 0)
static int on_error(TIFF *tiff, void *file, const char *module, const char *format,
                    va_list arguments) {
    (void)tiff, (void)module;
    char text[160];
    vsnprintf(text, sizeof text, format, arguments);
    text[strcspn(text, "\n")] = '\0';
    if (strstr(text, "limit defined in open options"))
        hbc_fail(&((hbi_tiff_file *)file)->cause, HBC_ERROR_DATA,
                 "reading the TIFF needs more memory than the limit (--max-memory)");
    else
        hbi_tiff_blame(file, text);
    return 1;
}

/* Most warnings are about odd tags. But with these, a codec goes on and makes pixels up. */
HBC_PRINTF(4, 0)
static int on_warning(TIFF *tiff, void *file, const char *module, const char *format,
                      va_list arguments) {
    static const char *const signs_of_damage[] = {
        "Corrupt JPEG data",       "Premature ",          "Line length mismatch",
        "to avoid buffer overrun", "Improper JPEG strip",
    };
    (void)tiff, (void)module;
    char text[160];
    vsnprintf(text, sizeof text, format, arguments);
    for (size_t i = 0; i < HBC_COUNT(signs_of_damage); i++)
        if (strstr(text, signs_of_damage[i]))
            hbi_tiff_blame(file, text);
    return 1;
}

/* Input */

/* Blocks and tags may all point at the same bytes, so without the credit a small file could be read
 * millions of times over. */
static tmsize_t read_source(thandle_t client, void *bytes, tmsize_t count) {
    hbi_tiff_handle *handle = client;
    hbi_tiff_file *file = handle->file;
    if (file->read_credit < 0) {
        hbc_fail(&file->cause, HBC_ERROR_DATA, "corrupt TIFF: its parts overlap many times over");
        return 0;
    }
    size_t got = hbi_source_read_at(file->decoder->source, (int64_t)handle->place, bytes,
                                    (size_t)count, &file->cause);
    file->has_met_end |= got < (size_t)count;
    file->read_credit -= (int64_t)got;
    handle->place += got;
    return (tmsize_t)got;
}

static tmsize_t write_nothing(thandle_t client, void *bytes, tmsize_t count) {
    (void)client, (void)bytes, (void)count;
    return -1;
}

static toff_t size_of_source(thandle_t client) {
    return (toff_t)((hbi_tiff_handle *)client)->file->size;
}

static toff_t seek_source(thandle_t client, toff_t offset, int whence) {
    hbi_tiff_handle *handle = client;
    toff_t base = whence == SEEK_CUR ? handle->place : 0;
    return handle->place = offset + (whence == SEEK_END ? size_of_source(client) : base);
}

static int leave_open(thandle_t client) {
    (void)client;
    return 0;
}

/* Handles */

/* The mode's "h" reads only the header. Its "m" maps nothing, since a mapped file that shrinks
 * kills the process. */
static bool open_header(hbi_tiff_file *file, hbi_tiff_handle *handle) {
    const hbi_libtiff *lib = &file->lib;
    TIFFOpenOptions *options = lib->TIFFOpenOptionsAlloc();
    if (!options)
        return hbc_fail(&file->cause, HBC_ERROR_SYSTEM, "out of memory");
    enum { LEAST_LIMIT = 1 << 20 }; /* for the codecs' own tables */
    lib->TIFFOpenOptionsSetMaxSingleMemAlloc(options,
                                             MAX(file->decoder->options->max_memory, LEAST_LIMIT));
    lib->TIFFOpenOptionsSetErrorHandlerExtR(options, on_error, file);
    lib->TIFFOpenOptionsSetWarningHandlerExtR(options, on_warning, file);
    handle->tiff =
        lib->TIFFClientOpenExt("TIFF", "rhm", handle, read_source, write_nothing, seek_source,
                               leave_open, size_of_source, NULL, NULL, options);
    lib->TIFFOpenOptionsFree(options);
    return handle->tiff != NULL;
}

bool hbi_tiff_open_handle(hbi_tiff_file *file, int64_t directory_place, hbi_tiff_handle *handle) {
    *handle = (hbi_tiff_handle){file, directory_place};
    file->read_credit += 4 * file->size;
    if (!open_header(file, handle) ||
        !file->lib.TIFFSetSubDirectory(handle->tiff, (uint64_t)directory_place)) {
        hbi_tiff_close_handle(handle);
        return hbi_tiff_blame(file, "its directory is malformed");
    }
    /* libjpeg then does the upsampling and the conversion. */
    if (hbi_tiff_short(handle, TIFFTAG_COMPRESSION) == COMPRESSION_JPEG)
        file->lib.TIFFSetField(handle->tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    file->cause = (hbc_error){0}; /* libtiff reports a bad tag as an error, and then ignores it */
    return true;
}

void hbi_tiff_close_handle(hbi_tiff_handle *handle) {
    if (handle->tiff)
        handle->file->lib.TIFFClose(handle->tiff);
    handle->tiff = NULL;
}

int hbi_tiff_short(const hbi_tiff_handle *handle, uint32_t tag) {
    uint16_t value = 0;
    handle->file->lib.TIFFGetFieldDefaulted(handle->tiff, tag, &value);
    return value;
}
