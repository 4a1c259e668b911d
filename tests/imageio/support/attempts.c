#include "attempts.h"

#include "files.h"
#include "program.h"
#include "random.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

attempt try_decoding(const void *bytes, size_t size, const hbi_options *options) {
    attempt result = {0};
    hbi_input input = {.bytes = bytes, .size = size, .findings = &result.findings};
    result.is_done = hbi_decode(&input, options, &result.image, &result.error);
    if (result.is_done)
        released_after_test(result.image);
    return result;
}

attempt try_decoding_file(const char *path, const hbi_options *options) {
    size_t size = 0;
    const char *bytes = read_file(path, &size);
    return try_decoding(bytes, size, options);
}

attempt try_shrinking(const void *bytes, size_t size, int side, const hbi_options *options) {
    attempt result = {0};
    hbi_input input = {.bytes = bytes, .size = size, .findings = &result.findings};
    result.is_done =
        try_thumbnails(&input, &(hbi_box){side, side}, 1, options, &result.image, &result.error);
    return result;
}

hbi_options salvaging(void) {
    hbi_options options = hbi_default_options();
    options.salvage = true;
    return options;
}

hbi_image rows_of(const hbi_image *image, int first, int count) {
    hbi_image view = *image;
    view.pixels = pixel_at(image, 0, first);
    view.height = count;
    return view;
}

size_t place_of(const char *bytes, size_t size, const char *text) {
    const char *found = memmem(bytes, size, text, strlen(text));
    ck_assert_ptr_nonnull(found);
    return found - bytes;
}

/* Returns the new size. Half of the changes are among the headers. */
static size_t mutate(char *bytes, size_t size, int headers, rng *random) {
    int place = random_between(random, 0, random_bits(random) % 2 ? headers : (int)size - 2);
    size_t rest = size - place, span = random_between(random, 1, rest < 40 ? (int)rest : 40);
    switch (random_between(random, 0, 5)) {
    case 0: return place + 1;
    case 1: random_fill(random, bytes + place, span); return size;
    case 2: memset(bytes + place, 0, span); return size;
    case 3: memmove(bytes + place, bytes + place + span, rest - span); return size - span;
    case 4:
        memcpy(bytes + place, (uint8_t[]){0xff, random_between(random, 0xc0, 0xe2)}, 2);
        return size;
    default: bytes[place] ^= 1 << random_between(random, 0, 7); return size;
    }
}

static void check_outcome(const attempt *strict, const attempt *lenient) {
    if (strict->is_done) {
        ASSERT_DONE(*lenient);
        ck_assert(!lenient->findings.is_salvaged);
    } else {
        ck_assert_msg(strict->error.status == HBC_ERROR_DATA, "%s", strict->error.message);
        ck_assert(lenient->is_done ? lenient->findings.is_salvaged
                                   : lenient->error.status == HBC_ERROR_DATA);
    }
}

void check_mutations(const char *original, size_t size, int headers, int seed) {
    const char *asked = getenv("HB_MUTATIONS");
    long rounds = asked ? strtol(asked, NULL, 10) : 80;
    char *bytes = free_after_test(malloc(size));
    hbi_options options = hbi_default_options();
    options.max_pixels = 100000;
    hbi_options salvage = options;
    salvage.salvage = true;
    rng random = {seed};
    for (long round = 0; round < rounds; round++) {
        size_t kept =
            mutate(memcpy(bytes, original, size), size, MIN(headers, (int)size - 2), &random);
        bool shrinks = round % 8 == 0;
        attempt strict =
            shrinks ? try_shrinking(bytes, kept, 3, &options) : try_decoding(bytes, kept, &options);
        attempt lenient =
            shrinks ? try_shrinking(bytes, kept, 3, &salvage) : try_decoding(bytes, kept, &salvage);
        check_outcome(&strict, &lenient);
    }
}

/* The loader stops at an empty file of the library's name. */
void check_missing_library(hbi_blob file, const char *soname, const char *message) {
    enter_temporary_folder();
    write_file("needy", file.bytes, file.size);
    write_text("plain.pgm", "P2 1 1 255 7\n");
    write_text(text_of("hidden/%s", soname), "");
    const char *path = "LD_LIBRARY_PATH=hidden";
    outcome result = RUN("env", path, APP_PATH("hbthumb"), "needy", "-o", "out.png");
    ASSERT_STATUS(result, 1);
    ASSERT_CONTAINS(result.err, message);
    result = RUN("env", path, APP_PATH("hbthumb"), "plain.pgm", "-o", "out.png");
    ASSERT_STATUS(result, 0);
}
