/* Looks over a file's directories, to choose the picture and to recognise camera raw.
 *
 * The directories form a chain, and each may have subdirectories. The first is usually the picture,
 * and the rest are pages or the levels of a pyramid. But some scanners put a preview first, and so
 * do most raw files. libtiff cannot serve here, since it rejects many directories of raw files. */
#include "codecs/tiff/tiff_codec.h"

#include <stdlib.h>
#include <sys/param.h>

/* A picture and its previews come early, and a chain may loop. */
enum { MOST_IN_CHAIN = 32, MOST_ENTRIES = 4096 };

/* Reading a directory */

typedef struct {
    hbi_source *source;
    bool is_big_endian;
    size_t word; /* the size of an offset, which is 8 in BigTIFF */
    hbc_error failure;
} parser;

/* A number too large for any file becomes INT64_MAX / 2, so that sums do not overflow. */
static int64_t number_in(const parser *file, const uint8_t *bytes, size_t size) {
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | bytes[file->is_big_endian ? i : size - 1 - i];
    return (int64_t)MIN(number, INT64_MAX / 2);
}

static bool read_bytes(parser *file, int64_t place, void *bytes, size_t size) {
    return hbi_source_read_at(file->source, place, bytes, size, &file->failure) == size ||
           hbc_fail(&file->failure, HBC_ERROR_DATA, HBI_TRUNCATED);
}

/* Returns 0 if it cannot be read. */
static int64_t number_at(parser *file, int64_t place, size_t size) {
    uint8_t bytes[8];
    return read_bytes(file, place, bytes, size) ? number_in(file, bytes, size) : 0;
}

static size_t size_of_integer(int64_t type) {
    switch (type) {
    case TIFF_BYTE:
    case TIFF_SBYTE: return 1;
    case TIFF_SHORT:
    case TIFF_SSHORT: return 2;
    case TIFF_LONG8:
    case TIFF_SLONG8:
    case TIFF_IFD8: return 8;
    default: return 4;
    }
}

/* An entry has a tag, a type, a count, and then its values or, if they do not fit, their place. */
static int64_t value_of(parser *file, const uint8_t *entry, size_t index) {
    size_t size = size_of_integer(number_in(file, entry + 2, 2));
    size_t count = (size_t)number_in(file, entry + 4, file->word);
    const uint8_t *field = entry + 4 + file->word;
    if (index >= count)
        return 0;
    if (count <= file->word / size)
        return number_in(file, field + index * size, size);
    return number_at(file, number_in(file, field, file->word) + (int64_t)(index * size), size);
}

static void take_entry(parser *file, const uint8_t *entry, hbi_tiff_directory *directory) {
    enum { SONY_RAW_FILE_TYPE = 0x7000, LEAF_DATA = 0x8606 };
    switch (number_in(file, entry, 2)) {
    case TIFFTAG_SUBFILETYPE: directory->kind = value_of(file, entry, 0); break;
    case TIFFTAG_IMAGEWIDTH: directory->width = value_of(file, entry, 0); break;
    case TIFFTAG_IMAGELENGTH: directory->height = value_of(file, entry, 0); break;
    case TIFFTAG_IMAGEDEPTH: directory->slices = value_of(file, entry, 0); break;
    case TIFFTAG_COMPRESSION: directory->compression = value_of(file, entry, 0); break;
    case TIFFTAG_PHOTOMETRIC: directory->photometric = value_of(file, entry, 0); break;
    case TIFFTAG_SAMPLESPERPIXEL: directory->samples = value_of(file, entry, 0); break;
    case TIFFTAG_TILEWIDTH: directory->is_tiled = true; break;
    case TIFFTAG_EXTRASAMPLES: directory->has_extra_samples = true; break;
    case TIFFTAG_MAKE: directory->has_make = true; break;
    case TIFFTAG_DNGVERSION: directory->has_dng_version = true; break;
    case TIFFTAG_CFAPATTERN: directory->has_filter_array = true; break;
    case SONY_RAW_FILE_TYPE:
    case LEAF_DATA: directory->has_raw_tag = true; break;
    case TIFFTAG_SUBIFD:
        for (size_t i = 0; i < HBI_TIFF_MOST_SUBDIRECTORIES; i++)
            directory->subdirectories[i] = value_of(file, entry, i);
        break;
    default: break;
    }
}

