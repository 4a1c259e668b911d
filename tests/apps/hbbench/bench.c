#include "bench.h"

#include "hbimage.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

void write_photo(const char *path, int width, int height, int channels) {
    hbi_image image = {free_after_test(malloc((size_t)width * height * channels)), width, height,
                       channels, (ptrdiff_t)width * channels};
    uint8_t *next = image.pixels;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            for (int c = 0; c < channels; c++)
                *next++ = (uint8_t)(70 + 30 * sin(x / 9.0 + c) + 30 * cos(y / 13.0 - c));
    hbi_options options = hbi_default_options();
    options.format = HBI_FORMAT_JPEG;
    options.quality = 95;
    hbc_error error = {0};
    write_text(path, "");
    ck_assert_msg(hbi_encode_file(&image, path, &options, &error), "%s", error.message);
}

void set_up(void) {
    enter_temporary_folder();
    write_photo("photos/a.jpg", 300, 200, 3);
    ck_assert_int_eq(mkdir("scratch", 0777), 0);
    setenv("TMPDIR", "scratch", 1);
    setenv("PYTHONPATH", HB_SOURCE_DIR "/check", 1); /* for protocol.py */
    setenv("HB_PEERS_DIR", "peers", 1);
}

void install_peer(const char *name, const char *command) {
    const char *path = text_of("peers/%s", name);
    write_text(path, text_of("#!/bin/sh\n%s\n", command));
    ck_assert_int_eq(chmod(path, 0755), 0);
}

void install_library(const char *name, const char *fault) {
    install_peer(name, text_of("exec python3 -B '%s' %s", HERE "/fake_peer.py", fault));
}

void install_vipsthumbnail(const char *size) {
    install_peer("vipsthumbnail", text_of("exec '%s' '%s' %s \"$@\"", HERE "/fake_vipsthumbnail.sh",
                                          APP_PATH("hbthumb"), size));
}

double stored(const char *suite, const char *contender, const char *key) {
    json_t *results = json_load_file("out.json", 0, NULL), *measurements = NULL, *entry = NULL;
    ck_assert_int_eq(json_unpack(results, "{s:{s:{s:[{s:o}]}}}", "suites", suite, "cases",
                                 "measurements", &measurements),
                     0);
    double figure = NAN;
    size_t index = 0;
    json_array_foreach(measurements, index, entry) {
        if (strcmp(json_string_value(json_object_get(entry, "contender")), contender) == 0)
            json_unpack(entry, "{s:F}", key, &figure);
    }
    json_decref(results);
    return figure;
}

double tabulated(const char *suite, const char *table, const char *row, const char *column) {
    json_t *results = json_load_file("out.json", 0, NULL);
    double cell = NAN;
    json_unpack(results, "{s:{s:{s:{s:{s:{s:F}}}}}}", "suites", suite, "tables", table, row, column,
                &cell);
    json_decref(results);
    return cell;
}
