/* Class numbers, as torchvision's ImageFolder and WebDataset have them. */
#ifndef BATCH_LABELS_H
#define BATCH_LABELS_H

#include "items.h"

/* The whole number that is all of the text, or BATCH_NO_LABEL. A zero follows the text. */
int64_t class_number_in(const char *text, size_t size);
/* Whether the text is neither blank nor a number of any kind. */
bool is_class_name(const char *text);
/* Whether a walk met it below a folder of the first level. */
bool lies_in_subfolder(const item *input);
/* After tables are read. If any has labels, the classes are its names, and no folder is one. */
void settle_classes(item_list *list);
/* The number in its companion if it has one, else that of its class, else BATCH_NO_LABEL. */
int64_t label_of(const item_list *list, const item *input, const contents *held);
/* For the summary. */
void note_annotations(item_details *details, const contents *held, int64_t label);
/* A name on each line, made printable. */
char *text_of_classes(const item_list *list);

#endif
