/* The words in a field's name. Python's extension has these too, so they need nothing else. */
#ifndef HBPREP_FIELD_WORDS_H
#define HBPREP_FIELD_WORDS_H

#include <stdbool.h>

/* Whether any run of letters in the text is one of the words, which end with NULL. */
bool holds_any(const char *text, const char *const *words);
/* It is true of "seg.png" and "road_mask2.png", for example. */
bool names_a_mask(const char *field);
/* Whether a further picture with this field is padded with the ignore index, and not with 0. */
bool takes_ignore_index(const char *field);

#endif
