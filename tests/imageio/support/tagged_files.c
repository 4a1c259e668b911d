#include "tagged_files.h"

#include "files.h"
#include "picture_files.h"

#include <check.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define TIFF_HEADER "MM\0*\0\0\0\x08"

enum { ENTRY_SIZE = 12 };

static hbi_blob empty_with_room(size_t size) {
    return (hbi_blob){free_after_test(calloc(1, size + 1)), 0};
}

static void append(hbi_blob *blob, hbi_blob more) {
    if (more.size > 0)
        memcpy(blob->bytes + blob->size, more.bytes, more.size);
    blob->size += more.size;
}

hbi_blob joined(const hbi_blob *parts, size_t count) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += parts[i].size;
    hbi_blob whole = empty_with_room(size);
    for (size_t i = 0; i < count; i++)
        append(&whole, parts[i]);
    return whole;
}

hbi_blob words(const uint32_t *numbers, size_t count) {
    hbi_blob bytes = empty_with_room(4 * count);
    for (; bytes.size < 4 * count; bytes.size += 4)
        png_save_uint_32(bytes.bytes + bytes.size, *numbers++);
    return bytes;
}

hbi_blob string_blob(const char *text) {
    return (hbi_blob){(uint8_t *)text, strlen(text)};
}

hbi_blob file_blob(const char *path) {
    hbi_blob file;
    file.bytes = (uint8_t *)read_file(path, &file.size);
    return file;
}

hbi_blob deflated(hbi_blob bytes) {
    uLongf size = compressBound(bytes.size);
    uint8_t *packed = empty_with_room(size).bytes;
    ck_assert_int_eq(compress(packed, &size, bytes.bytes, bytes.size), Z_OK);
    return (hbi_blob){packed, size};
}

bool holds(hbi_blob whole, hbi_blob part) {
    return memmem(whole.bytes, whole.size, part.bytes, part.size) != NULL;
}

static void insert(const char *path, size_t place, hbi_blob extra) {
    hbi_blob file = file_blob(path);
    write_spliced(path, (char *)file.bytes, file.size, place, (char *)extra.bytes, extra.size);
}

void add_chunk(const char *path, const char *name, hbi_blob body, bool after_pixels) {
    enum { END_OF_HEADER = 33, END_SIZE = 12 };
    hbi_blob named = JOINED(string_blob(name), body);
    insert(path, after_pixels ? file_blob(path).size - END_SIZE : END_OF_HEADER,
           JOINED(WORDS(body.size), named, WORDS(crc32(0, named.bytes, named.size))));
}

void add_segment(const char *path, int marker, hbi_blob body) {
    insert(path, 2, JOINED(WORDS(0xff000000 | marker << 16 | (body.size + 2)), body));
}

hbi_blob raw_profile(const char *type, hbi_blob bytes) {
    hbi_blob digits = empty_with_room(3 * bytes.size);
    for (size_t i = 0; i < bytes.size; i++)
        digits.size +=
            sprintf((char *)digits.bytes + digits.size, i % 36 ? "%02x" : "\n%02x", bytes.bytes[i]);
    return JOINED(string_blob(text_of("Raw profile type %s", type)), BYTES("\0"),
                  string_blob(text_of("\n%s\n%8zu", type, bytes.size)), digits, BYTES("\n"));
}

hbi_blob xmp_with(const char *attributes, const char *elements) {
    return string_blob(text_of(
        "<?xpacket begin='\xef\xbb\xbf'?><x:xmpmeta xmlns:x='adobe:ns:meta/'>\n"
        "<rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#'>\n"
        "<rdf:Description xmlns:tiff='http://ns.adobe.com/tiff/1.0/'\n"
        " xmlns:exif='http://ns.adobe.com/exif/1.0/' xmlns:xmp='http://ns.adobe.com/xap/1.0/'\n"
        " xmlns:photoshop='http://ns.adobe.com/photoshop/1.0/'\n"
        " xmlns:dc='http://purl.org/dc/elements/1.1/'%s dc:format='a &gt; \"b\"'>%s"
        "<dc:source>A lake</dc:source></rdf:Description></rdf:RDF></x:xmpmeta>  <?xpacket "
        "end='w'?>",
        attributes, elements));
}

static size_t size_of_type(int type) {
    static const size_t sizes[] = {
        [EXIF_TEXT] = 1, [EXIF_SHORT] = 2, [EXIF_LONG] = 4, [EXIF_FRACTION] = 8, [EXIF_BYTES] = 1};
    return sizes[type];
}

/* Returns its link to the next. */
static uint8_t *append_directory(hbi_blob *exif, const exif_field *fields) {
    size_t count = 0;
    while (fields[count].tag)
        count++;
    png_save_uint_16(exif->bytes + exif->size, count);
    uint8_t *entry = exif->bytes + exif->size + 2;
    exif->size += 2 + count * ENTRY_SIZE + 4;
    for (const exif_field *field = fields; field->tag; field++, entry += ENTRY_SIZE) {
        bool is_pointer = field->directory || field->points_to_value;
        size_t values = is_pointer ? 1 : field->value.size / size_of_type(field->type);
        memcpy(entry, WORDS((uint32_t)field->tag << 16 | field->type, values).bytes, 8);
        if (!is_pointer && field->value.size <= 4) {
            memcpy(entry + 8, field->value.bytes, field->value.size);
            continue;
        }
        png_save_uint_32(entry + 8, exif->size);
        if (field->directory)
            append_directory(exif, field->directory);
        append(exif, field->value);
    }
    return entry;
}

hbi_blob exif_of(const exif_field *fields, const exif_field *preview) {
    hbi_blob exif = empty_with_room(1 << 17);
    append(&exif, BYTES(TIFF_HEADER));
    uint8_t *link = append_directory(&exif, fields);
    if (preview) {
        png_save_uint_32(link, exif.size);
        append_directory(&exif, preview);
    }
    return exif;
}

const uint8_t *exif_value(hbi_blob exif, int tag, int type) {
    const uint8_t *entry =
        memmem(exif.bytes, exif.size, WORDS((uint32_t)tag << 16 | type).bytes, 4);
    ck_assert_msg(entry, "there is no tag %#x", tag);
    bool is_inside = png_get_uint_32(entry + 4) * size_of_type(type) <= 4;
    return is_inside ? entry + 8 : exif.bytes + png_get_uint_32(entry + 8);
}

void save_tagged(const char *path, hbi_image picture, hbi_blob exif, hbi_blob xmp) {
    picture.metadata = &(hbi_metadata){.exif = exif, .xmp = xmp};
    ck_assert(hbi_encode_file(&picture, path, NULL, &(hbc_error){0}));
}

hbi_blob exif_in(const char *path) {
    hbi_blob file = file_blob(path);
    uint8_t *start = memmem(file.bytes, file.size, TIFF_HEADER, sizeof TIFF_HEADER - 1);
    ck_assert_msg(start, "%s has no EXIF", path);
    return (hbi_blob){start, file.bytes + file.size - start};
}
