/* The pipelines of libhbimage, on pixels in memory. Errors are as in hbcore.h.
 *
 * A struct that ends in `reserved` may gain fields in a later version. They are taken from that
 * space, and zero will mean what the struct means now. So make such a struct with an initialiser,
 * such as {0}, or take it from a call that gives its defaults. */
#ifndef HBIMAGE_PIPELINES_H
#define HBIMAGE_PIPELINES_H

#include "hbcore.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The version of the library that is running, such as "0.2.0". */
HBC_EXPORT const char *hbi_version(void);

/* A schedule and the kernels loaded under it so far. Threads may share one. */
typedef struct hbi_context hbi_context;

/* `schedule` is "auto" (or NULL), a name or a path. Fails if this machine cannot run it. */
HBC_EXPORT hbi_context *hbi_context_open(const char *schedule, hbc_error *error);
HBC_EXPORT void hbi_context_close(hbi_context *context);
/* The name of the schedule in use, never "auto". Tuning may give some kernels to another. */
HBC_EXPORT const char *hbi_context_schedule(const hbi_context *context);

/* Gets a line of text when a context falls back on a slower kernel. Any thread may call it. */
typedef void hbi_notifier(const char *message, void *user);
/* Call this before the context is shared. */
HBC_EXPORT void hbi_context_set_notifier(hbi_context *context, hbi_notifier *notify, void *user);

/* Gives the request the context's schedule, or the schedule and the parameters that were tuned for
 * its kernel. The result may be used for as long as the context lasts. */
HBC_EXPORT hbc_request hbi_context_request(hbi_context *context, hbc_request request);
/* Loads the kernel of that request. Release it with hbc_kernel_free. */
HBC_EXPORT hbc_kernel *hbi_context_load(hbi_context *context, hbc_request request,
                                        hbc_error *error);

/* The text of each built-in pipeline in turn, then NULL. */
HBC_EXPORT const hbc_source *hbi_builtin_pipeline(size_t index);

/* Weights, tables and scratch memory, reused from one picture to the next. A worker serves one
 * thread at a time, and can do any job of this library. */
typedef struct hbi_worker hbi_worker;

/* Each job uses up to `threads` threads, 0 meaning all. The context must outlive the worker. */
HBC_EXPORT hbi_worker *hbi_worker_new(hbi_context *context, int threads, hbc_error *error);
HBC_EXPORT void hbi_worker_free(hbi_worker *worker);

/* A worker may also be named for its job. */
typedef hbi_worker hbi_resizer, hbi_fine_resizer, hbi_exact_resizer, hbi_filterer, hbi_thumbnailer,
    hbi_preparer;
#define hbi_resizer_new hbi_worker_new
#define hbi_resizer_free hbi_worker_free
#define hbi_fine_resizer_new hbi_worker_new
#define hbi_fine_resizer_free hbi_worker_free
#define hbi_exact_resizer_new hbi_worker_new
#define hbi_exact_resizer_free hbi_worker_free
#define hbi_filterer_new hbi_worker_new
#define hbi_filterer_free hbi_worker_free
#define hbi_thumbnailer_new hbi_worker_new
#define hbi_thumbnailer_free hbi_worker_free
#define hbi_preparer_new hbi_worker_new
#define hbi_preparer_free hbi_worker_free

/* An ICC profile, EXIF and XMP, on their way from a decoder to an encoder. */
typedef struct hbi_metadata hbi_metadata;

/* Pixels with interleaved channels. */
typedef struct {
    uint8_t *pixels;
    int width, height;
    int channels;           /* 1 to 4 */
    ptrdiff_t stride;       /* bytes from one row to the next */
    bool on_device;         /* for the pipelines under a GPU schedule; see hbcore_device.h */
    bool is_16_bit;         /* samples are uint16_t, not uint8_t */
    hbi_metadata *metadata; /* may be NULL; hbi_image_free releases it */
    uint64_t reserved[3];
} hbi_image;

/* Resizing */

typedef enum {
    HBI_FILTER_LANCZOS3,
    HBI_FILTER_BICUBIC,
    HBI_FILTER_BILINEAR,
    HBI_FILTER_BOX,
    HBI_FILTER_NEAREST,
} hbi_filter;

/* Fails with a message that lists the names. */
HBC_EXPORT bool hbi_filter_named(const char *name, hbi_filter *filter, hbc_error *error);

/* Maps the stretch from `start` to `end` of an input onto `out_size` pixels. Pixel i covers i to
 * i + 1, so the whole input is 0 to `in_size`. Taps may reach past the stretch, not the input. */
typedef struct {
    int in_size, out_size;
    double start, end;
} hbi_axis;

typedef struct {
    hbi_axis x, y;
    int channels;
    hbi_filter filter;
    uint64_t reserved[2];
} hbi_resize_plan;

/* A release of Pillow, as 100 times its major number plus its minor. 12.2 and 13.0 each changed
 * the order of the passes for some shapes, and so their bytes. 0 stands for this one. */
#define HBI_USUAL_PILLOW 1300

