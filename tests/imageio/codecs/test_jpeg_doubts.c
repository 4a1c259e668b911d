/* A damaged JPEG has the same outcome with the fast paths as without them. */
#include "fast_paths.h"
#include "files.h"
#include "picture_files.h"
#include "pictures.h"
#include "suite.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

enum { LONGEST_INSERT = 80, FILES_A_CODING = 2000, LARGE_ONE_IN = 100 };

static const struct {
    int channels;
    jpeg_form form;
} codings[] = {
    {1},
    {1, {.restarts = true}},
    {3, {1, 1}},
    {3, {2, 1}},
    {3, {2, 2}},
    {3, {2, 2, .restarts = true}},
    {3, {2, 1, .quality = 30, .restarts = true}},
    {3, {4, 1}},
    {3, {.arithmetic = true, .restarts = true}},
    {3, {.progressive = true}},
    {1, {.quality = 100, .progressive = true}},
};

enum { COLOUR_IN_FULL = 2, PROGRESSIVE = 9 };

typedef struct {
    uint8_t *bytes;
    size_t size;
    hbi_size picture;
} file;

static file sound_file(int coding, int width, int height) {
    hbi_image picture = photo_like(width, height, codings[coding].channels, width);
    save_jpeg("in", &picture, codings[coding].form);
    file made = {.picture = {width, height}};
    made.bytes = (uint8_t *)read_file("in", &made.size);
    return made;
}

/* Damage */

static void splice_in(file *to, size_t place, size_t dropped, const uint8_t *bytes, size_t count) {
    dropped = MIN(dropped, to->size - place);
    memmove(to->bytes + place + count, to->bytes + place + dropped, to->size - place - dropped);
    memcpy(to->bytes + place, bytes, count);
    to->size += count - dropped;
}

/* Most places are in the coded data, and the others are in the tables or near the end. */
static size_t random_place(rng *random, const file *in) {
    int last = (int)in->size - 1;
    const uint8_t *scan = memmem(in->bytes, in->size, "\xff\xda", 2);
    int start = scan ? (int)(scan - in->bytes) : 0;
    switch (random_between(random, 0, 7)) {
    case 0: return random_between(random, 0, start);
    case 1: return random_between(random, MAX(last - 12, 0), last);
    case 2: return MAX(last - 1, 0); /* at the end marker */
    default: return random_between(random, start, last);
    }
}

static size_t random_junk(rng *random, uint8_t *junk) {
    size_t count = random_between(random, 1, random_between(random, 0, 1) ? 4 : LONGEST_INSERT);
    random_fill(random, junk, LONGEST_INSERT);
    switch (random_between(random, 0, 5)) {
    case 0: memset(junk, 0, count); return count;
    case 1: memset(junk, UINT8_MAX, count); return count;
    case 2: /* a restart, the end, or the start of a scan */
        junk[0] = UINT8_MAX;
        junk[1] = random_between(random, 0xd0, 0xda);
        return 2;
    case 3: /* sixteen ones, which are never a code */ memcpy(junk, "\xff\0\xff", 4); return 4;
    default: return count;
    }
}

static void damage(file *in, rng *random) {
    uint8_t junk[LONGEST_INSERT];
    size_t place = random_place(random, in), count = random_junk(random, junk);
    switch (random_between(random, 0, 7)) {
    case 0: in->size = place + 1; break;
    case 1: splice_in(in, place + 1, count, junk, 0); break;
    case 2:
    case 3: splice_in(in, place, 0, junk, count); break;
    case 4:
    case 5: splice_in(in, place, count, junk, count); break;
    default: in->bytes[place] ^= 1 << random_between(random, 0, 7);
    }
}

/* Reading */

typedef enum { FROM_MEMORY, FROM_FILE, FROM_PIPE } medium;
typedef enum { WHOLE_PICTURE, PART_OF_PICTURE, THUMBNAIL } job;

typedef struct {
    medium from;
    job work;
    hbi_options options;
    rng random;
} trial;

typedef struct {
    bool is_done;
    hbc_error error;
    hbi_findings findings;
    hbi_image image;
} outcome;

