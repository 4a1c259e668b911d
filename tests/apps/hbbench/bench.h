/* Runs hbbench as a user does, at small sizes and with fake peers. */
#ifndef TESTS_BENCH_H
#define TESTS_BENCH_H

#include "files.h"
#include "program.h"

#define HERE HB_SOURCE_DIR "/tests/apps/hbbench"
#define RUN_STORED(...) RUN_APP("hbbench", "run", "--json=out.json", __VA_ARGS__)
#define RUN_WITHOUT_PHOTOS(...) RUN_STORED("--rounds=2", __VA_ARGS__)
#define RUN_BENCH(...) RUN_WITHOUT_PHOTOS("--photos=photos", __VA_ARGS__)

/* Enters a temporary folder that has one photo, an empty `scratch` for TMPDIR, and no peers. */
void set_up(void);
/* Smooth, so that a crude filter still passes for right. */
void write_photo(const char *path, int width, int height, int channels);

/* A shell script that runs `command`. */
void install_peer(const char *name, const char *command);
/* fake_peer.py, with one of its faults or "none". */
void install_library(const char *name, const char *fault);
/* fake_vipsthumbnail.sh, which makes thumbnails of that size, or of the one "asked". */
void install_vipsthumbnail(const char *size);

/* What is stored for a contender in a suite's first case; NAN if there is no such figure. */
double stored(const char *suite, const char *contender, const char *key);

/* Gives a cell of a table in out.json, or NAN if there is none. */
double tabulated(const char *suite, const char *table, const char *row, const char *column);

#endif
