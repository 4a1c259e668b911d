/* What each kind of metadata keeps, and that only one of them lets the position out. */
#include "attempts.h"
#include "files.h"
#include "picture_files.h"
#include "program.h"
#include "suite.h"
#include "tagged_files.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { APP1 = 0xe1, APP5 = 0xe5, APP13 = 0xed, COMMENT = 0xfe };
enum { MAKE = 0x10f, ORIENTATION = 0x112, COPYRIGHT = 0x8298, EXIF_IFD = 0x8769, GPS_IFD = 0x8825 };
enum { ALL_BUT_GPS = HBI_KEEP_COPYRIGHT | HBI_KEEP_EXIF | HBI_KEEP_XMP | HBI_KEEP_IPTC };

#define TEXT(tag, text)                                                                            \
    { tag, EXIF_TEXT, BYTES(text "\0") }
#define LATITUDE WORDS(35, 1, 8, 1, 350077, 10000)
#define BASE64                                                                                     \
    "Zzyzx0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMN\nOPQRSTUVWXYZ0123456789+/abcdefghij"

static const char *const outputs[] = {"out.jpg", "out.png", "out.webp", "out.avif"};
static const char *const inputs[] = {"in.jpg", "in.png", "in.webp", "in.tif"};

static hbi_image photo(void) {
    return photo_like(24, 16, 3, 1);
}

static hbi_blob dataset(int number, const char *text) {
    size_t size = strlen(text);
    return JOINED((hbi_blob){(uint8_t[]){0x1c, 2, number, size >> 8, size}, 5}, string_blob(text));
}

static hbi_blob resource(int number, hbi_blob data) {
    return JOINED(BYTES("8BIM"), WORDS(number << 16, data.size), data,
                  data.size % 2 ? BYTES("\0") : NOTHING);
}

static void add_resources(const char *path, hbi_blob resources) {
    add_segment(path, APP13, JOINED(BYTES("Photoshop 3.0\0"), resources));
}

/* Returns the output's bytes, followed by those that a PNG holds in hexadecimal. */
static hbi_blob searchable(const char *path) {
    static const char start[] = "Raw profile type 8bim\0\n8bim\n";
    hbi_blob file = file_blob(path), decoded = JOINED(file);
    const char *at = memmem(file.bytes, file.size, start, sizeof start - 1);
    decoded.size = 0;
    for (at = at ? strchr(at + sizeof start, '\n') : ""; isxdigit((uint8_t)at[*at == '\n']);
         at += 2) {
        at += *at == '\n';
        decoded.bytes[decoded.size++] = strtoul((char[]){at[0], at[1], 0}, NULL, 16);
    }
    return JOINED(file, decoded);
}

static hbi_blob written_with(hbi_options options, const char *input, const char *output) {
    attempt result = try_decoding_file(input, &options);
    ASSERT_DONE(result);
    hbc_error error = {0};
    ck_assert_msg(hbi_encode_file(&result.image, output, &options, &error), "%s", error.message);
    return searchable(output);
}

static hbi_options keeping(unsigned kinds) {
    hbi_options options = hbi_default_options();
    options.keep = kinds;
    return options;
}

static hbi_blob kept(unsigned kinds, const char *input, const char *output) {
    return written_with(keeping(kinds), input, output);
}

/* A file with everything in it. Whatever tells the place has "Zzyzx" or "35.143" in it. */

