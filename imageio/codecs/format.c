/* The table of formats, and how each is told by its first bytes or its extension. */
#include "codecs/bitmap/bitmap.h"
#include "signal/signals.h"

#include <string.h>
#include <strings.h>
#include <sys/param.h>

static const hbi_format_info formats[] = {
    [HBI_FORMAT_UNKNOWN] = {"unknown", {""}, NULL, NULL},
    [HBI_FORMAT_JPEG] = {"JPEG",
                         {"jpg", "jpeg", "jpe", "jfif"},
                         &hbi_jpeg_reader,
                         &hbi_jpeg_writer},
    [HBI_FORMAT_PNG] = {"PNG", {"png"}, &hbi_png_reader, &hbi_png_writer, .can_hold_mask = true},
    [HBI_FORMAT_BMP] = {"BMP", {"bmp"}, &hbi_bitmap_reader, &hbi_bmp_writer, .can_hold_mask = true},
    [HBI_FORMAT_TGA] = {"TGA", {"tga"}, &hbi_bitmap_reader, &hbi_tga_writer, .can_hold_mask = true},
    [HBI_FORMAT_WEBP] = {"WebP", {"webp"}, &hbi_webp_reader, &hbi_webp_writer},
    [HBI_FORMAT_GIF] =
        {"GIF", {"gif"}, &hbi_gif_reader, .written_as = HBI_FORMAT_PNG, .can_hold_mask = true},
    [HBI_FORMAT_TIFF] = {"TIFF",
                         {"tif", "tiff"},
                         &hbi_tiff_reader,
                         .written_as = HBI_FORMAT_PNG,
                         .can_hold_mask = true},
    [HBI_FORMAT_HEIC] = {"HEIC",
                         {"heic", "heif", "hif"},
                         &hbi_heif_reader,
                         .written_as = HBI_FORMAT_JPEG},
    [HBI_FORMAT_AVIF] = {"AVIF", {"avif"}, &hbi_heif_reader, &hbi_avif_writer},
    [HBI_FORMAT_JPEG_XL] = {"JPEG XL", {"jxl"}, NULL, NULL},
    [HBI_FORMAT_JPEG_2000] = {"JPEG 2000", {"jp2", "j2k"}, NULL, NULL},
    [HBI_FORMAT_PSD] = {"Photoshop", {"psd"}, NULL, NULL},
    [HBI_FORMAT_NETPBM] = {"Netpbm",
                           {"pnm", "ppm", "pgm", "pbm", "pam"},
                           &hbi_bitmap_reader,
                           .written_as = HBI_FORMAT_PNG,
                           .can_hold_mask = true},
    [HBI_FORMAT_NPY] = {"NumPy", {"npy"}, NULL, NULL, &hbi_npy_codec},
    [HBI_FORMAT_WAV] = {"WAV", {"wav", "wave"}, NULL, NULL, &hbi_wav_codec},
    [HBI_FORMAT_CAMERA_RAW] = {"camera raw", {"dng"}, NULL, NULL},
};

static const char *const other_raw_extensions[] = {
    "3fr", "arw", "cr2", "cr3", "crw", "dcr", "erf", "fff", "gpr", "iiq", "k25", "kdc", "mef",
    "mos", "mrw", "nef", "nrw", "orf", "pef", "raf", "rw2", "rwl", "sr2", "srf", "srw", "x3f",
};

/* The words of messages. */
static const struct {
    const char *one, *unknown, *writable;
} media[] = {
    [HBI_IMAGES] = {"an image",
                    "not an image of a known format "
                    "(JPEG, PNG, WebP, HEIC, AVIF, TIFF, GIF, BMP, TGA or Netpbm)",
                    "jpg, png, webp, avif, bmp or tga"},
    [HBI_SIGNALS] = {"a signal", "not a WAV or npy file", "wav or npy"},
};

#define SIGNATURE(format, pattern)                                                                 \
    { format, pattern, sizeof(pattern) - 1 }

/* A dot stands for any byte, and the first match counts. Netpbm and TGA take more than a
 * pattern to tell. */