static FILE *stream_of(const file *in, medium from) {
    int ends[2] = {-1, -1};
    if (from == FROM_FILE)
        ends[0] = ends[1] = memfd_create("in", 0);
    else if (pipe2(ends, O_NONBLOCK) == 0 && in->size > PIPE_BUF)
        fcntl(ends[1], F_SETPIPE_SZ, (int)in->size);
    if (write(ends[1], in->bytes, in->size) != (ssize_t)in->size)
        ck_abort_msg("cannot hold the file");
    if (from == FROM_FILE)
        lseek(ends[0], 0, SEEK_SET);
    else
        close(ends[1]);
    return fdopen(ends[0], "rb");
}

static bool read_pixels(hbi_worker *worker, const hbi_input *input, trial *how, outcome *result) {
    hbi_picture_reader reader;
    bool done = hbi_picture_open_full_size(&reader, worker, input, &how->options, &result->error);
    if (done && how->work == PART_OF_PICTURE)
        hbi_picture_crop(&reader, random_part(&how->random, hbi_upright_size(&reader.decoder)));
    done = done && hbi_picture_read_upright(&reader, 1, &result->image);
    hbi_picture_close(&reader);
    return done;
}

static outcome outcome_of(hbi_worker *worker, const file *in, trial how) {
    outcome result = {0};
    hbi_input input = {.bytes = in->bytes, .size = in->size};
    if (how.from != FROM_MEMORY)
        input = (hbi_input){.stream = stream_of(in, how.from)};
    input.findings = &result.findings;
    int side = 1 + in->picture.width / random_between(&how.random, 3, 20);
    result.is_done = how.work == THUMBNAIL
                         ? hbi_thumbnail(worker, &input, &(hbi_box){side, side}, 1, &how.options,
                                         &result.image, &result.error)
                         : read_pixels(worker, &input, &how, &result);
    if (input.stream)
        fclose(input.stream);
    return result;
}

static trial random_trial(rng *random, const file *in) {
    trial how = {.options = hbi_default_options(), .random = {random_bits(random)}};
    how.from = random_between(random, FROM_MEMORY, FROM_PIPE);
    how.work = random_between(random, WHOLE_PICTURE, THUMBNAIL);
    how.options.salvage = random_between(random, 0, 1);
    how.options.replaces_input = random_between(random, 0, 7) == 0;
    how.options.max_pixels = 8 * (int64_t)in->picture.width * in->picture.height;
    /* A pipe's copy takes this much room at once, which is slow under AddressSanitizer. */
    how.options.max_memory = MAX(how.options.max_pixels, 1 << 16);
    return how;
}

static void check_same(const outcome *fast, const outcome *slow, int seed) {
    if (fast->is_done != slow->is_done || fast->error.status != slow->error.status ||
        strcmp(fast->error.message, slow->error.message) != 0)
        ck_abort_msg("seed %d: '%s', not '%s'", seed, fast->error.message, slow->error.message);
    if (fast->findings.is_salvaged != slow->findings.is_salvaged ||
        strcmp(fast->findings.notes, slow->findings.notes) != 0)
        ck_abort_msg("seed %d: noted '%s', not '%s'", seed, fast->findings.notes,
                     slow->findings.notes);
    if (fast->is_done && !have_same_pixels(&fast->image, &slow->image))
        ck_abort_msg("seed %d: the pixels differ", seed);
}

/* Returns whether the file was refused. */
static bool compare_outcomes(hbi_worker *const workers[2], const file *in, trial how, int seed) {
    outcome results[2];
    for (int i = 0; i < 2; i++) {
        are_fast_paths_off = i == 1;
        results[i] = outcome_of(workers[i], in, how);
    }
    check_same(&results[0], &results[1], seed);
    hbi_image_free(&results[0].image);
    hbi_image_free(&results[1].image);
    return !results[0].is_done;
}

/* The large file fills the lanes of the entropy decoder, and for most codings the source's buffer.
 */