static hbi_blob full_xmp(void) {
    return xmp_with(
        " exif:GPSLatitude='35,8.5N Zzyzx GPS' photoshop:City='Zzyzx city' xmp:Label='XMP label'"
        " xmlns:e='http://ns.adobe.com/exif/1.0/' e:GPSDestLongitude='Zzyzx'"
        " xmlns:drone-dji='http://www.dji.com/drone-dji/1.0/' drone-dji:GpsLongtitude='Zzyzx drone'"
        " xmlns:maker='http://example.com/Zzyzx/' maker:Where='Zzyzx maker' maker:Blob='" BASE64 "'"
        " xmlns:dwc='http://rs.tdwg.org/dwc/index.htm' photoshop:State='Zzyzx'"
        " xmlns:core='http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/'"
        " xmlns:ext='http://iptc.org/std/Iptc4xmpExt/2008-02-29/' core:CountryCode='Zzyzx'"
        " xmlns:mm='http://ns.adobe.com/xap/1.0/mm/' photoshop:Country='Zzyzx'"
        " xmlns:plus='http://ns.useplus.org/ldf/xmp/1.0/' rdf:about='Zzyzx' exif:MakerNote='Zzyzx'",
        "<!-- Zzyzx --><?app Zzyzx?>Zzyzx"
        "<dc:rights><rdf:Alt>Zzyzx<rdf:li xml:lang='x-default'>XMP notice</rdf:li></rdf:Alt>"
        "</dc:rights><dc:coverage>Zzyzx</dc:coverage>"
        "<plus:Licensor><rdf:Seq><rdf:li plus:LicensorURL='XMP licensor' "
        "plus:LicensorCity='Zzyzx'/>"
        "</rdf:Seq></plus:Licensor>"
        "<ext:LocationCreated><rdf:Bag><rdf:li rdf:parseType='Resource'><ext:City>Zzyzx</ext:City>"
        "</rdf:li></rdf:Bag></ext:LocationCreated>"
        "<dwc:Event dwc:locality='Zzyzx'/><GPSAltitude xmlns='http://ns.adobe.com/exif/1.0/'>Zzyzx"
        "</GPSAltitude><dc:Disguise xmlns:dc='http://example.com/'>Zzyzx</dc:Disguise>"
        "<mm:Pantry><rdf:Bag><rdf:li><rdf:Description exif:GPSLongitude='Zzyzx' xmp:Rating='1'>"
        "<core:Location>Zzyzx</core:Location>"
        "<photoshop:City><![CDATA[Zzyzx]]></photoshop:City></rdf:Description></rdf:li></rdf:Bag>"
        "</mm:Pantry><xmp:Nickname>" BASE64 "</xmp:Nickname>"
        "<dc:subject><rdf:Bag><rdf:li>geo:lat=35.143</rdf:li><rdf:li>XMP keyword</rdf:li></rdf:Bag>"
        "</dc:subject>");
}

static hbi_blob full_iptc(void) {
    return JOINED(dataset(110, "IPTC credit"), dataset(105, "IPTC headline"), dataset(26, "Zzyzx"),
                  dataset(27, "Zzyzx"), dataset(90, "Zzyzx"), dataset(92, "Zzyzx sublocation"),
                  dataset(95, "Zzyzx"), dataset(100, "Zzyzx"), dataset(101, "Zzyzx"),
                  dataset(202, "Zzyzx"), dataset(25, "35.14306, -116.10417"),
                  BYTES("\x1c\3\x0a\0\5Zzyzx"));
}

static hbi_blob full_resources(void) {
    return JOINED(resource(0x422, BYTES("Zzyzx")), resource(0x404, full_iptc()),
                  resource(0x424, full_xmp()));
}

/* It is a whole TIFF too, of one grey pixel. */
static hbi_blob full_exif(void) {
    hbi_blob one = BYTES("\0\1");
    const exif_field *camera =
        FIELDS({0x927c, EXIF_BYTES, BYTES("Zzyzx note")},
               {0x9286, EXIF_BYTES, BYTES("ASCII\0\0\0Lat: 35.143")}, TEXT(0xa434, "EXIF lens"),
               {0xa435, EXIF_BYTES, BYTES("\1\2Zzyzx")}, TEXT(0xeeee, "Zzyzx"));
    hbi_blob exif = exif_of(
        FIELDS({0x100, EXIF_SHORT, one}, {0x101, EXIF_SHORT, one},
               {0x102, EXIF_SHORT, BYTES("\0\x08")}, {0x106, EXIF_SHORT, one},
               TEXT(0x10e, "35.1431N 116.1042W"), TEXT(MAKE, "Make\0Zzyzx"),
               {0x111, EXIF_LONG, BYTES("Zzyzx"), .points_to_value = true},
               {0x117, EXIF_SHORT, one}, {0x2bc, EXIF_BYTES, full_xmp()},
               TEXT(COPYRIGHT, "EXIF notice"), {0x83bb, EXIF_BYTES, full_iptc()},
               {0x8649, EXIF_BYTES, full_resources()}, {EXIF_IFD, EXIF_LONG, .directory = camera},
               {GPS_IFD, EXIF_LONG, .directory = FIELDS({2, EXIF_FRACTION, LATITUDE})},
               {0xeeee, EXIF_LONG, .directory = FIELDS({2, EXIF_FRACTION, LATITUDE})}),
        NULL);
    return JOINED(exif, BYTES("Zzyzx"));
}

