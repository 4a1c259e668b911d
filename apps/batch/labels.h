/* Class numbers, as torchvision's ImageFolder and WebDataset have them. */
#ifndef BATCH_LABELS_H
#define BATCH_LABELS_H

#include "items.h"

/* The whole number that is all of the text, or BATCH_NO_LABEL. A zero follows the text. */
int64_t class_number_in(const char *text, size_t size);
/* Whether a walk met it below a folder of the first level. */
bool lies_in_subfolder(const item *input);
/* After the survey. A folder that only leads to outputs is no class, or the numbers would change
 * once a run or a part had made it. */
void settle_classes(item_list *list);
/* The number in its companion if it has one, else that of its class, else BATCH_NO_LABEL. */
int64_t label_of(const item_list *list, const item *input, const contents *held);
/* For the summary. */
void note_annotations(item_details *details, const contents *held, int64_t label);
/* A name on each line, made printable. */
char *text_of_classes(const item_list *list);

#endif
