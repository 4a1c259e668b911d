/* The order of --shuffle: Fisher and Yates's shuffle, with numbers from SplitMix64. People name a
 * seed to get a dataset again, so neither may ever change. */
#include "samples.h"

#include <stdlib.h>

static uint64_t next_number(uint64_t *state) {
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

void shuffle_samples(item_list *list, uint64_t seed) {
    uint32_t *places = allocated(calloc(list->count + 1, sizeof *places));
    size_t count = 0;
    for (uint32_t i = 0; i < list->count; i++)
        if (list->items[i].state != ITEM_PASSED_OVER)
            places[count++] = i;
    /* With under 2^31 items, the remainder's bias is below 2^-33. */
    for (; count > 1; count--) {
        item *last = &list->items[places[count - 1]],
             *drawn = &list->items[places[next_number(&seed) % count]];
        item moved = *last;
        *last = *drawn;
        *drawn = moved;
    }
    free(places);
}