/* Reads a release such as "13", "12.1" or "12.1.1.post0". */
HBC_EXPORT bool hbi_parse_pillow_release(const char *text, int *release, hbc_error *error);

/* Each method gives the same bytes on every schedule. */
typedef enum {
    /* The integer method, except that 16 bits, linear light and faint areas take the fine one. */
    HBI_RESIZE_AUTO,
    /* The fastest, for 8 bits. Where alpha is below 16, colours may be a few levels out. */
    HBI_RESIZE_INTEGER,
    HBI_RESIZE_FINE,  /* works in f32, and rounds once */
    HBI_RESIZE_EXACT, /* gives the bytes of Pillow's Image.resize, for 8 bits */
} hbi_resize_method;

/* The last of 2 or 4 channels is alpha, and weights the colours. */
typedef struct {
    hbi_resize_plan size;
    bool linear;   /* in linear light, taking the colours for sRGB */
    bool flattens; /* blends the result over the background, which leaves its alpha opaque */
    uint8_t background[3]; /* grey has the first */
    bool ignores_alpha;    /* the last channel is like any other, as in CMYK */
    hbi_resize_method method;

    /* These are for the exact method, whose output may be a part of the resized picture. */
    int left, top, pillow_release;
    uint64_t reserved[4];
} hbi_resizing;

/* Resizes a picture that is all in memory. `out` has the depth of `in`. */
HBC_EXPORT bool hbi_resize_whole(hbi_worker *worker, const hbi_resizing *plan, const hbi_image *in,
                                 const hbi_image *out, hbc_error *error);

/* Strips that start at multiples of this many rows waste no work. */
#define HBI_STRIP_ROWS 16

/* Starts to resize one picture, whose rows will be pushed, onto `count` outputs with a plan each.
 * Only the rows that are still needed are kept. To keep those few, a great reduction narrows them
 * first, and so rounds differently from hbi_resize_whole. */
HBC_EXPORT bool hbi_resize_begin(hbi_worker *worker, const hbi_resizing *plans,
                                 const hbi_image *outputs, size_t count, hbc_error *error);
/* Takes the next rows, best in multiples of HBI_STRIP_ROWS. The outputs are complete after the
 * last. After a failure, or any other job on the worker, begin again. */
HBC_EXPORT bool hbi_resize_push(hbi_worker *worker, const hbi_image *rows, hbc_error *error);

/* The calls below are short forms, each for one method. */

/* Resizes all of `in` onto all of `out` in integers, with alpha like any other channel. */
HBC_EXPORT bool hbi_resize(hbi_worker *worker, const hbi_image *in, const hbi_image *out,
                           hbi_filter filter, hbc_error *error);

/* The same, but alpha weights the colours. */
HBC_EXPORT bool hbi_resize_with_alpha(hbi_worker *worker, const hbi_image *in, const hbi_image *out,
                                      hbi_filter filter, hbc_error *error);

/* hbi_resize in strips, for a caller that can fetch any rows: plan once, then for each strip of
 * output ask for its rows, fetch them, and run. */

/* Loads the kernel and builds the weights. */
HBC_EXPORT bool hbi_resizer_plan(hbi_worker *worker, const hbi_resize_plan *plan, hbc_error *error);
/* The input rows that some output rows need. Neither end moves up as the strips move down. */
HBC_EXPORT bool hbi_resizer_rows_needed(const hbi_worker *worker, hbc_span out_rows,
                                        hbc_span *in_rows, hbc_error *error);
/* `in` and `out` are strips: `height` rows of the whole, from the row given beside each. */
HBC_EXPORT bool hbi_resizer_run(hbi_worker *worker, const hbi_image *in, int in_first_row,
                                const hbi_image *out, int out_first_row, hbc_error *error);

/* hbi_resize_begin and hbi_resize_push, with the fine method. */
typedef hbi_resizing hbi_fine_plan;
HBC_EXPORT bool hbi_fine_resizer_begin(hbi_worker *worker, const hbi_fine_plan *plan,
                                       const hbi_image *out, hbc_error *error);
#define hbi_fine_resizer_push hbi_resize_push

/* hbi_resize_whole, with the exact method. */
typedef struct {
    hbi_resize_plan size;
    int left, top;  /* the output is the part of the resized picture that starts here */
    bool has_alpha; /* in the last of 2 or 4 channels, as in Pillow's LA and RGBA */
    int pillow_release;
    uint64_t reserved[2];
} hbi_exact_plan;

/* Resizes all of `in` onto all of `out`. With 2 or 4 channels, the last is alpha. */
HBC_EXPORT bool hbi_exact_resize(hbi_worker *worker, const hbi_image *in, const hbi_image *out,
                                 hbi_filter filter, int pillow_release, hbc_error *error);
HBC_EXPORT bool hbi_exact_resize_part(hbi_worker *worker, const hbi_exact_plan *plan,
                                      const hbi_image *in, const hbi_image *out, hbc_error *error);

#ifdef __cplusplus
}
#endif
#endif
