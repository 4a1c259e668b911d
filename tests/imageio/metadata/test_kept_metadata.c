/* What kept metadata must lose, and what an output that replaces its input must not. */
#include "attempts.h"
#include "files.h"
#include "picture_files.h"
#include "program.h"
#include "suite.h"
#include "tagged_files.h"

enum { APP0 = 0xe0, APP1, APP2, APP5 = 0xe5, APP11 = 0xeb, APP13 = 0xed, COMMENT = 0xfe };

#define COPYRIGHT                                                                                  \
    { 0x8298, EXIF_TEXT, BYTES("(c) A. Person\0") }
#define GOOGLE "http://ns.google.com/photos/"
#define IPTC "8BIM\4\4\0\0\0\0\0\x0b\x1c\2\x74\0\6Rights\0"

static const char *const paths[] = {"out.jpg", "out.png", "out.webp"};

static hbi_image photo(void) {
    return photo_like(24, 16, 3, 1);
}

static hbi_blob preview(void) {
    hbi_image small = photo_like(16, 12, 3, 2);
    save_jpeg("preview.jpg", &small, (jpeg_form){0});
    return file_blob("preview.jpg");
}

/* Of its coded pixels. */
static hbi_blob end_of(hbi_blob jpeg) {
    return (hbi_blob){jpeg.bytes + jpeg.size - 40, 30};
}

static hbi_blob kept_in(const char *input, const char *output) {
    hbi_options options = hbi_default_options();
    options.keep_metadata = true;
    hbc_error error = {0};
    ck_assert_msg(hbi_blur_file(input, output, 2, &options, &error), "%s", error.message);
    return file_blob(output);
}

/* Previews */

START_TEST(the_exif_preview_is_removed) {
    enter_temporary_folder();
    hbi_blob small = preview();
    bool is_jpeg = _i < 3;
    hbi_blob pixels = is_jpeg ? small : JOINED(end_of(small), end_of(small));
    hbi_blob exif =
        exif_of(FIELDS(COPYRIGHT),
                FIELDS({is_jpeg ? 0x201 : 0x111, EXIF_LONG, pixels, .points_to_value = true},
                       {is_jpeg ? 0x202 : 0x117, EXIF_LONG, WORDS(pixels.size)}));
    save_tagged("in.jpg", photo(), exif, NOTHING);
    hbi_blob out = kept_in("in.jpg", paths[_i % 3]);
    ck_assert(!holds(out, end_of(small)));
    hbi_blob only_copyright = exif_of(FIELDS(COPYRIGHT), NULL);
    ck_assert(holds(out, only_copyright));
}
END_TEST

START_TEST(previews_elsewhere_in_exif_are_removed) {
    enter_temporary_folder();
    hbi_blob small = preview(), secret = end_of(small);
    if (_i == 1)
        small.bytes[0] = 2; /* as Minolta has it */
    if (_i == 2)
        small.size -= 2; /* it runs on past the EXIF */
    hbi_blob note =
        JOINED(BYTES("Lens\xff\xd8\xff\xe0 50 mm"), small, _i == 2 ? NOTHING : BYTES("Flash"));
    hbi_blob xmp = xmp_with("", "<xmp:Thumbnails>SHARP</xmp:Thumbnails>");
    save_tagged(
        "in.jpg", photo(),
        exif_of(FIELDS({0x2bc, EXIF_BYTES, xmp},
                       {0x8769, EXIF_LONG, .directory = FIELDS({0x927c, EXIF_BYTES, note})}),
                NULL),
        NOTHING);
    hbi_blob out = kept_in("in.jpg", "out.jpg");
    ck_assert(!holds(out, secret) && !holds(out, BYTES("SHARP")));
    ck_assert(holds(out, BYTES("Lens\xff\xd8\xff\xe0 50 mm")) && holds(out, xmp_with("", "")));
    ck_assert(_i == 2 || holds(out, BYTES("Flash")));
}
END_TEST

START_TEST(a_stale_offset_wipes_no_other_field) {
    enter_temporary_folder();
    hbi_blob exif = exif_of(FIELDS(COPYRIGHT),
                            FIELDS({0x201, EXIF_LONG, WORDS(30)}, {0x202, EXIF_LONG, WORDS(999)}));
    save_tagged("in.jpg", photo(), exif, NOTHING);
    ck_assert(holds(kept_in("in.jpg", "out.jpg"), exif_of(FIELDS(COPYRIGHT), NULL)));
}
END_TEST