static void save_full(const char *path) {
    if (strstr(path, ".tif")) {
        write_file(path, full_exif().bytes, full_exif().size);
        return;
    }
    save_tagged(path, photo(), full_exif(), full_xmp());
    if (strstr(path, ".jpg")) {
        add_resources(path, full_resources());
        add_segment(path, APP1, BYTES("http://ns.adobe.com/xmp/extension/\0Zzyzx"));
        add_segment(path, APP5, BYTES("Zzyzx"));
        add_segment(path, COMMENT, BYTES("Zzyzx"));
    } else if (strstr(path, ".png")) {
        add_chunk(path, "tEXt", raw_profile("8bim", full_resources()), true);
        add_chunk(path, "tEXt", BYTES("exif:GPSLatitude\0Zzyzx"), false);
        add_chunk(path, "tEXt", BYTES("Author\0Zzyzx 35.1431 -116.1042"), false);
    }
}

/* The first seven rows show that the search finds what is there, in every block and format. */
static void check_kinds(hbi_blob out, unsigned kinds) {
    const struct {
        hbi_blob bytes;
        unsigned any, all;
    } expected[] = {
        {LATITUDE, HBI_KEEP_GPS},
        {BYTES("Zzyzx GPS"), HBI_KEEP_GPS},
        {BYTES("Zzyzx drone"), HBI_KEEP_GPS},
        {BYTES("Zzyzx city"), HBI_KEEP_GPS, HBI_KEEP_XMP},
        {BYTES("Zzyzx maker"), HBI_KEEP_GPS, HBI_KEEP_XMP},
        {BYTES("Zzyzx sublocation"), HBI_KEEP_GPS, HBI_KEEP_IPTC},
        {BYTES("Zzyzx"), HBI_KEEP_GPS},
        {BYTES("Zzyzx note")},
        {BYTES("Zzyzx0123")},
        {BYTES("EXIF notice"), HBI_KEEP_COPYRIGHT | HBI_KEEP_EXIF},
        {BYTES("EXIF lens"), HBI_KEEP_EXIF},
        {BYTES("XMP notice"), HBI_KEEP_COPYRIGHT | HBI_KEEP_XMP},
        {BYTES("XMP licensor"), HBI_KEEP_COPYRIGHT | HBI_KEEP_XMP},
        {BYTES("XMP label"), HBI_KEEP_XMP},
        {BYTES("XMP keyword"), HBI_KEEP_XMP},
        {BYTES("IPTC credit"), HBI_KEEP_COPYRIGHT | HBI_KEEP_IPTC},
        {BYTES("IPTC headline"), HBI_KEEP_IPTC},
    };
    for (size_t i = 0; i < HBC_COUNT(expected); i++) {
        bool is_kept = kinds & expected[i].any && (kinds & expected[i].all) == expected[i].all;
        ck_assert_msg(holds(out, expected[i].bytes) == is_kept, "row %zu, kinds %u", i, kinds);
    }
    ck_assert_msg(kinds & HBI_KEEP_GPS || !holds(out, BYTES("35.143")), "kinds %u", kinds);
}

START_TEST(each_kind_keeps_its_own_and_only_gps_tells_the_place) {
    enter_temporary_folder();
    save_full("in.jpg");
    for (unsigned kinds = 0; kinds <= (ALL_BUT_GPS | HBI_KEEP_GPS); kinds++)
        check_kinds(kept(kinds, "in.jpg", outputs[_i]), kinds);
}
END_TEST

START_TEST(the_kinds_are_the_same_from_every_format) {
    enter_temporary_folder();
    save_full(inputs[_i]);
    for (unsigned kinds = 0; kinds <= (ALL_BUT_GPS | HBI_KEEP_GPS); kinds++)
        check_kinds(kept(kinds, inputs[_i], "out.jpg"), kinds);
}
END_TEST

START_TEST(what_was_kept_can_be_read_and_kept_again) {
    enter_temporary_folder();
    save_full("in.jpg");
    hbi_blob first = kept(ALL_BUT_GPS | HBI_KEEP_GPS, "in.jpg", "first.png");
    check_kinds(first, ALL_BUT_GPS | HBI_KEEP_GPS);
    check_kinds(kept(ALL_BUT_GPS, "first.png", "out.jpg"), ALL_BUT_GPS);
    check_kinds(kept(HBI_KEEP_GPS, "first.png", "out.jpg"), HBI_KEEP_GPS);
}
END_TEST