static bool read_directory(parser *file, int64_t place, hbi_tiff_directory *directory) {
    size_t count_size = file->word == 8 ? 8 : 2, entry_size = 4 + 2 * file->word;
    size_t count = place > 0 ? (size_t)number_at(file, place, count_size) : 0;
    if (count == 0 || count > MOST_ENTRIES)
        return hbc_fail(&file->failure, HBC_ERROR_DATA, "its TIFF directory is malformed");
    size_t size = count * entry_size;
    uint8_t *entries = malloc(size);
    if (!entries)
        return hbc_fail(&file->failure, HBC_ERROR_SYSTEM, "out of memory");
    *directory = (hbi_tiff_directory){place, .described_at = place,
                                      .photometric = HBI_TIFF_UNSTATED, .samples = 1};
    bool is_read = read_bytes(file, place + (int64_t)count_size, entries, size);
    for (size_t i = 0; is_read && i < count; i++)
        take_entry(file, entries + i * entry_size, directory);
    free(entries);
    directory->next = number_at(file, place + (int64_t)(count_size + size), file->word);
    return is_read;
}

/* Judging directories */

static bool has_size(const hbi_tiff_directory *directory) {
    return directory->width > 0 && directory->height > 0;
}

static bool is_full_picture(const hbi_tiff_directory *directory) {
    return has_size(directory) && !(directory->kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK));
}

/* A raw converter may copy a camera's tags into its export, so these rules look only at how the
 * directory's own pixels are coded. */
static bool holds_sensor_data(const hbi_tiff_directory *directory, bool is_first) {
    enum { LINEAR_RAW = 34892 };
    static const int64_t raw_compressions[] = {
        262,   32867, 65000, /* Kodak */
        32767,               /* Sony */
        32769, 32770,        /* Epson and Samsung */
        32772,               /* Samsung */
        34713,               /* Nikon */
        65535,               /* Pentax */
    };
    for (size_t i = 0; i < HBC_COUNT(raw_compressions); i++)
        if (directory->compression == raw_compressions[i])
            return true;
    return directory->photometric == PHOTOMETRIC_CFA || directory->photometric == LINEAR_RAW ||
           (!is_first &&
            (directory->has_raw_tag || (directory->has_filter_array && directory->samples == 1)));
}

/* Slide scanners do not mark the levels of their pyramids as reduced. */
static bool is_level_of(const hbi_tiff_directory *level, const hbi_tiff_directory *picture) {
    return picture->is_tiled && level->width <= picture->width / 2 + 1 &&
           level->height <= picture->height / 2 + 1;
}

typedef struct {
    hbi_tiff_directory first, picture; /* the picture has no size until one is found */
    bool has_sensor_data, has_pages;
    hbi_tiff_levels levels;
} findings;

/* Either side may have been rounded by a pixel. A slide's label, say, has another shape. */
static bool is_smaller_copy(const hbi_tiff_directory *copy, const hbi_tiff_directory *picture) {
    if (!has_size(copy) || copy->width >= picture->width || copy->height >= picture->height ||
        picture->width > HBI_MAX_SIDE || picture->height > HBI_MAX_SIDE)
        return false;
    return !(copy->kind & FILETYPE_MASK) &&
           llabs(copy->width * picture->height - copy->height * picture->width) <
               picture->width + picture->height;
}

