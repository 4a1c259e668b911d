#include "field_words.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

bool holds_any(const char *text, const char *const *words) {
    for (size_t length = 0; *text; text += MAX(length, 1)) {
        for (length = 0; isalpha((unsigned char)text[length]);)
            length++;
        for (const char *const *word = words; *word; word++)
            if (strlen(*word) == length && strncasecmp(text, *word, length) == 0)
                return true;
    }
    return false;
}

bool names_a_mask(const char *field) {
    static const char *const words[] = {"seg",        "segmentation", "mask",     "masks",
                                        "label",      "labels",       "semantic", "instance",
                                        "instances",  "panoptic",     "depth",    "segmentations",
                                        "annotation", "annotations",  NULL};
    return holds_any(field, words);
}

/* In a map of depths, 0 is what says that nothing is known. */
bool takes_ignore_index(const char *field) {
    static const char *const depth[] = {"depth", NULL};
    return names_a_mask(field) && !holds_any(field, depth);
}
