/* PNG's fast path, against libpng alone. The library has no switch for it, so the linker sends its
 * first and last calls through here. */
#include "codecs/png/png_codec.h"
#include "files.h"
#include "png_parts.h"
#include "random.h"
#include "suite.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static bool is_fast_path_off, has_fast_path_ended;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker gives these names. */
__typeof__(hbi_png_rows_start) __real_hbi_png_rows_start, __wrap_hbi_png_rows_start;
__typeof__(hbi_png_source_pass_chunks) __real_hbi_png_source_pass_chunks,
    __wrap_hbi_png_source_pass_chunks;

bool __wrap_hbi_png_rows_start(hbi_png_rows *rows, hbi_png_chunks chunks, hbi_png_storage storage) {
    return !is_fast_path_off && __real_hbi_png_rows_start(rows, chunks, storage);
}

bool __wrap_hbi_png_source_pass_chunks(hbi_png_source *feed, const hbi_png_chunks *chunks) {
    has_fast_path_ended = __real_hbi_png_source_pass_chunks(feed, chunks);
    return has_fast_path_ended;
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* Reading both ways */

typedef enum { FROM_MEMORY, FROM_PIPE, FROM_FILE } origin;

typedef struct {
    origin from;
    hbi_reading reading;
    hbi_options options;
    int batch; /* of rows */
} manner;

typedef struct {
    bool is_done, is_fast;
    hbi_findings findings;
    hbc_error error;
    uLong checksum; /* of the pixels, and of what is kept from after them */
} outcome;

static bool read_batches(hbi_picture_reader *reader, int batch, outcome *result) {
    hbi_image room = {0};
    bool flowing = hbi_image_like(&reader->shape, batch, &room, &result->error);
    while (flowing && reader->rows_left > 0) {
        hbi_image rows = hbi_rows(&room, 0, batch < reader->rows_left ? batch : reader->rows_left);
        flowing = hbi_picture_read(reader, &rows);
        for (int y = 0; flowing && y < rows.height; y++)
            result->checksum = crc32(result->checksum, hbi_row(&rows, y), hbi_row_size(&rows));
    }
    hbi_blob trailer = reader->decoder.metadata.trailer;
    if (trailer.size > 0)
        result->checksum = crc32(result->checksum, trailer.bytes, trailer.size);
    hbi_image_free(&room);
    return flowing;
}

/* A stream in memory has no descriptor, so it is taken for a pipe. */
static outcome outcome_of(hbi_blob file, const manner *how) {
    outcome result = {0};
    hbi_input input = {.findings = &result.findings};
    if (how->from == FROM_MEMORY)
        input = (hbi_input){.bytes = file.bytes, .size = file.size, .findings = &result.findings};
    else if (how->from == FROM_PIPE)
        input.stream = fmemopen(file.bytes, file.size, "rb");
    else
        input.path = "in.png";
    hbi_picture_reader reader;
    has_fast_path_ended = false;
    result.is_done =
        hbi_picture_open(&reader, NULL, &input, &how->options, how->reading, &result.error) &&
        read_batches(&reader, how->batch, &result);
    result.is_fast = has_fast_path_ended;
    hbi_picture_close(&reader);
    if (input.stream)
        fclose(input.stream);
    return result;
}

static outcome read_both_ways(hbi_blob file, const manner *how, int seed) {
    if (how->from == FROM_FILE)
        write_file("in.png", file.bytes, file.size);
    is_fast_path_off = true;
    outcome slow = outcome_of(file, how);
    is_fast_path_off = false;
    outcome fast = outcome_of(file, how);
    if (slow.is_fast || fast.is_done != slow.is_done || fast.error.status != slow.error.status ||
        strcmp(fast.error.message, slow.error.message) != 0 ||
        strcmp(fast.findings.notes, slow.findings.notes) != 0 ||
        fast.findings.is_salvaged != slow.findings.is_salvaged ||
        (fast.is_done && fast.checksum != slow.checksum))
        ck_abort_msg("%d: [%s] [%s] %lx, but libpng gives [%s] [%s] %lx", seed, fast.error.message,
                     fast.findings.notes, fast.checksum, slow.error.message, slow.findings.notes,
                     slow.checksum);
    return fast;
}

static manner plain_manner(void) {
    manner how = {FROM_MEMORY, HBI_READ_COLOUR_MANAGED, hbi_default_options(), 16};
    how.options.profile = HBI_PROFILE_IGNORE;
    return how;
}

static manner random_manner(rng *random) {
    manner how = plain_manner();
    how.from = random_between(random, 0, 19) ? random_between(random, 0, 3) / 3 : FROM_FILE;
    how.reading = random_between(random, HBI_READ_COLOUR_MANAGED, HBI_READ_INDICES);
    how.options.keep_16_bits = random_between(random, 0, 1);
    how.batch = random_between(random, 1, 40);
    return how;
}

/* Random files */

/* The two blobs are the owner's to release. */
typedef struct {
    png_kind kind;
    int width, height;
    hbi_blob rows, stream;
    size_t chunk_size;
} parts;

/* Any bytes will do for filtered rows. These have noise, small steps, runs and repeats. */
static void fill_rows(rng *random, uint8_t *bytes, size_t size) {
    int longest = 1 << random_between(random, 3, 10);
    for (size_t at = 0; at < size;) {
        int way = random_between(random, 0, 3);
        size_t end = at + random_between(random, 1, longest);
        size_t back = way == 2 ? 1 : random_between(random, 1, 32768);
        for (; at < end && at < size; at++)
            bytes[at] = way >= 2 && back <= at ? bytes[at - back]
                        : way == 0             ? random_bits(random)
                                               : random_bits(random) % 5 - 2;
    }
}

static parts random_rows(rng *random, png_kind kind, int width, int height) {
    size_t stride = png_stride(kind, width), size = stride * height;
    parts made = {kind, width, height, {malloc(size), size}};
    fill_rows(random, made.rows.bytes, size);
    int filter = random_between(random, 0, 9);
    for (size_t at = 0; at < size; at += stride)
        made.rows.bytes[at] = filter < 5   ? filter
                              : filter < 9 ? random_between(random, 0, 4)
                                           : 2 * random_between(random, 0, 1);
    return made;
}

/* Every kind of block comes of this, empty ones too. */
static void deflate_rows(rng *random, parts *made, int window_bits) {
    enum { PIECES = 3 };
    static const int flushes[] = {Z_NO_FLUSH, Z_PARTIAL_FLUSH, Z_SYNC_FLUSH, Z_BLOCK};
    size_t room = 2 * made->rows.size + 200;
    z_stream zlib = {.next_in = made->rows.bytes, .next_out = malloc(room), .avail_out = room};
    made->stream.bytes = zlib.next_out;
    int level = random_between(random, 0, 6), memory = random_between(random, 1, 8);
    deflateInit2(&zlib, level, Z_DEFLATED, window_bits, memory, random_between(random, 0, Z_FIXED));
    for (int i = 0; i < PIECES; i++) {
        zlib.avail_in = random_between(random, 0, (int)(made->rows.size - zlib.total_in));
        deflate(&zlib, flushes[random_between(random, 0, HBC_COUNT(flushes) - 1)]);
    }
    zlib.avail_in = made->rows.size - zlib.total_in;
    if (deflate(&zlib, Z_FINISH) != Z_STREAM_END)
        ck_abort_msg("zlib cannot deflate the rows");
    made->stream.size = zlib.total_out;
    made->chunk_size =
        random_between(random, 1, (int)zlib.total_out << random_between(random, 0, 1));
    deflateEnd(&zlib);
}

/* Some indices may lie beyond the palette, and beyond its alphas. */
static void put_palette(rng *random, FILE *file, int depth) {
    uint8_t bytes[3 * PNG_MAX_PALETTE_LENGTH];
    size_t count = random_between(random, 1, 1 << depth);
    random_fill(random, bytes, 3 * count);
    put_chunk(file, "PLTE", bytes, 3 * count);
    if (random_between(random, 0, 1))
        put_chunk(file, "tRNS", bytes, random_between(random, 1, (int)count));
}

/* Releases the parts. A chunk of the name `intruder`, unless that is NULL, is put among the IDAT.
 */
static hbi_blob assemble(rng *random, parts *made, const char *intruder) {
    char *bytes = NULL;
    size_t size = 0, split = made->stream.size;
    FILE *file = open_memstream(&bytes, &size);
    put_png_header(file, made->kind, made->width, made->height);
    if (made->kind.colour_type == PNG_COLOR_TYPE_PALETTE)
        put_palette(random, file, made->kind.depth);
    if (intruder)
        split -= random_between(random, 0, random_between(random, 0, 1) ? (int)split : 6) % split;
    put_idat_chunks(file, made->stream.bytes, split, made->chunk_size);
    if (intruder)
        put_chunk(file, intruder, "", 0);
    put_idat_chunks(file, made->stream.bytes + split, made->stream.size - split, made->chunk_size);
    put_chunk(file, "IEND", "", 0);
    fclose(file);
    hbi_blob_clear(&made->rows);
    hbi_blob_clear(&made->stream);
    return (hbi_blob){(uint8_t *)bytes, size};
}

static void check_sound_file(int seed, png_kind kind, int width, int height) {
    rng random = {seed};
    parts made = random_rows(&random, kind, width, height);
    deflate_rows(&random, &made, MAX_WBITS);
    hbi_blob file = assemble(&random, &made, seed % 8 ? NULL : "IDAT");
    manner how = random_manner(&random);
    outcome result = read_both_ways(file, &how, seed);
    ck_assert_msg(result.is_done && result.is_fast && !*result.findings.notes, "%d: %s%s", seed,
                  result.error.message, result.findings.notes);
    hbi_blob_clear(&file);
}

START_TEST(every_kind_width_and_filter_gives_the_pixels_of_libpng) {
    enter_temporary_folder();
    for (int seed = 0; seed < seed_count(*SANITIZERS ? 300 : 1500); seed++)
        check_sound_file(seed, png_kinds[seed % PNG_KINDS], 1 + seed / PNG_KINDS % 100,
                         1 + seed % 53);
}
END_TEST

START_TEST(files_larger_than_the_buffers_give_the_pixels_of_libpng) {
    enter_temporary_folder();
    for (int seed = 0; seed < seed_count(1500) / 100; seed++) {
        png_kind kind = png_kinds[seed % PNG_KINDS];
        int width = 300 + seed * 997 % 9000;
        check_sound_file(seed, kind, width, (int)(500000 / png_stride(kind, width)));
    }
}
END_TEST

/* Damage */

typedef enum {
    BAD_FILTER,
    WRONG_HEIGHT,
    SMALL_WINDOW,
    BAD_STREAM,    /* with the chunks' checksums made to fit */
    FORGED_STREAM, /* and zlib's too */
    WRONG_STREAM_SIZE,
    INTRUDER,
    CHANGED_FILE,
    CUT_FILE,
    DAMAGES
} damage;

/* The ends of the data are where the two paths could most easily differ. */
static size_t random_place(rng *random, size_t size) {
    size_t from_end = random_between(random, 0, 39) % size;
    switch (random_between(random, 0, 2)) {
    case 0: return from_end;
    case 1: return size - 1 - from_end;
    default: return random_between(random, 0, (int)size - 1);
    }
}

static void flip_bit(rng *random, hbi_blob bytes) {
    size_t place = random_place(random, bytes.size);
    bytes.bytes[place] ^= 1U << random_between(random, 0, 7);
}

static void damage_stream(rng *random, hbi_blob *stream, damage how) {
    if (how == BAD_STREAM || how == FORGED_STREAM)
        flip_bit(random, *stream);
    if (how == FORGED_STREAM)
        mend_zlib_checksum(stream->bytes, stream->size);
    if (how == WRONG_STREAM_SIZE) {
        random_fill(random, stream->bytes + stream->size, 6);
        stream->size += random_between(random, -6, 6);
    }
}

static hbi_blob damaged_file(rng *random, damage how) {
    static const char *const intruders[] = {"tEXt", "IEND", "PLTE", "ABCD", "a1b2"};
    png_kind kind = png_kinds[random_between(random, 0, PNG_KINDS - 1)];
    int width = random_between(random, 1, random_between(random, 0, 499) ? 12 : 2000);
    parts made = random_rows(random, kind, width, random_between(random, 2, 40));
    if (how == BAD_FILTER)
        made.rows.bytes[random_between(random, 0, made.height - 1) * png_stride(kind, width)] = 5;
    if (how == WRONG_HEIGHT)
        made.height += random_between(random, 0, 1) ? 1 : -1;
    deflate_rows(random, &made, MAX_WBITS);
    if (how == SMALL_WINDOW)
        memcpy(made.stream.bytes, (uint8_t[]){0x08, 0x1d}, 2);
    damage_stream(random, &made.stream, how);
    const char *intruder = intruders[random_between(random, 0, HBC_COUNT(intruders) - 1)];
    hbi_blob file = assemble(random, &made, how == INTRUDER ? intruder : NULL);
    if (how == CHANGED_FILE)
        flip_bit(random, file);
    if (how == CUT_FILE)
        file.size = 1 + random_place(random, file.size - 1);
    return file;
}

START_TEST(damaged_files_have_the_outcome_that_libpng_gives) {
    enter_temporary_folder();
    /* Each file takes fresh pages under a sanitizer, which makes it thirty times as slow. */
    int count = seed_count(*SANITIZERS ? 500 : 20000), fast = 0, handed_over = 0, failed = 0;
    for (int seed = 0; seed < count; seed++) {
        rng random = {seed};
        hbi_blob file = damaged_file(&random, seed % DAMAGES);
        manner how = random_manner(&random);
        how.options.salvage = random_between(&random, 0, 19) == 0;
        how.options.replaces_input = random_between(&random, 0, 9) == 0;
        outcome result = read_both_ways(file, &how, seed);
        *(!result.is_done ? &failed : result.is_fast ? &fast : &handed_over) += 1;
        hbi_blob_clear(&file);
    }
    ck_assert_msg(fast >= count / 50 && handed_over >= count / 50 && failed >= count / 50,
                  "%d fast, %d handed over and %d failed", fast, handed_over, failed);
}
END_TEST

/* Deflate's bits fill each byte from its lowest. */
static void put_bits(hbi_blob *stream, size_t *place, const char *bits) {
    for (; *bits; bits++)
        if (*bits != ' ') {
            stream->bytes[*place / 8] |= (*bits == '1') << *place % 8;
            stream->size = (*place)++ / 8 + 1;
        }
}

/* The codes of one block, for two zero bytes. In its list of lengths, 00 is 0, 01 is 1, 10 is 2,
 * and 11 is followed by the count of some zeros. */
static const struct {
    const char *zero_byte, *end_of_block, *distances, *data;
    bool is_sound;
} blocks[] = {
    {"01", "01", "01 01", "0 0 1", true},  {"01", "01", "01 00", "0 0 1", true},
    {"01", "01", "00 00", "0 0 1", true},  {"01", "10", "01 01", "0 0 10", false},
    {"01", "01", "01 10", "0 0 1", false}, {"01", "01", "10 10", "0 0 1", false},
};

START_TEST(an_incomplete_code_is_refused_though_isal_takes_it) {
    parts made = {png_kinds[3], 1, 1, .stream = {calloc(1, 64)}, .chunk_size = 64};
    size_t place = 0;
    put_bits(&made.stream, &place, "00011110 00111001 1 01 00000 10000 0111");
    put_bits(&made.stream, &place, "000 000 010 010 000 000 000 000 000");
    put_bits(&made.stream, &place, "000 000 000 000 000 000 010 000 010");
    put_bits(&made.stream, &place,
             text_of("%s 11 1111111 11 0101011 %s %s %s", blocks[_i].zero_byte,
                     blocks[_i].end_of_block, blocks[_i].distances, blocks[_i].data));
    made.stream.size += 4;
    ck_assert_int_eq(mend_zlib_checksum(made.stream.bytes, made.stream.size), 2);
    hbi_blob file = assemble(NULL, &made, NULL);
    free_after_test(file.bytes);
    manner how = plain_manner();
    outcome result = read_both_ways(file, &how, _i);
    ck_assert_int_eq(result.is_done, blocks[_i].is_sound);
    ck_assert_int_eq(result.is_fast, blocks[_i].is_sound);
}
END_TEST

/* Public files */

static bool is_for_fast_path(hbi_blob file, hbi_reading reading) {
    enum { COLOUR_TYPE_AT = 25, INTERLACE_AT = 28 };
    bool has_clear_colour = file.bytes[COLOUR_TYPE_AT] != PNG_COLOR_TYPE_PALETTE &&
                            memmem(file.bytes, file.size, "tRNS", 4);
    return !file.bytes[INTERLACE_AT] && !(has_clear_colour && reading == HBI_READ_COLOUR_MANAGED);
}

START_TEST(public_files_give_the_pixels_of_libpng) {
    glob_t paths;
    ck_assert_int_eq(glob(public_path("png/*.png"), 0, NULL, &paths), 0);
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        hbi_blob file = {0};
        file.bytes = (uint8_t *)read_file(paths.gl_pathv[i], &file.size);
        for (int way = 0; way < 4; way++) {
            manner how = plain_manner();
            how.reading = way % 3;
            how.options.keep_16_bits = way == 3;
            outcome result = read_both_ways(file, &how, (int)i);
            ck_assert_msg(result.is_done && result.is_fast == is_for_fast_path(file, how.reading),
                          "%s", paths.gl_pathv[i]);
        }
    }
    globfree(&paths);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, every_kind_width_and_filter_gives_the_pixels_of_libpng);
    tcase_add_test(tests, files_larger_than_the_buffers_give_the_pixels_of_libpng);
    tcase_add_test(tests, damaged_files_have_the_outcome_that_libpng_gives);
    tcase_add_loop_test(tests, an_incomplete_code_is_refused_though_isal_takes_it, 0,
                        HBC_COUNT(blocks));
    tcase_add_test(tests, public_files_give_the_pixels_of_libpng);
}