static const struct {
    const char *attributes, *elements;
    const char *loss; /* of replacing the file */
} stale_xmp[] = {
    {" xmlns:hdrgm='http://ns.adobe.com/hdr-gain-map/1.0/' hdrgm:Version = \"1.0\"", "",
     "gain map"},
    {"\n\txmlns:any='http://ns.adobe.com/hdr-gain-map/1.0/'",
     "<any:Gamma>1</any:Gamma><any:Empty/>", "gain map"},
    {" xmlns:GDepth='" GOOGLE "1.0/depthmap/' GDepth:Data='SHARP'", "", "depth map"},
    {" xmlns:C='" GOOGLE "1.0/container/' xmlns:Item='" GOOGLE "1.0/container/item/'",
     "<C:Directory><rdf:Seq><rdf:li><C:Item Item:Semantic='MotionPhoto'/></rdf:li></rdf:Seq>"
     "</C:Directory>",
     "attached picture or video"},
    {"", "<G:MicroVideoOffset xmlns:G='" GOOGLE "1.0/camera/'>99</G:MicroVideoOffset>", "video"},
    {" xmlns:xmpNote='http://ns.adobe.com/xmp/note/' xmpNote:HasExtendedXMP='12AB'", ""},
    {" xmlns:xmpGImg='http://ns.adobe.com/xap/1.0/g/img/'",
     "<xmp:Thumbnails><rdf:Alt><rdf:li xmpGImg:image='SHARP'/></rdf:Alt></xmp:Thumbnails>"},
};

START_TEST(xmp_loses_previews_and_what_announces_a_dropped_part) {
    enter_temporary_folder();
    hbi_blob xmp = xmp_with(stale_xmp[_i].attributes, stale_xmp[_i].elements);
    save_tagged("in.jpg", photo(), NOTHING, _i % 2 ? xmp : JOINED(xmp, BYTES("\0")));
    ck_assert(holds(kept_in("in.jpg", paths[_i % 3]), xmp_with("", "")));
}
END_TEST

START_TEST(xmp_that_may_hide_a_preview_is_dropped) {
    static const char *const texts[] = {
        "<xmp:Thumbnails>SHARP",
        "<!DOCTYPE a [<!ENTITY e '<b/>'>]><a xmlns:xmp='http://ns.adobe.com/xap/1.0/'>&e;"
        "<xmp:Thumbnails>SHARP</xmp:Thumbnails></a>"};
    enter_temporary_folder();
    save_tagged("in.jpg", photo(), NOTHING, string_blob(texts[_i]));
    ck_assert(!holds(kept_in("in.jpg", "out.jpg"), BYTES("SHARP")));
}
END_TEST

/* In place */

static hbi_options replacing(void) {
    hbi_options options = hbi_default_options();
    options.replaces_input = true;
    options.profile = HBI_PROFILE_KEEP;
    options.quality = 90;
    return options;
}

/* By each of three jobs in turn, so that what they write is read back too. */
static hbi_blob replaced(const char *extension) {
    hbi_options options = replacing();
    hbc_error error = {0};
    const char *in = text_of("in.%s", extension), *a = text_of("a.%s", extension),
               *b = text_of("b.%s", extension), *out = text_of("out.%s", extension);
    ck_assert_msg(hbi_blur_file(in, a, 1, &options, &error) &&
                      hbi_denoise_file(a, b, &(hbi_denoising){0}, &options, &error) &&
                      hbi_thumbnail_file(b, out, "12", &options, &error),
                  "%s", error.message);
    return file_blob(out);
}

static void assert_refused(const char *input, const char *output, const char *loss) {
    hbi_options options = replacing();
    hbc_error error = {0};
    ck_assert(!hbi_blur_file(input, output, 1, &options, &error));
    ASSERT_CONTAINS(error.message, "would lose");
    ASSERT_CONTAINS(error.message, loss);
    ck_assert(!file_exists(output));
    ck_assert(hbi_blur_file(input, output, 1, NULL, &(hbc_error){0}));
}

