/* What the suites of hbprep share. */
#ifndef TESTS_HBPREP_HARNESS_H
#define TESTS_HBPREP_HARNESS_H

#include "batch_harness.h"

/* Takes a format for the arguments, which go through a shell. */
#define HBPREP(...) script_with_hbprep(text_of("\"$0\" %s", text_of(__VA_ARGS__)))
/* "$0" in the script is hbprep. */
outcome script_with_hbprep(const char *script);
/* Returns what the script prints. It must succeed. */
const char *output_of(const char *script);
/* Runs it once, checks its status, and looks for `part` in its standard error. */
void assert_says(outcome result, int status, const char *part);

/* in/ant/ is empty. in/bee/ has 0.png with a caption and JSON, 1.jpg which is cut short, and
 * 2.b.jpg with a caption. in/cat/ has 3.png and deep/4.png. */
void make_dataset(void);

/* Its left half is 3 and its right half 250, and any filter would make levels between. */
void make_mask(const char *path, int width, int height);
/* The first of each run of equal levels, from the top left corner rightwards or downwards. */
const char *levels_in(const char *path, bool goes_down);

/* Runs the statements with `z` as a new ZipFile of Python's. `how` is "ZIP_STORED" or another of
 * its methods. A zip that goes through a pipe has each size and CRC after the data. */
void make_zip(const char *path, const char *how, bool is_piped, const char *statements);
/* The same for all that is below a folder, in order. */
void zip_folder(const char *path, const char *how, bool is_piped, const char *folder);

/* As the library makes it. `options` may be NULL. */
hbi_image prepared(const char *path, hbi_preparation preparation, const hbi_options *options);

typedef struct {
    const char *description; /* such as "u1 4 8 8 3" */
    const char *elements;
    size_t size; /* in bytes */
} stored_array;

stored_array array_in(const char *path);
void assert_row(stored_array array, size_t row, const hbi_image *expected);
/* Each followed by a space. */
const char *labels_in(const char *path);
const char *members_of(const char *tar);
/* Each member whose name ends so, as in "0.txt=a bee ", with its key less the leading zeros. */
const char *texts_of(const char *tar, const char *extension);

#endif
