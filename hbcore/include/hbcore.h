/* libhbcore: compiles a pipeline (what to compute) under a schedule (how) and runs the result.
 *
 * No call exits or prints. A call that can fail takes an hbc_error and returns false or NULL.
 * Pipelines, plugins and kernels never change once made, so threads may share them.
 *
 * Start each struct from {0} or an initialiser. Those that may gain fields end in `reserved` space,
 * which must be zero. A later release takes its new fields from there, with zero meaning what this
 * release does, so a program need not be rebuilt. The layout of the other structs is final. */
#ifndef HBCORE_H
#define HBCORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HBC_EXPORT __attribute__((visibility("default")))
#define HBC_PRINTF(text, first) __attribute__((format(printf, text, first)))
#define HBC_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* The release of the library that is running, such as "0.2.0". */
HBC_EXPORT const char *hbc_version(void);

/* Errors */

typedef enum {
    HBC_OK,
    HBC_ERROR_ARGUMENT, /* a value, array or option that the call cannot take */
    HBC_ERROR_LANGUAGE, /* a mistake in the text of a pipeline */
    HBC_ERROR_SCHEDULE, /* an illegal directive */
    HBC_ERROR_PLUGIN,   /* a schedule that cannot be found or loaded */
    HBC_ERROR_HARDWARE, /* a schedule that this machine cannot run */
    HBC_ERROR_COMPILER, /* a kernel cannot be compiled, kept or loaded */
    HBC_ERROR_SYSTEM,   /* memory, files */
    HBC_ERROR_DATA,     /* a file whose contents cannot be used */
} hbc_status;

/* Start from {0}. The first error sticks, so that the cause is the one reported. */
typedef struct {
    hbc_status status;
    char message[1024];
} hbc_error;

/* Records an error unless one is there already. Always returns false. */
HBC_EXPORT bool hbc_fail(hbc_error *error, hbc_status status, const char *format, ...)
    HBC_PRINTF(3, 4);

/* Arrays */

typedef enum {
    HBC_U8,
    HBC_I8,
    HBC_U16,
    HBC_I16,
    HBC_U32,
    HBC_I32,
    HBC_I64,
    HBC_F32,
    HBC_BF16, /* these two are only for hbc_set_precision */
    HBC_F16,
    HBC_F64,
} hbc_type;

HBC_EXPORT const char *hbc_type_name(hbc_type type);
HBC_EXPORT int hbc_type_size(hbc_type type);

#define HBC_MAX_RANK 6

typedef struct {
    int64_t first, count;
} hbc_span;

typedef struct {
    int64_t size;    /* of the whole array */
    int64_t stride;  /* in elements */
    hbc_span window; /* the part that is in memory; for an output, the part to compute */
} hbc_dimension;

/* Dimensions go outermost first, as in NumPy. `data` points at the window's first element.
 * The last dimension has stride 1, and trailing dimensions of constant size are dense. */
typedef struct {
    void *data;
    hbc_type type;
    int rank;
    hbc_dimension dims[HBC_MAX_RANK];
    bool on_device; /* `data` is memory of the GPU; see hbcore_device.h */
} hbc_array;

/* Describes a whole, dense array. A scalar has rank 0. */
HBC_EXPORT hbc_array hbc_dense_array(void *data, hbc_type type, int rank, const int64_t *sizes);

/* Pipelines */

typedef struct {
    const char *name;
    int64_t value;
} hbc_setting;

/* An input whose values are known when compiling. docs/products.md is the guide. */
typedef struct {
    const char *name;
    hbc_array values; /* whole, and on the host */
    uint64_t reserved[2];
} hbc_binding;

#define HBC_LONGEST_TEXT (256 << 10) /* of a pipeline, in bytes */

typedef struct {
    const char *name; /* plugins find their schedule by it */
    const char *text;
    const char *path;             /* shown in errors; NULL shows the name */
    const hbc_setting *constants; /* values for its `const` and `tunable` declarations */
    size_t constant_count;
    const hbc_binding *bindings; /* they are copied; a run ignores the arrays given for them */
    size_t binding_count;
    double tolerance; /* how far a sum that is weighted by one of those may be from the true one */
    uint64_t reserved[4];
} hbc_source;

typedef struct hbc_pipeline hbc_pipeline;

typedef struct {
    const char *name;
    hbc_type type;
    int rank;
    bool is_bound;
    uint64_t reserved[2];
} hbc_port;

HBC_EXPORT hbc_pipeline *hbc_pipeline_parse(const hbc_source *source, hbc_error *error);
HBC_EXPORT void hbc_pipeline_free(hbc_pipeline *pipeline);
HBC_EXPORT size_t hbc_pipeline_input_count(const hbc_pipeline *pipeline);
HBC_EXPORT hbc_port hbc_pipeline_input(const hbc_pipeline *pipeline, size_t index);
/* The value of a `const` or `tunable`, or `fallback` if the pipeline has none of that name. */
HBC_EXPORT int64_t hbc_pipeline_constant(const hbc_pipeline *pipeline, const char *name,
                                         int64_t fallback);