static hbi_blob thumbnail_resource(hbi_blob small) {
    small.size += small.size % 2;
    return JOINED(BYTES("8BIM\4\x0c\2ab\0"), WORDS(small.size), small);
}

static hbi_blob extended_xmp(hbi_blob xmp) {
    return JOINED(BYTES("http://ns.adobe.com/xmp/extension/\0"), string_blob(text_of("%032d", 1)),
                  WORDS(xmp.size, 0), xmp);
}

/* `offset` and `size` say where ExifTool reads the grid, in the tag's value. */
static const struct {
    const char *model;
    unsigned tag;
    size_t offset, size;
} meters[] = {
    {"DSLR-A350", 0x20, 0x1110, 9600},
    {"DSLR-A100", 0x20, 0x104c, 9600},
    {"NEX-5", 0x20, 0x0302, 7200},
    {"ILCE-7RM3", 0x940e, 0x1a08, 2640},
    {"NEX-5N", 0x20},
    {"ILCE-7M4", 0x940e},
    {"Canon EOS 5D", 0x20},
};

/* Saves EXIF whose maker's note has one long value, and returns that. The note's offsets are wrong
 * by `shift`. The value opens with an index of two blocks, and the rest looks like a picture. */
static hbi_blob save_metered(int meter, int shift) {
    enum { NOTE_AT = 8 + (2 + 2 * 12 + 4) + 16 + (2 + 12 + 4), DIRECTORY_SIZE = 2 + 2 * 12 + 4 };
    hbi_image grid = photo_like(160, 100, 1, 2);
    hbi_blob value = JOINED(BYTES("\2\0\0\x50\1\0\x0c\0\7\1\2\3"), (hbi_blob){grid.pixels, 16000});
    size_t directory = NOTE_AT + 12 + shift;
    hbi_blob note =
        JOINED(BYTES("SONY DSC \0\0\0\0\2"),
               WORDS(meters[meter].tag << 16 | EXIF_BYTES, value.size, directory + DIRECTORY_SIZE,
                     0xb028U << 16 | EXIF_LONG, 1, directory, 0),
               value);
    char model[16] = "";
    snprintf(model, sizeof model, "%s", meters[meter].model);
    hbi_blob exif =
        exif_of(FIELDS({0x110, EXIF_TEXT, {(uint8_t *)model, sizeof model}},
                       {0x8769, EXIF_LONG, .directory = FIELDS({0x927c, EXIF_BYTES, note})}),
                NULL);
    ck_assert_mem_eq(exif.bytes + NOTE_AT, "SONY", 4);
    save_tagged("in.jpg", photo(), exif, NOTHING);
    return value;
}

START_TEST(a_maker_note_loses_the_grid_of_its_light_meter_and_nothing_else) {
    enter_temporary_folder();
    hbi_blob value = save_metered(_i, 0);
    memset(value.bytes + meters[_i].offset, 0, meters[_i].size);
    ck_assert(holds(kept_in("in.jpg", "copy.jpg"), value) && holds(replaced("jpg"), value));
}
END_TEST

START_TEST(a_moved_maker_note_with_such_a_grid_is_dropped_or_refused) {
    enter_temporary_folder();
    hbi_blob value = save_metered(0, _i ? 42 : -42);
    ck_assert(!holds(kept_in("in.jpg", "copy.jpg"), (hbi_blob){value.bytes + 0x1110, 32}));
    assert_refused("in.jpg", "out.jpg", "its broken maker note");
}
END_TEST

START_TEST(in_place_keeps_exif_and_xmp) {
    static const char *const extensions[] = {"jpg", "png", "webp"};
    hbi_blob exif = exif_of(FIELDS(COPYRIGHT), NULL);
    enter_temporary_folder();
    save_tagged(text_of("in.%s", extensions[_i]), photo(), exif, xmp_with("", "<xmp:Thumbnails/>"));
    hbi_blob out = replaced(extensions[_i]);
    ck_assert(holds(out, exif) && holds(out, xmp_with("", "")));
}
END_TEST

