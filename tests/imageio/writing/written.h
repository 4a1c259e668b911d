/* Encodings that may fail. Their bytes last until the test ends. */
#ifndef TESTS_WRITTEN_H
#define TESTS_WRITTEN_H

#include "attempts.h"
#include "files.h"
#include "program.h"
#include "suite.h"
#include "tagged_files.h"

typedef struct {
    bool is_done;
    hbi_blob file;
    hbc_error error;
} encoding;

static inline hbi_options options_for(hbi_format format, int quality) {
    hbi_options options = hbi_default_options();
    options.format = format;
    options.quality = quality;
    return options;
}

static inline encoding try_encoding(const hbi_image *image, hbi_options options) {
    encoding result = {0};
    char *bytes = NULL;
    FILE *stream = open_memstream(&bytes, &result.file.size);
    result.is_done = hbi_encode_stream(image, stream, &options, &result.error);
    fclose(stream);
    result.file.bytes = free_after_test(bytes);
    return result;
}

static inline hbi_blob encoded(const hbi_image *image, hbi_options options) {
    encoding result = try_encoding(image, options);
    ASSERT_DONE(result);
    return result.file;
}

/* With its depth and its metadata. */
static inline hbi_image read_back(hbi_blob file) {
    hbi_options options = hbi_default_options();
    options.keep_16_bits = options.keep_metadata = true;
    attempt result = try_decoding(file.bytes, file.size, &options);
    ASSERT_DONE(result);
    ck_assert_str_eq(result.findings.notes, "");
    return result.image;
}

#define ASSERT_SAME_BYTES(a, b)                                                                    \
    ck_assert_msg((a).size == (b).size && memcmp((a).bytes, (b).bytes, (a).size) == 0,             \
                  "files of %zu and %zu bytes differ", (a).size, (b).size)

#endif