START_TEST(a_copyright_is_all_that_its_exif_holds) {
    enter_temporary_folder();
    save_full("in.jpg");
    hbi_blob exif = exif_of(FIELDS(TEXT(COPYRIGHT, "EXIF notice")), NULL);
    ck_assert(holds(kept(HBI_KEEP_COPYRIGHT, "in.jpg", "out.jpg"), JOINED(exif, BYTES("\xff"))));
}
END_TEST

START_TEST(keep_metadata_takes_further_kinds_beside_its_own) {
    enter_temporary_folder();
    save_tagged("in.jpg", photo(), full_exif(), xmp_with(" photoshop:City='City'", ""));
    add_resources("in.jpg", resource(0x404, dataset(116, "IPTC notice")));
    hbi_options options = keeping(HBI_KEEP_COPYRIGHT);
    options.keep_metadata = true;
    hbi_blob out = written_with(options, "in.jpg", "out.webp");
    ck_assert(holds(out, BYTES("Zzyzx note")) && holds(out, LATITUDE));
    ck_assert(holds(out, BYTES(">City<")) && holds(out, BYTES(">IPTC notice<")));
}
END_TEST

/* Text */

static const struct {
    const char *text;
    bool is_kept;
} captions[] = {
    {"48.8584, 2.2945"},
    {"+48.8584+002.2945/"},
    {"geo:lon=-2.29"},
    {"{\"latitude\": 48.9}"},
    {"48\xc2\xb0 51' 30.2\" N, 2\xc2\xb0 17' 40\" E"},
    {"48,51.504N 2,17.67E"},
    {"N48\xb0"
     "51.504' E002\xb0"
     "17.670'"},
    {"N 48.858 E 2.294"},
    {"48,8584 2,2945"},
    {"48\xb0"
     "51' N, 2\xb0"
     "17' O"},
    {"GPSLatitude 48.858"},
    {"-33.8568,151.2153"},
    {"Nylon 6.6, 3.49 a gallon 2.50 flat 3.25", true},
    {"NIKKOR Z 85mm f/1.8 S and 70-200mm f/2.8E", true},
    {"Exposure latitude 2.5 stops", true},
    {"EUR/USD from 1.0845 to 1.0851", true},
    {"Scores 9.875, 9.900 and 15.233; index 412.5000, 415.2500", true},
    {"Terms\vhttps://example.com/photographers/AnnExample/licensing/editorial/2024/summer/"
     "terms/and/conditions/of/use/",
     true},
    {"iPhone 5S, 100W lamp, 1/250 s at f/2.8", true},
    {"Version 10.0.19041.1234 on 2024.05.06", true},
    {"Salon 2024, flat 3, 1.5 m", true},
    {"https://creativecommons.org/licenses/by-sa/4.0/", true},
};

START_TEST(text_with_coordinates_needs_gps) {
    enter_temporary_folder();
    hbi_blob text = string_blob(captions[_i].text), wide = NOTHING;
    for (size_t i = 0; i < text.size; i++)
        wide = JOINED(wide, (hbi_blob){text.bytes + i, 1}, BYTES("\0"));
    save_tagged("in.jpg", photo(),
                exif_of(FIELDS({0x10e, EXIF_TEXT, text}, {0x9c9c, EXIF_BYTES, wide}), NULL),
                NOTHING);
    hbi_blob out = kept(HBI_KEEP_EXIF, "in.jpg", "out.jpg");
    ck_assert(holds(out, text) == captions[_i].is_kept && holds(out, wide) == captions[_i].is_kept);
    hbi_options options = keeping(HBI_KEEP_EXIF);
    ck_assert_int_eq(!strstr(try_decoding_file("in.jpg", &options).findings.notes, "coordinates"),
                     captions[_i].is_kept);
    out = kept(HBI_KEEP_EXIF | HBI_KEEP_GPS, "in.jpg", "out.jpg");
    ck_assert(holds(out, text) && holds(out, wide));
}
END_TEST

/* The notice is in EXIF, XMP, IPTC or a PNG's text. The caption is not wanted, so it gets no note.
 */