START_TEST(in_place_keeps_the_segments_of_a_jpeg) {
    enter_temporary_folder();
    hbi_blob small = preview(), xmp = xmp_with(stale_xmp[5].attributes, "");
    hbi_blob extension = extended_xmp(xmp_with(" photoshop:History='Cropped'", ""));
    save_tagged("in.jpg", photo(), NOTHING, xmp);
    /* The resources are split in the middle of one. */
    add_segment("in.jpg", APP13, BYTES("Photoshop 3.0\0ts\0"));
    add_segment("in.jpg", APP13,
                JOINED(BYTES("Photoshop 3.0\0"), thumbnail_resource(small),
                       (hbi_blob){(uint8_t *)IPTC, sizeof IPTC - 4}));
    add_segment("in.jpg", APP0, JOINED(BYTES("JFXX\0\x10"), small));
    add_segment("in.jpg", APP1, extension);
    add_segment("in.jpg", APP5, BYTES("Maker's own"));
    add_segment("in.jpg", COMMENT, BYTES("Second"));
    add_segment("in.jpg", COMMENT, BYTES("First"));
    hbi_blob out = replaced("jpg");
    ck_assert(holds(out, BYTES("Photoshop 3.0\0" IPTC "\xff")));
    ck_assert(holds(out, BYTES("\xff\xfe\0\7First\xff\xfe\0\x08Second\xff\xe5\0\x0dMaker's own")));
    ck_assert(holds(out, xmp) && holds(out, extension) && !holds(out, end_of(small)));

    out = kept_in("in.jpg", "elsewhere.jpg");
    ck_assert(!holds(out, BYTES("First")) && !holds(out, BYTES("Cropped")));
}
END_TEST

START_TEST(in_place_keeps_the_chunks_of_a_png) {
    const struct {
        const char *name;
        hbi_blob body;
    } chunks[] = {
        {"tEXt", BYTES("Author\0A. Person")},
        {"zTXt", JOINED(BYTES("Comment\0\0"), deflated(BYTES("A lake")))},
        {"iTXt", BYTES("Title\0\0\0fr\0Titre\0Un lac")},
        {"tIME", BYTES("\x07\xe4\1\2\3\4\5")},
        {"prVt", BYTES("Safe to copy")},
        {"tEXt", raw_profile("iptc", BYTES("\x1c\2\x74\0\6Rights"))},
    };
    enter_temporary_folder();
    hbi_blob small = preview();
    save_tagged("in.png", photo(), NOTHING, NOTHING);
    for (size_t i = 0; i < HBC_COUNT(chunks); i++)
        add_chunk("in.png", chunks[i].name, chunks[i].body, _i);
    add_chunk("in.png", "tEXt", raw_profile("8bim", JOINED(BYTES(IPTC), thumbnail_resource(small))),
              _i);
    add_chunk("in.png", "bKGD", BYTES("\0\1\0\2\0\xff"), false);
    add_chunk("in.png", "pHYs", JOINED(WORDS(11811, 11811), BYTES("\1")), false);
    hbi_blob out = replaced("png");
    for (size_t i = 0; i < HBC_COUNT(chunks); i++)
        ck_assert_msg(holds(out, JOINED(string_blob(chunks[i].name), chunks[i].body)), "%zu", i);
    ck_assert(holds(out, raw_profile("8bim", BYTES(IPTC))));
    ck_assert(holds(out, BYTES("bKGD\0\1\0\2\0\xff")));
    ck_assert(holds(out, JOINED(BYTES("pHYs"), WORDS(11811, 11811), BYTES("\1"))));
}
END_TEST

START_TEST(in_place_keeps_the_colour_space_of_grey) {
    enter_temporary_folder();
    save_tagged("in.png", flat_picture(24, 16, 1, 55), NOTHING, NOTHING);
    add_chunk("in.png", "gAMA", WORDS(100000), false);
    ck_assert(holds(replaced("png"), JOINED(BYTES("gAMA"), WORDS(100000))));
    ck_assert_int_eq(*decoded("out.png").pixels, 128);
}
END_TEST

START_TEST(in_place_refuses_to_lose_what_xmp_announces) {
    enter_temporary_folder();
    save_tagged("in.jpg", photo(), NOTHING,
                xmp_with(stale_xmp[_i].attributes, stale_xmp[_i].elements));
    assert_refused("in.jpg", "out.jpg", stale_xmp[_i].loss);
}
END_TEST

