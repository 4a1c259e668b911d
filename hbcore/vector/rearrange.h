/* Fills registers with bytes of other registers, in any pattern. */
#ifndef HBC_REARRANGE_H
#define HBC_REARRANGE_H

#include "vector/value.h"

typedef struct {
    Value *source; /* NULL if the byte may be anything */
    int byte;
} Origin;

/* Where each byte of one register comes from. */
typedef struct {
    Origin bytes[WIDEST_VECTOR];
} Deal;

/* Gives a value for each deal, of whatever type suits. These and all the sources have so many
 * bytes, which are at least a block. The deals may be changed. */
Value **rearrange(Machine *machine, Deal *deals, int count, int bytes);

#endif