START_TEST(a_notice_is_never_left_out_silently) {
    enter_temporary_folder();
    const char *notice = "Ann " BASE64, *caption = "48.8584, 2.2945";
    hbi_blob exif = exif_of(FIELDS({0x10e, EXIF_TEXT, string_blob(caption)},
                                   {COPYRIGHT, EXIF_TEXT, string_blob(_i == 0 ? notice : "Ann")}),
                            NULL);
    const char *properties =
        text_of(" xmp:Label='%s' dc:creator='%s'", caption, _i == 1 ? notice : "Ann");
    save_tagged("in.png", photo(), exif, xmp_with(properties, ""));
    hbi_blob iptc = JOINED(dataset(120, caption), dataset(116, _i == 2 ? notice : "Ann"));
    add_chunk("in.png", "tEXt", raw_profile("iptc", iptc), false);
    add_chunk("in.png", "tEXt", JOINED(BYTES("Copyright\0"), string_blob(_i == 3 ? notice : "Ann")),
              false);
    hbi_options options = keeping(HBI_KEEP_COPYRIGHT);
    attempt result = try_decoding_file("in.png", &options);
    ck_assert_str_eq(result.findings.notes,
                     "a text in its metadata holds encoded data, and is left out");
}
END_TEST

static const struct {
    const char *escapes, *stored, *in_xmp;
} notices[] = {
    {"\x1b%G", "© 山田 <&>", "© 山田 &#60;&#38;&#62;"},
    {"", "© Zoë", "© Zoë"},
    {"", "\xa9 Zo\xeb \x96 O\x92Neil", "© Zoë – O’Neil"},
    {"\x1b(B\x1b-L", "\xb8\xd2\xd0\xdd", "Иван"},
};

START_TEST(a_notice_that_is_only_in_iptc_reaches_every_format) {
    enter_temporary_folder();
    hbi_blob escapes = string_blob(notices[_i].escapes), notice = dataset(116, notices[_i].stored);
    hbi_blob charset =
        JOINED(BYTES("\x1c\1\x5a\0"), (hbi_blob){&(uint8_t){escapes.size}, 1}, escapes);
    save_tagged("in.jpg", photo(), NOTHING, xmp_with("", "<dc:rights><rdf:Alt/></dc:rights>"));
    add_resources("in.jpg", resource(0x404, JOINED(escapes.size ? charset : NOTHING, notice,
                                                   dataset(80, "Ann"), dataset(80, "Bo"))));
    hbi_blob out = kept(HBI_KEEP_COPYRIGHT, "in.jpg", "out.jpg");
    ck_assert(holds(out, notice) && holds(out, escapes) && !holds(out, BYTES("xmpmeta")));
    for (size_t i = 1; i < HBC_COUNT(outputs); i++) {
        out = kept(HBI_KEEP_COPYRIGHT, "in.jpg", outputs[i]);
        ck_assert(holds(out, string_blob(text_of("\"x-default\">%s<", notices[_i].in_xmp))));
        ck_assert(holds(out, BYTES("<rdf:Seq><rdf:li>Ann</rdf:li><rdf:li>Bo</rdf:li>")));
    }
}
END_TEST

START_TEST(a_notice_in_xmp_goes_before_that_of_png_text) {
    enter_temporary_folder();
    save_tagged("in.png", photo(), NOTHING, xmp_with(" dc:creator='Ann'", ""));
    add_chunk("in.png", "zTXt", JOINED(BYTES("Copyright\0\0"), deflated(BYTES("\xa9 Zo\xeb"))),
              true);
    add_chunk("in.png", "iTXt", BYTES("Author\0\0\0ja\0\0山田"), false);
    add_chunk("in.png", "tEXt", BYTES("Title\0A lake"), false);
    hbi_blob out = kept(HBI_KEEP_COPYRIGHT, "in.png", outputs[_i]);
    ck_assert(holds(out, BYTES(">© Zoë<")) && holds(out, BYTES(">Ann<")));
    ck_assert(!holds(out, BYTES(">山田<")) && !holds(out, BYTES("A lake")));
    ck_assert(holds(out, BYTES("iTXtAuthor\0\0\0\0\0山田")) == (_i == 1));
}
END_TEST

START_TEST(every_author_of_a_png_is_kept_once) {
    enter_temporary_folder();
    save_tagged("in.png", photo(), NOTHING, NOTHING);
    add_chunk("in.png", "tEXt", BYTES("Author\0Ann"), true);
    add_chunk("in.png", "tEXt", BYTES("exif:Artist\0Ann"), true);
    add_chunk("in.png", "tEXt", BYTES("Author\0Bo"), true);
    ck_assert(holds(kept(HBI_KEEP_COPYRIGHT, "in.png", "out.jpg"), BYTES(">Ann; Bo<")));
}
END_TEST

