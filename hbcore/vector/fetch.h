/* Fills registers from any pattern of addresses, working byte by byte. */
#ifndef HBC_FETCH_H
#define HBC_FETCH_H

#include "vector/tile.h"

/* The address that each byte of one register comes from. */
typedef struct {
    int size;
    Address bytes[WIDEST_VECTOR];
    Value *value; /* once it is known */
} Wanted;

/* fetch.c */
/* By a broadcast, or by loads and one cheap shuffle; NULL if that will not do. */
Value *fetch_directly(Access *access, const Wanted *wanted);
/* Always works. */
Value *fetch_slowly(Access *access, const Wanted *wanted);
/* The first address that is used; its base is UNUSED if none is. */
Address first_used(const Address *bytes, int count);
/* How many bytes it takes to cover all those used; INT64_MAX if they have different bases. */
int64_t reach_of(const Address *bytes, int count);

#endif
