/* Class numbers, as torchvision's ImageFolder and WebDataset have them. */
#ifndef BATCH_LABELS_H
#define BATCH_LABELS_H

#include "items.h"

/* After the survey. A folder that only leads to outputs is no class, or the numbers would change
 * once a run or a part had made it. */
void settle_classes(item_list *list);
/* The number in its companion if it has one, else that of its class, else BATCH_NO_LABEL. */
int64_t label_of(const item_list *list, const item *input, const contents *held);
/* A name on each line. */
char *text_of_classes(const item_list *list);

#endif