static const struct {
    hbi_format format;
    const char *pattern;
    size_t size;
} signatures[] = {
    SIGNATURE(HBI_FORMAT_JPEG, "\xff\xd8\xff"),
    SIGNATURE(HBI_FORMAT_PNG, "\x89PNG"),
    SIGNATURE(HBI_FORMAT_BMP, "BM....\0\0\0\0"),
    SIGNATURE(HBI_FORMAT_BMP, "BM.............\0\0\0"),
    SIGNATURE(HBI_FORMAT_WEBP, "RIFF....WEBP"),
    SIGNATURE(HBI_FORMAT_GIF, "GIF87a"),
    SIGNATURE(HBI_FORMAT_GIF, "GIF89a"),
    SIGNATURE(HBI_FORMAT_CAMERA_RAW, "II*\0....CR\2"),
    SIGNATURE(HBI_FORMAT_CAMERA_RAW, "II*\0....IIII.waR"),
    SIGNATURE(HBI_FORMAT_CAMERA_RAW, "MM\0*....MMMMRaw"),
    SIGNATURE(HBI_FORMAT_CAMERA_RAW, "\0MRM"),
    SIGNATURE(HBI_FORMAT_CAMERA_RAW, "FOVb"),
    SIGNATURE(HBI_FORMAT_CAMERA_RAW, "II\x1a\0\0\0HEAPCCDR"),
    SIGNATURE(HBI_FORMAT_CAMERA_RAW, "....ftypcrx "),
    SIGNATURE(HBI_FORMAT_CAMERA_RAW, "IIRO\x08\0"),
    SIGNATURE(HBI_FORMAT_CAMERA_RAW, "IIU\0"),
    SIGNATURE(HBI_FORMAT_CAMERA_RAW, "FUJIFILMCCD-RAW"),
    SIGNATURE(HBI_FORMAT_TIFF, "II*\0"),
    SIGNATURE(HBI_FORMAT_TIFF, "MM\0*"),
    SIGNATURE(HBI_FORMAT_TIFF, "II+\0"),
    SIGNATURE(HBI_FORMAT_TIFF, "MM\0+"),
    SIGNATURE(HBI_FORMAT_NPY, "\x93NUMPY"),
    SIGNATURE(HBI_FORMAT_WAV, "RIFF....WAVE"),
    SIGNATURE(HBI_FORMAT_WAV, "RIFX....WAVE"),
    SIGNATURE(HBI_FORMAT_WAV, "RF64....WAVE"),
    SIGNATURE(HBI_FORMAT_JPEG_XL, "\xff\x0a"),
    SIGNATURE(HBI_FORMAT_JPEG_XL, "\0\0\0\x0cJXL "),
    SIGNATURE(HBI_FORMAT_JPEG_2000, "\xff\x4f\xff\x51"),
    SIGNATURE(HBI_FORMAT_JPEG_2000, "\0\0\0\x0cjP  "),
    SIGNATURE(HBI_FORMAT_PSD, "8BPS\0"),
};

/* These are brands of the ftyp box, which videos have too. AVIF comes first, since it shares the
 * last two. */
static const struct {
    hbi_format format;
    const char *name;
} brands[] = {
    {HBI_FORMAT_AVIF, "avif"}, {HBI_FORMAT_AVIF, "avis"}, {HBI_FORMAT_HEIC, "hei."},
    {HBI_FORMAT_HEIC, "hev."}, {HBI_FORMAT_HEIC, "mif1"}, {HBI_FORMAT_HEIC, "msf1"},
};

const hbi_format_info *hbi_format_info_of(hbi_format format) {
    return &formats[(size_t)format < HBC_COUNT(formats) ? format : HBI_FORMAT_UNKNOWN];
}

const char *hbi_format_extension(hbi_format format) {
    return hbi_format_info_of(format)->extensions[0];
}

static bool matches(const uint8_t *bytes, const char *pattern, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (pattern[i] != '.' && (uint8_t)pattern[i] != bytes[i])
            return false;
    return true;
}

static hbi_format format_of_brands(const uint8_t *box, size_t available) {
    enum { FIELD = 4, MAJOR_BRAND_AT = 8, VERSION_AT = 12 };
    if (available < VERSION_AT || !matches(box, "\0\0..ftyp", MAJOR_BRAND_AT))
        return HBI_FORMAT_UNKNOWN;
    size_t end = MIN((size_t)(box[2] << 8 | box[3]), MIN(available, HBI_SIGNATURE_SIZE));
    for (size_t i = 0; i < HBC_COUNT(brands); i++)
        for (size_t at = MAJOR_BRAND_AT; at + FIELD <= end; at += FIELD)
            if (at != VERSION_AT && matches(box + at, brands[i].name, FIELD))
                return brands[i].format;
    return HBI_FORMAT_UNKNOWN;
}

hbi_format hbi_format_of_bytes(const uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < HBC_COUNT(signatures); i++)
        if (size >= signatures[i].size && matches(bytes, signatures[i].pattern, signatures[i].size))
            return signatures[i].format;
    if (hbi_starts_as_netpbm(bytes, size))
        return HBI_FORMAT_NETPBM;
    hbi_format branded = format_of_brands(bytes, size);
    return branded == HBI_FORMAT_UNKNOWN && hbi_starts_as_tga(bytes, size) ? HBI_FORMAT_TGA
                                                                           : branded;
}

