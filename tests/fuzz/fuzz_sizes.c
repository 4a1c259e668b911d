/* Any text gives a box within the limits, or a message and no change. */
#include "hbimage.h"
#include "target.h"

#include <stdlib.h>
#include <string.h>

static void check_size(const char *text, hbi_fit fit) {
    hbi_box box = {-1, -1, fit};
    hbc_error error = {0};
    if (!hbi_parse_size(text, &box, &error)) {
        assert(error.status == HBC_ERROR_ARGUMENT);
        assert(box.width == -1 && box.height == -1 && box.fit == fit &&
               box.scaling == HBI_SCALE_BY_FIT);
        return;
    }
    assert(box.width >= 0 && box.width <= HBI_MAX_SIDE);
    assert(box.height >= 0 && box.height <= HBI_MAX_SIDE);
    bool needs_both = box.fit == HBI_FIT_COVER || box.fit == HBI_FIT_PAD;
    assert(needs_both ? box.width && box.height : box.width || box.height);
    assert(box.fit == (strchr(text, '!') ? HBI_FIT_STRETCH : fit));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    char *text = strndup((const char *)bytes, size);
    for (hbi_fit fit = HBI_FIT_INSIDE; fit <= HBI_FIT_STRETCH; fit++)
        check_size(text, fit);
    free(text);
    return 0;
}