START_TEST(in_place_refuses_to_lose_a_segment) {
    enter_temporary_folder();
    const struct {
        int marker;
        hbi_blob body;
        const char *output, *loss;
    } cases[] = {
        {APP1, BYTES("Exif\0\0the rest of it"), "out.jpg", "its second EXIF"},
        {APP1, extended_xmp(xmp_with(stale_xmp[2].attributes, "")), "out.jpg", "extended XMP"},
        {APP2, BYTES("urn:iso:std:iso:ts:21496:-1\0\0\0\0\0"), "out.jpg", "gain map"},
        {APP5, JOINED(BYTES("Maker"), preview()), "out.jpg", "a picture"},
        {APP11, BYTES("JP\0\1\0\0\0\1"), "out.jpg", "content credentials"},
        {COMMENT, BYTES("A lake"), "out.png", "its text or other metadata, which this PNG"},
        {APP13, BYTES("Photoshop 3.0\0" IPTC), "out.bmp", "its EXIF, which this BMP"},
    };
    save_tagged("in.jpg", photo(), exif_of(FIELDS(COPYRIGHT), NULL), NOTHING);
    add_segment("in.jpg", cases[_i].marker, cases[_i].body);
    assert_refused("in.jpg", cases[_i].output, cases[_i].loss);
}
END_TEST

START_TEST(in_place_refuses_to_lose_a_comment_after_the_pixels) {
    static const char comment[] = "\xff\xfe\0\6Late";
    hbi_image picture = photo();
    enter_temporary_folder();
    save_jpeg("in.jpg", &picture, (jpeg_form){.progressive = _i});
    hbi_blob file = file_blob("in.jpg");
    write_spliced("in.jpg", (char *)file.bytes, file.size, file.size - 2, comment,
                  sizeof comment - 1);
    assert_refused("in.jpg", "out.jpg", "follows its pixels");
}
END_TEST

START_TEST(in_place_refuses_to_lose_a_chunk) {
    enter_temporary_folder();
    save_tagged("in.png", photo(), NOTHING, NOTHING);
    add_chunk("in.png", "mkTS", BYTES("Layers"), true);
    assert_refused("in.png", "out.png", "its mkTS chunk");

    save_tagged("in.webp", photo(), NOTHING, xmp_with("", ""));
    hbi_blob file = JOINED(file_blob("in.webp"), BYTES("PSAI\2\0\0\0ab"));
    memcpy(file.bytes + 4, (uint8_t[]){file.size - 8, (file.size - 8) >> 8}, 2);
    write_file("in.webp", file.bytes, file.size);
    assert_refused("in.webp", "out.webp", "a chunk that is not standard");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_exif_preview_is_removed, 0, 4);
    tcase_add_loop_test(tests, previews_elsewhere_in_exif_are_removed, 0, 3);
    tcase_add_test(tests, a_stale_offset_wipes_no_other_field);
    tcase_add_loop_test(tests, xmp_loses_previews_and_what_announces_a_dropped_part, 0,
                        HBC_COUNT(stale_xmp));
    tcase_add_loop_test(tests, xmp_that_may_hide_a_preview_is_dropped, 0, 2);
    tcase_add_loop_test(tests, a_maker_note_loses_the_grid_of_its_light_meter_and_nothing_else, 0,
                        HBC_COUNT(meters));
    tcase_add_loop_test(tests, a_moved_maker_note_with_such_a_grid_is_dropped_or_refused, 0, 2);
    tcase_add_loop_test(tests, in_place_keeps_exif_and_xmp, 0, 3);
    tcase_add_test(tests, in_place_keeps_the_segments_of_a_jpeg);
    tcase_add_loop_test(tests, in_place_keeps_the_chunks_of_a_png, 0, 2);
    tcase_add_test(tests, in_place_keeps_the_colour_space_of_grey);
    tcase_add_loop_test(tests, in_place_refuses_to_lose_what_xmp_announces, 0, 5);
    tcase_add_loop_test(tests, in_place_refuses_to_lose_a_segment, 0, 7);
    tcase_add_loop_test(tests, in_place_refuses_to_lose_a_comment_after_the_pixels, 0, 2);
    tcase_add_test(tests, in_place_refuses_to_lose_a_chunk);
}
