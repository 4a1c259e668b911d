/* Decodings that may fail, with all that they report. Pixels last until the test ends. */
#ifndef TESTS_ATTEMPTS_H
#define TESTS_ATTEMPTS_H

#include "metadata/metadata.h"
#include "pictures.h"

typedef struct {
    bool is_done;
    hbi_image image; /* its metadata lasts until the test ends too */
    hbi_findings findings;
    hbc_error error;
} attempt;

attempt try_decoding(const void *bytes, size_t size, const hbi_options *options);
attempt try_decoding_file(const char *path, const hbi_options *options);
/* Within a square box. */
attempt try_shrinking(const void *bytes, size_t size, int side, const hbi_options *options);
hbi_options salvaging(void);

/* Damages copies of a small file, half of them within its first `headers` bytes. Each must end in a
 * picture or in a cause, with and without salvage. HB_MUTATIONS asks for more copies than 80. */
void check_mutations(const char *original, size_t size, int headers, int seed);

/* Runs hbthumb without the library, which must fail on the file and still read a format that needs
 * none. */
void check_missing_library(hbi_blob file, const char *soname, const char *message);

/* A view of `count` rows. */
hbi_image rows_of(const hbi_image *image, int first, int count);
/* Where the text first is among the bytes. */
size_t place_of(const char *bytes, size_t size, const char *text);

#define ASSERT_DONE(result) ck_assert_msg((result).is_done, "%s", (result).error.message)

#endif
