/* Recursive filters, Gaussian blur and denoising, on data in memory. Errors are as in hbcore.h.
 *
 * Each object serves one thread at a time, and uses up to `threads` threads, 0 meaning all. Its
 * context must outlive it. No output may overlap its input. */
#ifndef HBIMAGE_FILTERS_H
#define HBIMAGE_FILTERS_H

#include "hbimage_pipelines.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Signals */

/* (b0 + b1 z^-1 + b2 z^-2) / (a0 + a1 z^-1 + a2 z^-2), as a row of SciPy's `sos`. */
typedef struct {
    double b[3], a[3];
} hbi_section;

/* Fails, naming the pole, unless the section is stable. */
HBC_EXPORT bool hbi_check_section(const hbi_section *section, hbc_error *error);

typedef enum { HBI_LOWPASS, HBI_HIGHPASS } hbi_pass;

#define HBI_LARGEST_ORDER 32

/* Designs the filter of SciPy's `butter`, as (order + 1) / 2 sections that each have a gain of 1 in
 * the passband. `cutoff` and `rate` are in Hz. Above order 1, a cutoff below 1e-7 of the rate is
 * refused. */
HBC_EXPORT bool hbi_butterworth(hbi_pass pass, int order, double cutoff, double rate,
                                hbi_section *sections, hbc_error *error);

/* A cascade of sections, with its state for each channel. It starts at rest. */
typedef struct hbi_iir hbi_iir;

HBC_EXPORT hbi_iir *hbi_iir_new(hbi_context *context, const hbi_section *sections, size_t count,
                                int channels, int threads, hbc_error *error);
HBC_EXPORT void hbi_iir_free(hbi_iir *iir);
HBC_EXPORT void hbi_iir_reset(hbi_iir *iir);
/* Filters the next `frames` samples of each channel. In both arrays, channel c starts at
 * c * stride. Calls of a million samples or more make the best use of threads.
 *
 * The arithmetic is in f32, except where that would show: on a large offset, or with a pole that is
 * very near the unit circle. A sample that is not finite, or a result that the output's type cannot
 * hold, is HBC_ERROR_DATA. After a failure, reset the filter. */
HBC_EXPORT bool hbi_iir_run(hbi_iir *iir, const float *in, float *out, size_t frames, size_t stride,
                            hbc_error *error);
/* The same, all in f64. */
HBC_EXPORT bool hbi_iir_run_f64(hbi_iir *iir, const double *in, double *out, size_t frames,
                                size_t stride, hbc_error *error);

/* Pictures, of 8 or 16 bits. The last of 2 or 4 channels is alpha. */

#define HBI_LARGEST_SIGMA 1000.0

/* Edges are repeated, and colours are weighted by alpha. `sigma` is in pixels; 0 copies. */
HBC_EXPORT bool hbi_gaussian_blur(hbi_worker *worker, const hbi_image *in, const hbi_image *out,
                                  double sigma, hbc_error *error);

#define HBI_NOISE_FREQUENCIES 16
#define HBI_NOISE_TONES 8

/* A picture's noise, as measured. It may be copied, and used for other pictures of any format that
 * were taken alike. Figures are in 8-bit levels whatever the depth. All zeros are no noise. */
typedef struct {
    double sigma;        /* of the white noise whose removal smooths about as much */
    double luma, chroma; /* rough deviations in a channel, of grey grain and of colour */
    double grain;        /* the size of luma's grain in pixels, which is 1 for white noise */
    /* The picture is too small or too busy to show its noise well, so there may be more. */
    bool is_doubtful;
    /* Factors on the variance, in equal ranges of levels from black to white. The picture has the
     * ranges from the first tone to the last. */
    float by_brightness[HBI_NOISE_TONES];
    int first_tone, last_tone;

    /* The rest tells the denoiser what to remove. The planes are luma and two of chroma. */
    float variance[3][HBI_NOISE_FREQUENCIES][HBI_NOISE_FREQUENCIES];
    float blotch_limit[3]; /* the square of the deepest blotch */
    float overshoot;       /* how far beyond black or white a clipped sample was */
    uint64_t reserved[8];
} hbi_noise;

/* A picture with a side under 8 pixels is too small to tell, and has no noise. */
HBC_EXPORT bool hbi_measure_noise(hbi_worker *worker, const hbi_image *image, hbi_noise *noise,
                                  hbc_error *error);

/* The same in bounded memory, for a picture whose rows come in order and are on the host. */
typedef struct hbi_noise_meter hbi_noise_meter;

/* `shape` needs no pixels. The worker must outlive the meter. */
HBC_EXPORT hbi_noise_meter *hbi_noise_meter_new(hbi_worker *worker, const hbi_image *shape,
                                                hbc_error *error);
HBC_EXPORT void hbi_noise_meter_free(hbi_noise_meter *meter);
HBC_EXPORT void hbi_noise_meter_add(hbi_noise_meter *meter, const hbi_image *rows);
/* Call it once, when all rows have been added. */
HBC_EXPORT bool hbi_noise_meter_finish(hbi_noise_meter *meter, hbi_noise *noise, hbc_error *error);

/* As the sigma of an hbi_denoising, this asks for the noise to be measured. */
#define HBI_UNKNOWN_NOISE (-1.0)
#define HBI_LARGEST_STRENGTH 10.0