bool hbi_format_of_input(const hbi_input *input, hbi_format *format, hbc_error *error) {
    hbi_source *source = hbi_source_open(input, error);
    if (!source)
        return false;
    *format = hbi_format_of_bytes(source->next, source->available);
    hbi_source_close(source);
    return true;
}

static hbi_format format_of_extension(const char *extension) {
    for (size_t i = 0; i < HBC_COUNT(formats); i++)
        for (size_t j = 0; j < HBC_COUNT(formats[i].extensions) && formats[i].extensions[j]; j++)
            if (strcasecmp(extension, formats[i].extensions[j]) == 0)
                return (hbi_format)i;
    for (size_t i = 0; i < HBC_COUNT(other_raw_extensions); i++)
        if (strcasecmp(extension, other_raw_extensions[i]) == 0)
            return HBI_FORMAT_CAMERA_RAW;
    return HBI_FORMAT_UNKNOWN;
}

hbi_format hbi_format_of_path(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot ? format_of_extension(dot + 1) : HBI_FORMAT_UNKNOWN;
}

/* Other data may start as TGA does, and other text as plain Netpbm (P1 to P3) does. */
static bool needs_its_name(hbi_format format, const uint8_t *bytes) {
    return format == HBI_FORMAT_TGA || (format == HBI_FORMAT_NETPBM && bytes[1] <= '3');
}

hbi_format hbi_format_of_file(const char *name, const void *bytes, size_t size) {
    hbi_format format = hbi_format_of_bytes(bytes, size), named = hbi_format_of_path(name);
    if (needs_its_name(format, bytes) && named != format)
        return HBI_FORMAT_UNKNOWN;
    bool may_be_raw = format == HBI_FORMAT_TIFF || format == HBI_FORMAT_UNKNOWN;
    return may_be_raw && named == HBI_FORMAT_CAMERA_RAW ? named : format;
}

hbi_format hbi_usual_output_format(hbi_format input) {
    hbi_format other = hbi_format_info_of(input)->written_as;
    return other != HBI_FORMAT_UNKNOWN ? other : input;
}

int hbi_usual_quality(hbi_format format) {
    const hbi_writer *writer = hbi_format_info_of(format)->writer;
    return writer ? writer->usual_quality : 0;
}

hbi_format hbi_format_to_write(hbi_format asked, const hbi_output *output, hbi_format of_input) {
    if (asked == HBI_FORMAT_UNKNOWN && output->path)
        asked = hbi_format_of_path(output->path);
    return asked != HBI_FORMAT_UNKNOWN ? asked : hbi_usual_output_format(of_input);
}

static hbi_medium medium_of(hbi_format format) {
    return hbi_format_info_of(format)->signal_codec ? HBI_SIGNALS : HBI_IMAGES;
}

bool hbi_format_holds(hbi_format format, hbi_medium medium) {
    return format != HBI_FORMAT_UNKNOWN && medium_of(format) == medium;
}

bool hbi_check_readable_as(hbi_medium medium, hbi_format format, hbc_error *error) {
    const hbi_format_info *info = hbi_format_info_of(format);
    if (format == HBI_FORMAT_UNKNOWN)
        return hbc_fail(error, HBC_ERROR_DATA, "%s", media[medium].unknown);
    if (medium_of(format) != medium)
        return hbc_fail(error, HBC_ERROR_DATA, "it is %s (%s), not %s",
                        media[medium_of(format)].one, info->name, media[medium].one);
    return info->reader || info->signal_codec ||
           hbc_fail(error, HBC_ERROR_DATA, "%s files cannot be read", info->name);
}

bool hbi_check_readable(hbi_format format, hbc_error *error) {
    return hbi_check_readable_as(HBI_IMAGES, format, error);
}

bool hbi_check_writable(hbi_medium medium, hbi_format format, hbc_error *error) {
    const hbi_format_info *info = hbi_format_info_of(format);
    const char *choices = media[medium].writable;
    if (format == HBI_FORMAT_UNKNOWN)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "no output format is given; use %s", choices);
    if (medium_of(format) != medium)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "%s files cannot be written from %s; use %s",
                        info->name, media[medium].one, choices);
    return info->writer || info->signal_codec ||
           hbc_fail(error, HBC_ERROR_ARGUMENT, "%s files cannot be written; use %s", info->name,
                    choices);
}

bool hbi_output_format_for(hbi_medium medium, const char *name, hbi_format *format,
                           hbc_error *error) {
    *format = format_of_extension(name);
    if (*format == HBI_FORMAT_UNKNOWN)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "'%s' is not an output format; use %s", name,
                        media[medium].writable);
    return hbi_check_writable(medium, *format, error);
}

bool hbi_output_format_named(const char *name, hbi_format *format, hbc_error *error) {
    return hbi_output_format_for(HBI_IMAGES, name, format, error);
}
