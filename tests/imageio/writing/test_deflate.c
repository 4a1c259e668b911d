/* Our own deflate, as zlib reads it. */
#include "codecs/png/compressor.h"
#include "files.h"
#include "random.h"
#include "suite.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <zlib.h>

/* Stretches of noise, of small differences, of one byte, and of copies from any distance. */
static hbi_blob mixture(rng *random, int size) {
    uint8_t *bytes = free_after_test(calloc(1, size + HBI_PNG_FILTER_MARGIN));
    int longest = 1 << random_between(random, 3, 14), kinds = random_between(random, 0, 3);
    for (int at = 0; at < size;) {
        int kind = random_between(random, 0, kinds), length = random_between(random, 1, longest);
        int distance = 1 << random_between(random, 0, 15);
        distance += random_between(random, distance > 1 ? -1 : 0, distance / 2);
        for (int end = MIN(at + length, size); at < end; at++)
            if (kind == 1 && at >= distance)
                bytes[at] = bytes[at - distance];
            else if (kind == 2)
                bytes[at] = length;
            else
                bytes[at] =
                    kind ? random_bits(random) : (uint64_t)__builtin_ctzll(random_bits(random));
    }
    return (hbi_blob){bytes, size};
}

static size_t our_deflate(hbi_blob bytes, int effort, bool is_last, hbi_blob room) {
    hbi_deflate_token *tokens = free_after_test(malloc(bytes.size * sizeof *tokens));
    return hbi_write_deflate_blocks(tokens, hbi_find_paying_matches(bytes, effort, tokens), is_last,
                                    room);
}

static hbi_blob room_for(size_t size) {
    return (hbi_blob){free_after_test(malloc(size)), size};
}

START_TEST(zlib_reads_two_pieces_as_one_stream) {
    rng random = {_i};
    hbi_blob first = mixture(&random, random_between(&random, 1, 2 << _i % 18));
    hbi_blob second = mixture(&random, random_between(&random, 1, 3000));
    hbi_blob plain = room_for(first.size + second.size), room = room_for(2 * plain.size + 1000);
    size_t size = our_deflate(first, 1 + _i % 5 * 16, false, room);
    size += our_deflate(second, 8, true, (hbi_blob){room.bytes + size, room.size - size});

    z_stream stream = {
        .next_in = room.bytes, .avail_in = size, .next_out = plain.bytes, .avail_out = plain.size};
    inflateInit2(&stream, -MAX_WBITS);
    ck_assert_int_eq(inflate(&stream, Z_FINISH), Z_STREAM_END);
    ck_assert(stream.avail_in == 0 && stream.avail_out == 0);
    inflateEnd(&stream);
    ck_assert(memcmp(plain.bytes, first.bytes, first.size) == 0);
    ck_assert(memcmp(plain.bytes + first.size, second.bytes, second.size) == 0);
}
END_TEST

START_TEST(what_does_not_fit_gives_nothing) {
    hbi_blob bytes = mixture(&(rng){1}, 5000);
    size_t size = our_deflate(bytes, 8, true, room_for(10000));
    ck_assert_uint_gt(size, 100);
    ck_assert_uint_eq(our_deflate(bytes, 8, true, room_for(size - 1)), 0);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, zlib_reads_two_pieces_as_one_stream, 0, seed_count(72));
    tcase_add_test(tests, what_does_not_fit_gives_nothing);
}