/* Below, `inputs` holds one array for each input, in the order of declaration. */

/* Describes the whole, dense output that these inputs give. The caller supplies `data`. */
HBC_EXPORT bool hbc_output_shape(const hbc_pipeline *pipeline, const hbc_array *inputs,
                                 hbc_array *output, hbc_error *error);

/* Says which part of input `index` the output's window depends on, one span a dimension.
 * Only scalars and ascending tables are read, so the other arrays need no data yet. */
HBC_EXPORT bool hbc_input_needed(const hbc_pipeline *pipeline, const hbc_array *inputs,
                                 const hbc_array *output, size_t index, hbc_span *needed,
                                 hbc_error *error);

/* Computes the output's window straight from the definitions. Slow; the oracle for schedules. */
HBC_EXPORT bool hbc_interpret(const hbc_pipeline *pipeline, const hbc_array *inputs,
                              const hbc_array *output, hbc_error *error);

/* Hardware */

enum {
    HBC_CPU_AVX2 = 1 << 0,   /* with FMA and BMI2 */
    HBC_CPU_AVX512 = 1 << 1, /* F, BW, DQ and VL; implies HBC_CPU_AVX2 */
    HBC_CPU_AVX512_VNNI = 1 << 2,
    HBC_CPU_AMX = 1 << 3,         /* tiles, with byte and bf16 products; implies HBC_CPU_AVX2 */
    HBC_GPU_CUDA = 1 << 4,        /* a device of compute capability 8.0 or more */
    HBC_CPU_AVX512_BF16 = 1 << 5, /* implies HBC_CPU_AVX512_VNNI */
    HBC_LIBRARY_CBLAS = 1 << 6,   /* OpenBLAS, or the library that HB_BLAS names */
};
typedef uint64_t hbc_features;

/* What this processor has, less what the environment variable HB_CPU_DISABLE lists. */
HBC_EXPORT hbc_features hbc_cpu_features(void);
/* Names the model and the features in use. Tuning files hold this text, so it never changes. */
HBC_EXPORT void hbc_cpu_describe(char *text, size_t size);
/* How many processors this process may use. */
HBC_EXPORT int hbc_cpu_count(void);

/* Plugins. See hbcore_schedule.h for writing one. */

typedef struct hbc_loaded_plugin hbc_loaded_plugin;

/* `name` is "auto" (or NULL), the name of a schedule, or a path, which has a slash in it.
 * "auto" is the best vector schedule for this processor. */
HBC_EXPORT hbc_loaded_plugin *hbc_plugin_open(const char *name, hbc_error *error);
HBC_EXPORT void hbc_plugin_close(hbc_loaded_plugin *plugin);
HBC_EXPORT const char *hbc_plugin_name(const hbc_loaded_plugin *plugin);
/* Fails, naming the missing features, if no entry of the plugin can run on this machine. */
HBC_EXPORT bool hbc_plugin_runs_here(const hbc_loaded_plugin *plugin, hbc_error *error);
/* Whether an entry that can run here names the pipeline. An entry for any pipeline does not. */
HBC_EXPORT bool hbc_plugin_knows(const hbc_loaded_plugin *plugin, const char *pipeline);

/* Visits each schedule on the search path, by name. `obstacle` is NULL if it can run here. */
typedef void hbc_plugin_visitor(const char *name, const char *obstacle, void *user);
HBC_EXPORT void hbc_plugin_list(hbc_plugin_visitor *visit, void *user);

/* Kernels */

typedef struct {
    hbc_source source;
    const hbc_loaded_plugin *plugin;
    const hbc_setting *parameters; /* overrides for the schedule's named parameters */
    size_t parameter_count;
    const char *disabled_rules; /* names of rewrite rules, with commas between; may be NULL */
    /* The caller's tables are made already, for the tunables as `source` has them. It is an error
     * if the schedule wants others. */
    bool tables_are_fixed;
    bool precision_is_fixed; /* makes it an error if the parameters change a stage's precision */
    void (*on_compile)(void *user); /* unless NULL, called before the wait for the C compiler */
    void *user;
    uint64_t reserved[8];
} hbc_request;

/* Visits each parameter that the schedule asks for, with its value. It fails if this machine cannot
 * run the schedule, if a directive is illegal, or if the request names an unknown parameter. */
typedef void hbc_parameter_visitor(hbc_setting parameter, void *user);
HBC_EXPORT bool hbc_list_parameters(const hbc_request *request, hbc_parameter_visitor *visit,
                                    void *user, hbc_error *error);

