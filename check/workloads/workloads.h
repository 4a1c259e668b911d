/* A workload describes how to exercise one pipeline: its cases, its inputs, and how far an output
 * may be from the right one. The tests, `hbbench run`, `hbbench tune` and the hardware check all
 * work from the list in workloads.c.
 *
 * To add a pipeline, define a Workload in a new file of this folder, and give it a row in that
 * list. normalise.c is the shortest example. The output must be u8, i16 or f32, in two or more
 * dimensions. */
#ifndef CHECK_WORKLOADS_H
#define CHECK_WORKLOADS_H

#include "allocation.h"
#include "descriptors.h"
#include "hbimage_pipelines.h"

/* Arrays. These are whole and dense, and their data are released with free(). */

size_t bytes_of(const hbc_array *array);
/* Gives the array new memory, aligned to a cache line, and leaves its contents undefined. */
hbc_array allocate_like(hbc_array shape);
hbc_array copy_of(const hbc_array *array);
/* Advances a generator whose state starts as any seed. */
uint32_t next_random(uint64_t *state);
/* These hold any bytes for integers, and numbers from -1 to 1 for f32. */
hbc_array random_array(hbc_type type, int rank, const int64_t *sizes, uint64_t seed);
hbc_array random_matrix(hbc_type type, int64_t rows, int64_t columns, uint64_t seed);
#define RANDOM_MEAN_SQUARE (1.0 / 3) /* of those numbers */

/* The paper's picture: flat squares at eight levels, as rows by columns by channels of u8. */
hbc_array squares(int width, int height, int channels, bool has_noise);
#define SQUARES_SIGMA 7.4 /* of the noise in levels, which is uniform and 5% either way */
hbi_image image_of(const hbc_array *picture);

enum { MOST_INPUTS = 16 };

/* The user's data come first, and can stay on a device. The rest are tables. */
typedef struct {
    hbc_array arrays[MOST_INPUTS];
    int count, data_count;
} Inputs;

size_t input_bytes(const Inputs *inputs);
void append_copies(Inputs *inputs, const hbc_array *tables, int count);

/* Workloads */

typedef enum {
    SMALL,    /* It is compared whole. Only these cases are run under emulation. */
    LARGE,    /* It is timed, and the interpreter gives only sampled rectangles of it. */
    GPU_ONLY, /* It is large, and would take a processor too long. */
} Scale;

enum { MOST_SIZES = 6 };

typedef struct {
    Scale scale;
    int sizes[MOST_SIZES]; /* each workload gives them its own meanings */
    /* A case that names a schedule is for that one alone, with this parameter set. */
    const char *schedule;
    hbc_setting parameter;
} Case;

/* What --size and --samples ask for. Zero leaves either to the workload. */
typedef struct {
    int width, height, samples;
} Size;

/* How many times as fast as `baseline` a schedule should be. An `aim` of 0 asks for nothing. The
 * baseline is a schedule, or a peer of the hardware check. */
typedef struct {
    const char *schedule, *baseline;
    double aim;
} Ratio;

/* A whole output in float64, and how far any element may be from it. */
typedef struct {
    double *values; /* release them with free() */
    double tolerance;
} Exact;

typedef struct Workload Workload;

/* One case with its arrays, which every schedule shares. job.h opens it. */
typedef struct {
    const Workload *workload;
    Case sizes;
    hbc_pipeline *pipeline; /* with no schedule's constants */
    Inputs inputs;          /* for that pipeline */
    hbc_array output;
} Task;

struct Workload {
    const char *name;

    /* The tests and the hardware check run these cases. The first two are small, and the
     * output of the second has over 1000 elements. */
    const Case *cases;
    size_t case_count;
    /* hbbench times and tunes on these, which stand for everyday work. */
    Case (*typical)(Size size, int number);
    int typical_count;
    int usual_samples;                          /* 0 if they are sized as a picture instead */
    char *(*describe)(const Case *sizes);       /* release the text with free() */
    double (*multiply_adds)(const Case *sizes); /* of the textbook method; may be NULL */
    Ratio ratios[4];                            /* the last has no schedule */
    bool has_no_product;                        /* so a matrix unit has nothing to do */

    /* The kernel is a variant of a built-in pipeline, unless `source` is set. */
    Variant (*variant)(const Case *sizes);
    const hbc_source *source;
    const char *bound_input; /* which is compiled in; may be NULL */
    double bound_tolerance;

    /* Gives the same data on every call. */
    Inputs (*make_data)(const Case *sizes);
    /* Appends tables that suit the pipeline's constants. May be NULL. */
    bool (*add_tables)(const Case *sizes, const hbc_pipeline *pipeline, Inputs *inputs,
                       hbc_error *error);

    /* The right output is the interpreter's, unless this is set. A scan needs it, since the
     * interpreter would have to compute all that comes before a rectangle. */
    Exact (*exact)(const Task *task);
    /* How far an element may be from the interpreter's. With neither, it must be the same. */
    double tolerance;
    double (*tolerance_at)(const Task *task, double operand_error, int64_t row, int64_t column);
    double least_psnr; /* in dB, of an 8-bit output */
    /* The tuner moves a kernel to another schedule only if this finds the task's output as good as
     * the `usual` one. If it is NULL, the bounds above are strict enough for that. */
    bool (*is_as_good)(const Task *task, const hbc_array *usual);

    /* Strips start at multiples of this, if it is not 0. Where each has a wide margin to compute,
     * thin ones would take the emulators too long. */
    int strip_step;
    /* The side of the sampled rectangles, if it is not 0. They span the first two dimensions and
     * all of the others, which can be too much for the interpreter. */
    int rectangle_side;
};

/* Each workload in turn, then NULL. */
const Workload *workload_at(size_t index);
size_t workload_count(void);
/* NULL if there is none. */
const Workload *workload_named(const char *name);
Case typical_case(const Workload *workload, Size size, int number);
/* The source points into `constants`, which this fills in. */
hbc_source source_for(const Workload *workload, const Case *sizes, Constants *constants);

/* Sums of f32 products */

#define BF16_ERROR 0x1p-7
/* The relative error that a schedule's rounding of the operands adds to each product. `parameter`
 * is what a case sets. */
double operand_error_of(const char *schedule, hbc_setting parameter);
/* How far a sum may be from the interpreter's. `root` is the root of the sum of the squares of its
 * terms, and `total` the sum of their sizes, or INFINITY. */
double tolerance_of_sum(int64_t terms, double root, double total, double operand_error);
/* Allows what f32 sums leave in practice, since their worst case is so loose that bf16 could pass
 * it. This frees `exact`, the output in float64. */
bool is_as_exact_as_f32(const hbc_array *output, double *exact);

#endif