typedef struct {
    double sigma;           /* of white noise, in 8-bit levels whatever the depth, from 0 to 255 */
    bool fast;              /* one pass with a hard threshold, and no Wiener pass */
    double strength;        /* scales the noise's deviation; 0 means 1 */
    const hbi_noise *noise; /* unless NULL, this is removed, and `sigma` is ignored */
    hbi_noise *found;       /* unless NULL, gets what HBI_UNKNOWN_NOISE has measured */
    uint64_t reserved[3];
} hbi_denoising;

/* Alpha is copied. The colours of clear pixels reach no others, and are not kept. */
HBC_EXPORT bool hbi_denoise(hbi_worker *worker, const hbi_image *in, const hbi_image *out,
                            hbi_denoising denoising, hbc_error *error);

/* An output row depends on the input rows within this many of it. */
#define HBI_DENOISE_MARGIN 80

/* The same for a strip of a picture that is `height` rows tall. `in` and `out` start at the rows
 * given beside them. Strips of a multiple of 128 rows waste least. The noise must be known. */
HBC_EXPORT bool hbi_denoise_strip(hbi_worker *worker, const hbi_image *in, int in_first_row,
                                  const hbi_image *out, int out_first_row, int height,
                                  hbi_denoising denoising, hbc_error *error);

/* Convolution */

#define HBI_LARGEST_KERNEL_SIDE 64
#define HBI_LONGEST_KERNEL_LINE 256 /* of a kernel of one row or one column */

/* Dense rows. Release those that a call gave with free(). */
typedef struct {
    float *weights;
    int rows, columns;
} hbi_weights;

HBC_EXPORT bool hbi_check_weights(const hbi_weights *kernel, hbc_error *error);
/* Makes a kernel from a name and its numbers, as in "box:5". docs/filters.md lists them. */
HBC_EXPORT bool hbi_preset_weights(const char *text, hbi_weights *kernel, hbc_error *error);

/* A correlation, centred on row rows / 2 and column columns / 2, with edges repeated. Of integers,
 * the last of 2 or 4 channels is alpha. It weights the colours, and only a kernel that smooths
 * filters it. Each channel of floats is filtered alone. */
typedef struct {
    hbi_weights kernel;
    bool halves;          /* keeps the even rows and columns of the result */
    bool doubles;         /* first puts a zero after each pixel, each way */
    double tolerance;     /* in levels of an integer result, rounding included; 0 means 1 */
    bool keeps_alpha;     /* copies the last of 2 or 4 channels, whatever the kernel and the type */
    bool is_general;      /* uses the built-in code for any weights, rather than compile these */
    bool always_compiles; /* even where that cannot save time; failing to is then an error */
    /* With `doubles`, and if the kernel smooths: scales the weights of each of the four new pixels
     * to add up to 1, so that a flat picture stays flat. One that has none copies its neighbour. */
    bool evens_phases;
    /* Unless NULL, gets a line of text before the wait for a compiler, and when the general code
     * first stands in for the kernel's own. It is called within hbi_convolve, by one thread at a
     * time. */
    void (*notify)(const char *message, void *user);
    void *user;
    uint64_t reserved[8];
} hbi_convolution;

/* The code for one convolution. Threads may share it. */
typedef struct hbi_convolver hbi_convolver;

/* Copies the weights. The context must outlive it. */
HBC_EXPORT hbi_convolver *hbi_convolver_new(hbi_context *context,
                                            const hbi_convolution *convolution, hbc_error *error);
HBC_EXPORT void hbi_convolver_free(hbi_convolver *convolver);

/* Returns what a width or a height becomes. */
HBC_EXPORT int64_t hbi_convolved_length(const hbi_convolver *convolver, int64_t length);
/* Arrays are height x width x 1 to 4 channels, of u8, u16 or f32. Code is compiled for each format
 * on first use, and cached. The general code runs where that cannot be done, or cannot pay. */
HBC_EXPORT bool hbi_convolve(hbi_convolver *convolver, hbi_worker *worker, const hbc_array *in,
                             const hbc_array *out, hbc_error *error);

/* Why the general code stood in for the kernel's own. The two may round differently. */
typedef enum {
    HBI_FALLBACK_NONE,        /* it did not, or `is_general` asked for it */
    HBI_FALLBACK_NO_GAIN,     /* compiling would not save time on such a picture */
    HBI_FALLBACK_NO_COMPILER, /* there is no C compiler, or it failed */
} hbi_fallback;

/* Ask once `in` has been convolved. */
HBC_EXPORT hbi_fallback hbi_convolver_fallback(hbi_convolver *convolver, const hbc_array *in);

/* The plans that were weighed for such samples. The figures are of the one chosen, and for integers
 * their bound includes the last rounding. Release the text with free(). */
HBC_EXPORT char *hbi_explain_convolution(const hbi_convolver *convolver, hbc_type type,
                                         hbc_figures *figures, hbc_error *error);

/* The figures are for red, green and blue, where white is 1. */
typedef struct {
    float mean[3], deviation[3];
} hbi_normalisation;

/* Means go from -1 to 1, and deviations are above 0 and at most 10. */
HBC_EXPORT bool hbi_check_normalisation(hbi_normalisation levels, hbc_error *error);

/* Gives (level / 255 - mean) / deviation of 8-bit RGB, as three dense planes. They are on the
 * device if `in` is. */
HBC_EXPORT bool hbi_normalise(hbi_worker *worker, const hbi_image *in, hbi_normalisation levels,
                              float *planes, hbc_error *error);

#ifdef __cplusplus
}
#endif
#endif
