#include "image/image.h"

#include <stdlib.h>
#include <string.h>

/* These steps make a stored picture upright. The mirrors come first. */
static const struct {
    bool mirrors_x, mirrors_y, transposes;
} turns[HBI_LAST_ORIENTATION + 1] = {
    [2] = {true, false, false}, [3] = {true, true, false}, [4] = {false, true, false},
    [5] = {false, false, true}, [6] = {false, true, true}, [7] = {true, true, true},
    [8] = {true, false, true},
};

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
    hbi_side mirrored = side;
    mirrored.start = length - side.end;
    mirrored.end = length - side.start;
    return mirrors ? mirrored : side;
}

hbi_layout hbi_stored_layout(hbi_layout layout, hbi_size stored, int orientation) {
    if (turns[orientation].transposes)
        layout = (hbi_layout){layout.y, layout.x};
    return (hbi_layout){mirrored_if(turns[orientation].mirrors_x, layout.x, stored.width),
                        mirrored_if(turns[orientation].mirrors_y, layout.y, stored.height)};
}

hbi_rectangle hbi_stored_rectangle(hbi_rectangle part, hbi_size stored, int orientation) {
    if (turns[orientation].transposes)
        part = (hbi_rectangle){part.columns, part.rows};
    if (turns[orientation].mirrors_x)
        part.columns.first = stored.width - part.columns.first - part.columns.count;
    if (turns[orientation].mirrors_y)
        part.rows.first = stored.height - part.rows.first - part.rows.count;
    return part;
}

static inline void spread_pixels(const uint8_t *from, int count, size_t size, uint8_t *to,
                                 ptrdiff_t step) {
    for (int x = 0; x < count; x++)
        memcpy(to + x * step, from + x * size, size);
}

/* A copy whose size is known takes no call. */
static void spread_row(const uint8_t *from, int count, size_t size, uint8_t *to, ptrdiff_t step) {
    if (size == 1)
        spread_pixels(from, count, 1, to, step);
    else if (size == 3)
        spread_pixels(from, count, 3, to, step);
    else
        spread_pixels(from, count, size, to, step);
}

void hbi_place_upright(const hbi_image *rows, int first, const hbi_image *upright,
                       int orientation) {
    hbi_image stored = hbi_upright_shape(*upright, orientation);
    ptrdiff_t size = (ptrdiff_t)hbi_row_size(rows) / rows->width;
    ptrdiff_t along_x = turns[orientation].transposes ? upright->stride : size;
    ptrdiff_t along_y = turns[orientation].transposes ? size : upright->stride;
    bool mirrors_x = turns[orientation].mirrors_x;
    uint8_t *start = upright->pixels + (mirrors_x ? stored.width - 1 : 0) * along_x;
    for (int y = 0; y < rows->height; y++) {
        int to_y = turns[orientation].mirrors_y ? stored.height - 1 - first - y : first + y;
        spread_row(hbi_row(rows, y), rows->width, size, start + to_y * along_y,
                   mirrors_x ? -along_x : along_x);
    }
}

bool hbi_turn_upright(hbi_image *image, int orientation, hbc_error *error) {
    if (orientation == HBI_UPRIGHT)
        return true;
    hbi_image shape = hbi_upright_shape(*image, orientation), upright;
    if (!hbi_image_like(&shape, shape.height, &upright, error))
        return false;
    hbi_place_upright(image, 0, &upright, orientation);
    upright.metadata = image->metadata;
    free(image->pixels);
    *image = upright;
    return true;
}
