#include "image/image.h"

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
