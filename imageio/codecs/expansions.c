#include "codecs/expansions.h"

#include <string.h>
#include <sys/param.h>

/* While the row has room, each copy takes `moved` bytes, and the next overwrites those to spare. */
static inline void expand_by(const hbi_expansions *expansions, const uint8_t *stored, uint8_t *row,
                             size_t row_size, size_t moved) {
    const size_t size = expansions->size;
    size_t done = 0;
    for (; done + moved <= row_size; done += size)
        memcpy(row + done, expansions->pixels[*stored++], moved);
    for (; done < row_size; done += size)
        memcpy(row + done, expansions->pixels[*stored++], MIN(size, row_size - done));
}

/* A copy of a constant size needs no call. */
void hbi_expand_row(const hbi_expansions *expansions, const uint8_t *stored, uint8_t *row,
                    size_t row_size) {
    if (expansions->size == 1)
        expand_by(expansions, stored, row, row_size, 1);
    else if (expansions->size <= 4)
        expand_by(expansions, stored, row, row_size, 4);
    else if (expansions->size <= 8)
        expand_by(expansions, stored, row, row_size, 8);
    else
        expand_by(expansions, stored, row, row_size, sizeof *expansions->pixels);
}