START_TEST(damage_has_the_same_outcome_without_the_fast_paths) {
    enum { MOST_FAULTS = 2 };
    enter_temporary_folder();
    const file small[] = {sound_file(_i, 8, 8), sound_file(_i, 35, 19), sound_file(_i, 21, 70)};
    bool has_lanes = !codings[_i].form.arithmetic && !codings[_i].form.progressive;
    if (codings[_i].form.arithmetic) /* its only fast path is the reconstruction */
        require_processor(HBC_CPU_AVX2);
    file large = has_lanes ? sound_file(_i, 640, 480) : sound_file(_i, 100, 150);
    uint8_t *room = free_after_test(malloc(large.size + MOST_FAULTS * (size_t)LONGEST_INSERT));
    hbi_worker *workers[] = {new_worker(), new_worker()};
    int count = seed_count(FILES_A_CODING), refused = 0;
    for (int seed = 0; seed < count; seed++) {
        rng random = {(uint64_t)seed * HBC_COUNT(codings) + _i};
        file in = seed % LARGE_ONE_IN == 0 ? large : small[seed % HBC_COUNT(small)];
        in.bytes = memcpy(room, in.bytes, in.size);
        for (int faults = seed % 7 ? 1 : MOST_FAULTS; faults > 0; faults--)
            damage(&in, &random);
        refused += compare_outcomes(workers, &in, random_trial(&random, &in), seed);
    }
    /* Both sides of the hand-over must have come up. */
    ck_assert_int_ge(refused, count / 10);
    if (codings[_i].form.progressive)
        ck_assert_int_ge(MIN(fast_path_counts.bands, fast_path_counts.doubted_bands), count / 10);
    else
        ck_assert_int_ge(fast_path_counts.scans + fast_path_counts.reconstructions, count / 50);
}
END_TEST

/* libjpeg-turbo warns of a bad code only in the last few MCUs before its bytes in hand run out. */
START_TEST(a_bad_code_near_a_refill_has_the_same_outcome) {
    enum { REFILL = HBI_SIGNATURE_SIZE + sizeof((hbi_source *)NULL)->buffer, STEP = 200 };
    enter_temporary_folder();
    file sound = sound_file(COLOUR_IN_FULL, 640, 480), in = sound;
    ck_assert_int_gt(sound.size, REFILL + STEP);
    in.bytes = free_after_test(malloc(sound.size));
    hbi_worker *workers[] = {new_worker(), new_worker()};
    trial how = {_i, WHOLE_PICTURE, hbi_default_options()};
    for (int place = REFILL - 10 * STEP; place < REFILL + STEP; place += STEP) {
        memcpy(in.bytes, sound.bytes, sound.size);
        memcpy(in.bytes + place, "\xff\0\xff\0\xff\0\xff", 8);
        compare_outcomes(workers, &in, how, place);
    }
}
END_TEST

START_TEST(what_follows_a_progressive_file_has_the_same_outcome) {
    enum { JUNK = 40 };
    enter_temporary_folder();
    file in = sound_file(PROGRESSIVE, 35, 19);
    in.bytes = memcpy(free_after_test(calloc(1, in.size + JUNK)), in.bytes, in.size);
    hbi_worker *workers[] = {new_worker(), new_worker()};
    uint8_t *marker = &in.bytes[in.size - 1];
    in.size += JUNK;
    for (int code = 1; code < UINT8_MAX; code++) {
        *marker = code;
        int doubted = fast_path_counts.doubted_bands;
        compare_outcomes(workers, &in, (trial){.options = hbi_default_options()}, code);
        ck_assert_int_eq(fast_path_counts.doubted_bands - doubted,
                         code != 0xc4 && code != 0xd9 && code != 0xda);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, what_follows_a_progressive_file_has_the_same_outcome);
    tcase_add_loop_test(tests, a_bad_code_near_a_refill_has_the_same_outcome, FROM_FILE,
                        FROM_PIPE + 1);
    tcase_add_loop_test(tests, damage_has_the_same_outcome_without_the_fast_paths, 0,
                        HBC_COUNT(codings));
}
