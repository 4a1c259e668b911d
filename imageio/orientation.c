#include "orientation.h"

#include "exif.h"
#include "image.h"

#include <ctype.h>
#include <string.h>

enum { LAST_ORIENTATION = 8 };

/* What makes the stored picture upright. The mirrors come first. */
static const struct {
    bool mirrors_x, mirrors_y, transposes;
} turns[LAST_ORIENTATION + 1] = {
    [2] = {true, false, false}, [3] = {true, true, false}, [4] = {false, true, false},
    [5] = {false, false, true}, [6] = {false, true, true}, [7] = {true, true, true},
    [8] = {true, false, true},
};

/* The digit follows the name as an attribute's value, after `="`, or as an element's, after `>`.
 * NULL if there is none in `rest`, which is moved past it. */
static uint8_t *next_xmp_digit(hbi_blob *rest) {
    static const char name[] = "tiff:Orientation";
    for (uint8_t *at; rest->size && (at = memmem(rest->bytes, rest->size, name, strlen(name)));) {
        *rest = hbi_blob_after(*rest, at - rest->bytes + strlen(name));
        while (rest->size > 0 && strchr("=\"'> \t\r\n", *rest->bytes))
            *rest = hbi_blob_after(*rest, 1);
        if (rest->size > 0 && isdigit(*rest->bytes))
            return rest->bytes;
    }
    return NULL;
}

static double stated_orientation(const hbi_metadata *metadata) {
    if (hbi_exif_count(&metadata->exif, HBI_TAG_ORIENTATION) > 0)
        return hbi_exif_number(&metadata->exif, HBI_TAG_ORIENTATION, 0);
    hbi_blob rest = metadata->xmp;
    const uint8_t *digit = next_xmp_digit(&rest);
    return digit ? *digit - '0' : HBI_UPRIGHT;
}

int hbi_orientation_of(const hbi_metadata *metadata) {
    double stated = stated_orientation(metadata);
    return stated >= HBI_UPRIGHT && stated <= LAST_ORIENTATION ? (int)stated : HBI_UPRIGHT;
}

void hbi_mark_upright(const hbi_metadata *metadata) {
    hbi_exif_set(&metadata->exif, HBI_TAG_ORIENTATION, HBI_UPRIGHT);
    hbi_blob rest = metadata->xmp;
    for (uint8_t *digit; (digit = next_xmp_digit(&rest));)
        *digit = '0' + HBI_UPRIGHT;
}

bool hbi_transposes(int orientation) {
    return turns[orientation].transposes;
}

hbi_image hbi_upright_shape(hbi_image stored, int orientation) {
    hbi_image upright = stored;
    if (turns[orientation].transposes) {
        upright.width = stored.height;
        upright.height = stored.width;
    }
    return upright;
}

static hbi_side mirrored_if(bool mirrors, hbi_side side, int length) {
    return mirrors ? (hbi_side){length - side.end, length - side.start, side.size, side.padded}
                   : side;
}

hbi_layout hbi_stored_layout(hbi_layout layout, const hbi_image *upright, int orientation) {
    hbi_image stored = hbi_upright_shape(*upright, orientation);
    if (turns[orientation].transposes)
        layout = (hbi_layout){layout.y, layout.x};
    return (hbi_layout){mirrored_if(turns[orientation].mirrors_x, layout.x, stored.width),
                        mirrored_if(turns[orientation].mirrors_y, layout.y, stored.height)};
}

void hbi_place_upright(const hbi_image *rows, int first, const hbi_image *upright,
                       int orientation) {
    hbi_image stored = hbi_upright_shape(*upright, orientation);
    ptrdiff_t size = (ptrdiff_t)hbi_row_size(rows) / rows->width;
    ptrdiff_t along_x = turns[orientation].transposes ? upright->stride : size;
    ptrdiff_t along_y = turns[orientation].transposes ? size : upright->stride;
    for (int y = 0; y < rows->height; y++) {
        int to_y = turns[orientation].mirrors_y ? stored.height - 1 - first - y : first + y;
        for (int x = 0; x < rows->width; x++) {
            int to_x = turns[orientation].mirrors_x ? stored.width - 1 - x : x;
            memcpy(upright->pixels + to_y * along_y + to_x * along_x, hbi_row(rows, y) + x * size,
                   size);
        }
    }
}
