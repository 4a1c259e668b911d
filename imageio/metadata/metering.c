/* Some of Sony's cameras put what their light meter saw into the maker's note, as bare pixels on a
 * grid of about 40 x 30. That is a preview with no signature to be found by, and it cannot be told
 * from a table of settings by its bytes. So it is found by the camera's model.
 *
 * These are the only uncompressed pictures that ExifTool knows of in the maker's note of a photo.
 * It calls them TiffMeteringImage. */
#include "metadata/metadata.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/param.h>

typedef struct {
    const char *models; /* a pattern for fnmatch */
    hbi_exif_tag tag;
    size_t offset, size; /* within the tag's value; if the offset is 0, an index there gives it */
} grid;

static const grid grids[] = {
    {"DSLR-A100", HBI_TAG_MINOLTA_METERING, 0x104c, 9600},
    {"DSLR-A[23789]??", HBI_TAG_SONY_METERING, 0x1110, 9600},
    {"@(DSLR-A[45]??|SLT-A[35]5*|SLT-A33|NEX-[35]|NEX-C3|NEX-VG10*)", HBI_TAG_SONY_METERING, 0,
     7200},
    {"ILCE-@(6[35]00|7[RS]M2|7M3|7RM3*|9)", HBI_TAG_SONY_NEW_METERING, 0x1a08, 2640},
};

static bool matches(const hbi_blob *exif, hbi_exif_tag tag, const char *pattern) {
    char text[32] = "";
    hbi_blob value = hbi_exif_bytes(exif, tag);
    if (value.size > 0)
        memcpy(text, value.bytes, MIN(value.size, sizeof text - 1));
    return fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

/* Late firmware of one model keeps something else in the grid's place. */
static const grid *grid_of_camera(const hbi_blob *exif) {
    for (const grid *it = grids; it < grids + HBC_COUNT(grids); it++)
        if (matches(exif, HBI_TAG_MODEL, it->models))
            return matches(exif, HBI_TAG_SOFTWARE, "ILCE-9 v[56]*") ? NULL : it;
    return NULL;
}

/* The index has a count and a size, and then a number and an offset for each block. All are
 * little-endian integers of 2 bytes. Returns the value's size if no block is the grid. */
static size_t offset_in_index(hbi_blob value) {
    enum { ROW_SIZE = 4 };
    for (size_t row = 1; (row + 1) * ROW_SIZE <= value.size && row <= value.bytes[0]; row++) {
        const uint8_t *at = value.bytes + row * ROW_SIZE;
        if (memcmp(at, "\x07\x01", 2) == 0)
            return at[2] | at[3] << 8;
    }
    return value.size;
}

bool hbi_wipe_metering_grid(const hbi_blob *exif) {
    const grid *it = grid_of_camera(exif);
    hbi_blob note = hbi_exif_bytes(exif, HBI_TAG_MAKER_NOTE);
    if (!it || note.size == 0)
        return true;
    if (!hbi_exif_has_sound_sony_note(exif)) {
        memset(note.bytes, 0, note.size);
        hbi_exif_remove(exif, HBI_TAG_MAKER_NOTE);
        return false;
    }
    hbi_blob value = hbi_exif_bytes(exif, it->tag);
    hbi_blob pixels = hbi_blob_after(value, it->offset ? it->offset : offset_in_index(value));
    if (pixels.size >= it->size)
        memset(pixels.bytes, 0, it->size);
    return true;
}
