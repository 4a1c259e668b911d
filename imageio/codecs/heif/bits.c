#include "codecs/heif/tiles.h"

static int take_bit(hbi_bits *bits) {
    enum { ESCAPE = 3 };
    if (bits->bits_left == 0) {
        bits->byte = (int)hbi_take_number(&bits->bytes, 1);
        if (bits->is_escaped && bits->zeros >= 2 && bits->byte == ESCAPE) {
            bits->byte = (int)hbi_take_number(&bits->bytes, 1);
            bits->zeros = 0;
        }
        bits->zeros = bits->byte == 0 ? bits->zeros + 1 : 0;
        bits->bits_left = 8;
    }
    return bits->byte >> --bits->bits_left & 1;
}

uint32_t hbi_take_bits(hbi_bits *bits, int count) {
    uint32_t value = 0;
    for (int i = 0; i < count; i++)
        value = value << 1 | take_bit(bits);
    return value;
}

uint32_t hbi_take_golomb(hbi_bits *bits) {
    int zeros = 0;
    while (!take_bit(bits))
        if (++zeros == 32) {
            bits->bytes = (hbi_fields){.is_overrun = true};
            return 0;
        }
    return (1U << zeros) - 1 + hbi_take_bits(bits, zeros);
}