typedef struct hbc_kernel hbc_kernel;

/* Finds the kernel among those built with the product, then in the user's cache, and only then
 * compiles it. The kernel does not need the request or its plugin afterwards. */
HBC_EXPORT hbc_kernel *hbc_kernel_load(const hbc_request *request, hbc_error *error);
HBC_EXPORT void hbc_kernel_free(hbc_kernel *kernel);
/* The pipeline with the constants that the schedule chose. Tables are built to match it. */
HBC_EXPORT const hbc_pipeline *hbc_kernel_pipeline(const hbc_kernel *kernel);

/* Scratch memory, kept from one run to the next. It serves one call at a time. */
typedef struct hbc_workspace hbc_workspace;

/* A run uses up to `threads` threads, 0 meaning hbc_cpu_count(). None outlives the run. */
HBC_EXPORT hbc_workspace *hbc_workspace_new(int threads, hbc_error *error);
HBC_EXPORT void hbc_workspace_free(hbc_workspace *workspace);
/* Releases its scratch memory on the host. Later runs allocate again. */
HBC_EXPORT void hbc_workspace_trim(hbc_workspace *workspace);

/* In bytes. What was refused is added too, so `used` is then over `limit`. */
typedef struct {
    int64_t limit, used;
} hbc_budget;

/* From now on, runs add their scratch memory on the host to the budget, and fail as if memory had
 * run out rather than pass its limit. They count what one thread would need, however many there
 * are, and whatever earlier runs left allocated. NULL ends the counting. */
HBC_EXPORT void hbc_workspace_set_budget(hbc_workspace *workspace, hbc_budget *budget);

/* Computes the output's window, which must not overlap an input. */
HBC_EXPORT bool hbc_kernel_run(const hbc_kernel *kernel, const hbc_array *inputs,
                               const hbc_array *output, hbc_workspace *workspace, hbc_error *error);

/* Runs of one kernel on the same inputs, as for the strips of a picture. Each run continues from
 * the last: it does not compute again the rows that the schedule's rings still hold, or the tables
 * that do not depend on the output's rows. A stream serves one call at a time. */
typedef struct hbc_stream hbc_stream;

/* The kernel must outlast the stream's runs. */
HBC_EXPORT hbc_stream *hbc_stream_new(const hbc_kernel *kernel, hbc_error *error);
HBC_EXPORT void hbc_stream_free(hbc_stream *stream);
/* Forgets the earlier runs, so that other inputs may follow. It keeps its memory. */
HBC_EXPORT void hbc_stream_restart(hbc_stream *stream);
/* As hbc_kernel_run, with the same result. The caller promises that no element of an input has
 * another value than in the stream's earlier runs. Another size or scalar is an error. Windows may
 * move anywhere, but each must still hold all that hbc_input_needed says. The workspace may serve
 * other kernels between runs, and each of its budgets counts the stream's memory once. */
HBC_EXPORT bool hbc_stream_run(hbc_stream *stream, const hbc_array *inputs, const hbc_array *output,
                               hbc_workspace *workspace, hbc_error *error);

/* These work on any machine, whatever the schedule needs. Release the text with free(). */

/* The generated C; or, if `after_pass` is not NULL, the program as that pass leaves it. */
HBC_EXPORT char *hbc_emit(const hbc_request *request, const char *after_pass, hbc_error *error);
/* The directives, and for each stage the rules that fired and the instructions chosen. */
HBC_EXPORT char *hbc_explain(const hbc_request *request, hbc_error *error);

/* Operation counts for each output element, and the worst error, of sums whose weights were bound
 * at compile time. */
typedef struct {
    double error_bound; /* the largest of any sum */
    double multiplies, additions;
    double cost, cost_as_written; /* in vector instructions, with the plans and without */
    double unrolled_terms;        /* which set the code's length, and the time to compile it */
    uint64_t reserved[4];
} hbc_figures;

/* The part of hbc_explain that tells of those plans. `figures` may be NULL. */
HBC_EXPORT char *hbc_explain_plans(const hbc_request *request, hbc_figures *figures,
                                   hbc_error *error);
/* A program of shifts, additions, subtractions and halvings in seven registers. It correlates
 * samples from 0 to `largest` with f32 `weights` of two dimensions, to within `tolerance`. */
HBC_EXPORT char *hbc_multiply_free(const hbc_array *weights, double largest, double tolerance,
                                   hbc_error *error);

/* Puts into `folder` the kernel of every entry that the plugin has for this pipeline, or only that
 * of the entry which this machine would run. Kernels that are in the cache are not compiled. */
HBC_EXPORT bool hbc_precompile(const hbc_request *request, const char *folder,
                               bool is_for_this_machine, hbc_error *error);

#ifdef __cplusplus
}
#endif
#endif