/* What follows a second page belongs to that. */
static void list_if_level(findings *found, const hbi_tiff_directory *directory) {
    hbi_tiff_levels *levels = &found->levels;
    if (found->has_pages || levels->count == HBI_TIFF_MOST_LEVELS ||
        !is_smaller_copy(directory, &found->picture))
        return;
    levels->items[levels->count].place = directory->place;
    levels->items[levels->count++].size = (hbi_size){(int)directory->width, (int)directory->height};
}

static void judge(findings *found, const hbi_tiff_directory *directory, bool is_in_chain) {
    found->has_sensor_data |= holds_sensor_data(directory, directory->place == found->first.place);
    if (!is_full_picture(directory) || directory->place == found->picture.place)
        return;
    if (!has_size(&found->picture))
        found->picture = *directory;
    else if (is_in_chain && !is_level_of(directory, &found->picture))
        found->has_pages = true;
}

static void walk(parser *file, findings *found) {
    hbi_tiff_directory directory = found->first, below;
    for (int i = 0; i < MOST_IN_CHAIN; i++) {
        judge(found, &directory, true);
        list_if_level(found, &directory);
        for (size_t j = 0; j < HBI_TIFF_MOST_SUBDIRECTORIES; j++) {
            int64_t place = directory.subdirectories[j];
            if (place && read_directory(file, place, &below)) {
                below.described_at = directory.place;
                judge(found, &below, false);
                list_if_level(found, &below);
            }
        }
        if (!directory.next || !read_directory(file, directory.next, &directory))
            return;
    }
}

/* Some cameras keep the sensor's data outside any directory. Their file then starts with no
 * picture, or holds only a preview that cannot account for its size. */
static bool is_camera_raw(const findings *found, int64_t file_size) {
    enum { MOST_BYTES_A_PIXEL = 8, METADATA_BYTES = 1 << 20 };
    const hbi_tiff_directory *first = &found->first;
    if (found->has_sensor_data || (first->has_make && !has_size(first)))
        return true;
    if (is_full_picture(first) || !has_size(first))
        return false;
    bool has_hidden_data =
        (file_size - METADATA_BYTES) / MOST_BYTES_A_PIXEL / first->width > first->height;
    return first->has_dng_version || first->has_raw_tag ||
           (first->has_make && !has_size(&found->picture) && has_hidden_data);
}

bool hbi_tiff_choose_directory(hbi_decoder *decoder, int64_t file_size, hbi_tiff_directory *chosen,
                               hbi_tiff_levels *levels) {
    uint8_t header[4];
    parser file = {decoder->source};
    findings found = {0};
    if (!read_bytes(&file, 0, header, sizeof header))
        return hbi_give_up(decoder, &file.failure);
    file.is_big_endian = header[0] == 'M';
    file.word = number_in(&file, header + 2, 2) == TIFF_VERSION_BIG ? 8 : 4;
    if (!read_directory(&file, number_at(&file, (int64_t)file.word, file.word), &found.first))
        return hbi_give_up(decoder, &file.failure);
    walk(&file, &found);
    if (is_camera_raw(&found, file_size))
        return hbi_check_readable(HBI_FORMAT_CAMERA_RAW, decoder->error);
    if (file.failure.status != HBC_OK) {
        /* The picture may be in what cannot be read, and a preview must not stand in for it. */
        bool may_lack_picture = !has_size(&found.picture) || file.failure.status != HBC_ERROR_DATA;
        if (may_lack_picture && !hbi_salvage(decoder, &file.failure))
            return false;
        hbi_decoder_note(decoder, HBI_ODD_ENDING);
    }
    if (found.has_pages || found.picture.slices > 1)
        hbi_decoder_note(decoder, "it has several pages, and only the first is used");
    /* Pillow takes the first directory, even if that is a preview. */
    bool takes_first = decoder->reading == HBI_READ_AS_PILLOW || !has_size(&found.picture);
    *levels = found.levels;
    *chosen = takes_first ? found.first : found.picture;
    return true;
}