/* ImageMagick 6 writes the first of these, whose bare record is cut short. */
START_TEST(the_iptc_of_a_tiff_comes_from_the_tag_that_has_it_whole) {
    enter_temporary_folder();
    hbi_blob one = BYTES("\0\1"), record = dataset(116, "IPTC notice");
    hbi_blob tiff = exif_of(FIELDS({0x100, EXIF_SHORT, one}, {0x101, EXIF_SHORT, one},
                                   {0x102, EXIF_SHORT, BYTES("\0\x08")}, {0x106, EXIF_SHORT, one},
                                   {0x111, EXIF_LONG, BYTES("Pixel"), .points_to_value = true},
                                   {0x117, EXIF_SHORT, one},
                                   {0x83bb, EXIF_BYTES, {record.bytes, _i ? record.size : 8}},
                                   {0x8649, EXIF_BYTES, resource(_i ? 0x422 : 0x404, record)}),
                            NULL);
    write_file("in.tif", tiff.bytes, tiff.size);
    ck_assert(holds(kept(HBI_KEEP_COPYRIGHT, "in.tif", "out.jpg"), record));
}
END_TEST

START_TEST(xmp_in_utf16_is_filtered_too) {
    enter_temporary_folder();
    hbi_blob narrow = xmp_with(" photoshop:City='Zzyzx'", ""), wide = NOTHING;
    for (size_t i = 0; i < narrow.size; i++)
        wide = JOINED(wide, BYTES("\0"), (hbi_blob){narrow.bytes + i, 1});
    save_tagged("in.jpg", photo(), NOTHING, wide);
    hbi_blob out = kept(HBI_KEEP_XMP, "in.jpg", "out.jpg");
    ck_assert(holds(out, BYTES("A lake")) && !holds(out, BYTES("Zzyzx")));
}
END_TEST

/* Oddities */

START_TEST(what_cannot_be_parsed_is_dropped_with_a_note) {
    static const char *const notes[] = {"EXIF is broken", "EXIF is broken", "XMP is broken",
                                        "XMP is broken", "IPTC is broken"};
    hbi_blob exif = exif_of(FIELDS(TEXT(MAKE, "Zzyzx and more")), NULL);
    exif.size -= 4;
    const hbi_blob exifs[HBC_COUNT(notes)] = {BYTES("Zzyzx"), exif};
    const hbi_blob xmps[HBC_COUNT(notes)] = {
        [2] = xmp_with(" xmp:Label='Zzyzx'", "<open>"),
        [3] =
            JOINED(BYTES("<!DOCTYPE a [<!ENTITY e 'Zzyzx'>]>"), xmp_with(" xmp:Label='&e;'", ""))};
    enter_temporary_folder();
    save_tagged("in.jpg", photo(), exifs[_i], xmps[_i]);
    if (_i == 4)
        add_resources("in.jpg", resource(0x404, BYTES("\x1c\2\x78\0\5Zzyzx and more")));
    hbi_options options = keeping(ALL_BUT_GPS);
    ASSERT_CONTAINS(try_decoding_file("in.jpg", &options).findings.notes, notes[_i]);
    ck_assert(!holds(kept(ALL_BUT_GPS, "in.jpg", "out.jpg"), BYTES("Zzyzx")));
}
END_TEST

/* What lies within a property that is not wanted costs little, so it does not count. */
START_TEST(xmp_with_too_many_wanted_properties_is_dropped_with_a_note) {
    enter_temporary_folder();
    hbi_blob items = BYTES("<rdf:li/>");
    for (int i = 0; i < 18; i++)
        items = JOINED(items, items);
    const char *list = text_of("<dc:subject>%.*s</dc:subject>", (int)items.size, items.bytes);
    save_tagged("in.png", photo(), NOTHING, xmp_with(" dc:creator='Ann'", list));
    hbi_options options = keeping(HBI_KEEP_XMP);
    ASSERT_CONTAINS(try_decoding_file("in.png", &options).findings.notes, "XMP is too large");
    ck_assert(holds(kept(HBI_KEEP_COPYRIGHT, "in.png", "out.jpg"), BYTES(">Ann<")));
}
END_TEST

START_TEST(exif_too_large_for_jpeg_fits_once_rebuilt) {
    enter_temporary_folder();
    hbi_blob padding = {free_after_test(calloc(1, 70000)), 70000};
    save_tagged("in.png", photo(),
                exif_of(FIELDS({0x1234, EXIF_BYTES, padding}, TEXT(COPYRIGHT, "Far away")), NULL),
                NOTHING);
    ck_assert(holds(kept(HBI_KEEP_EXIF, "in.png", "out.jpg"), BYTES("Far away")));
}
END_TEST

/* XMP states another turn than EXIF does, and under a prefix of its own. */
START_TEST(the_orientation_is_the_turn_that_is_left_to_make) {
    enter_temporary_folder();
    save_tagged("in.jpg", photo(), exif_of(FIELDS({ORIENTATION, EXIF_SHORT, BYTES("\0\6")}), NULL),
                xmp_with(" xmlns:t='http://ns.adobe.com/tiff/1.0/' t:Orientation='3'", ""));
    add_resources("in.jpg", resource(0x404, dataset(116, "Notice")));
    hbi_options options = keeping(ALL_BUT_GPS);
    options.no_rotate = _i % 2;
    int left = options.no_rotate ? 6 : 1;
    hbi_blob out = written_with(options, "in.jpg", outputs[_i / 2]);
    ck_assert_int_eq(exif_value(exif_in(outputs[_i / 2]), ORIENTATION, EXIF_SHORT)[1], left);
    ck_assert(holds(out, string_blob(text_of("<tiff:Orientation>%d<", left))));
    ASSERT_SIZE(decoded(outputs[_i / 2]), 16, 24);
}
END_TEST

START_TEST(the_time_of_the_file_is_kept_on_request) {
    const struct timespec then = {1000000000, 123456000};
    enter_temporary_folder();
    save_full("in.jpg");
    ck_assert_int_eq(utimensat(AT_FDCWD, "in.jpg", (struct timespec[]){then, then}, 0), 0);
    hbi_options options = keeping(_i ? HBI_KEEP_MTIME : 0);
    hbc_error error = {0};
    ck_assert(hbi_thumbnail_file("in.jpg", outputs[0], "8", &options, &error) &&
              hbi_blur_file("in.jpg", outputs[1], 1, &options, &error) &&
              hbi_denoise_file("in.jpg", outputs[2], &(hbi_denoising){0}, &options, &error));
    for (int i = 0; i < 3; i++) {
        struct stat status;
        ck_assert_int_eq(stat(outputs[i], &status), 0);
        ck_assert_int_eq(memcmp(&status.st_mtim, &then, sizeof then) == 0, _i);
        check_kinds(searchable(outputs[i]), 0);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_kind_keeps_its_own_and_only_gps_tells_the_place, 0,
                        HBC_COUNT(outputs));
    tcase_add_loop_test(tests, the_kinds_are_the_same_from_every_format, 1, HBC_COUNT(inputs));
    tcase_add_test(tests, what_was_kept_can_be_read_and_kept_again);
    tcase_add_test(tests, a_copyright_is_all_that_its_exif_holds);
    tcase_add_test(tests, keep_metadata_takes_further_kinds_beside_its_own);
    tcase_add_loop_test(tests, text_with_coordinates_needs_gps, 0, HBC_COUNT(captions));
    tcase_add_loop_test(tests, a_notice_is_never_left_out_silently, 0, 4);
    tcase_add_loop_test(tests, a_notice_that_is_only_in_iptc_reaches_every_format, 0,
                        HBC_COUNT(notices));
    tcase_add_loop_test(tests, a_notice_in_xmp_goes_before_that_of_png_text, 0, HBC_COUNT(outputs));
    tcase_add_test(tests, every_author_of_a_png_is_kept_once);
    tcase_add_loop_test(tests, the_iptc_of_a_tiff_comes_from_the_tag_that_has_it_whole, 0, 2);
    tcase_add_test(tests, xmp_in_utf16_is_filtered_too);
    tcase_add_loop_test(tests, what_cannot_be_parsed_is_dropped_with_a_note, 0, 5);
    tcase_add_test(tests, xmp_with_too_many_wanted_properties_is_dropped_with_a_note);
    tcase_add_test(tests, exif_too_large_for_jpeg_fits_once_rebuilt);
    tcase_add_loop_test(tests, the_orientation_is_the_turn_that_is_left_to_make, 0, 4);
    tcase_add_loop_test(tests, the_time_of_the_file_is_kept_on_request, 0, 2);
}
