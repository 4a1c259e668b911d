/* Matrix products in f32 on one core: a dense one beside OpenBLAS, a chain of two, and one with a
 * constant sparse matrix beside libxsmm. Each is the workload `matmul` with some changes. */
#include "reference_products.h"
#include "suites.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>

/* The tolerance is infinite because these suites judge by dB alone. */
static Exact product_of_first_two(const Task *task) {
    const hbc_array *inputs = task->inputs.arrays;
    return (Exact){allocated(reference_product(&inputs[0], &inputs[1])), INFINITY};
}

/* Gives the peer's symbol, or lists the peer as missing. The library stays loaded, since it may
 * leave handlers behind. */
static void *load_peer(benchmark *bench, const char *name, const char *file, const char *symbol,
                       void **module) {
    hbc_error cause = {0};
    char *path = installed_peer(file, &cause);
    *module = path ? dlopen(path, RTLD_LAZY) : NULL;
    void *found = *module ? dlsym(*module, symbol) : NULL;
    if (!found)
        benchmark_list_missing(bench, name, ROLE_PEER, path ? dlerror() : cause.message);
    free(path);
    return found;
}

/* The suite `matmul` */

static bool multiply_with_openblas(void *symbol, const void *task, hbc_error *error) {
    enum { ROW_MAJOR = 101, AS_STORED = 111 };
    (void)error;
    void (*sgemm)(int, int, int, int, int, int, float, const float *, int, const float *, int,
                  float, float *, int) = NULL;
    *(void **)&sgemm = symbol;
    const Task *work = task;
    int side = (int)work->output.dims[0].size;
    sgemm(ROW_MAJOR, AS_STORED, AS_STORED, side, side, side, 1, work->inputs.arrays[0].data, side,
          work->inputs.arrays[1].data, side, 0, work->output.data, side);
    return true;
}

/* The schedule `blas` then gets the same library. */
static void enter_openblas(benchmark *bench) {
    static const char file[] = "libopenblas.so";
    setenv("OPENBLAS_NUM_THREADS", "1", true);
    /* On a Zen 5, version 0.3.34 chose its AVX2 kernel, which takes twice as long. */
    if (hbc_cpu_features() & HBC_CPU_AVX512)
        setenv("OPENBLAS_CORETYPE", "SkylakeX", false);
    void *module = NULL;
    const char *(*configuration)(void) = NULL;
    *(void **)&configuration = load_peer(bench, "openblas", file, "openblas_get_config", &module);
    if (!configuration)
        return;
    benchmark_enter(
        bench, "openblas", configuration(),
        (contender){ROLE_PEER, dlsym(module, "cblas_sgemm"), .run = multiply_with_openblas});
    char *path = installed_peer(file, &(hbc_error){0});
    if (path)
        setenv("HB_BLAS", path, true);
    free(path);
}

static void enter_for_matmul(benchmark *bench, const settings *chosen, const Task *task) {
    static const hbc_setting one_term = {"terms", 1};
    enter_openblas(bench);
    for (size_t i = 0; schedule_at(chosen, i); i++)
        enter_kernel(bench, task, ROLE_PRODUCT, "default", schedule_at(chosen, i),
                     (hbc_request){0});
    if (hbc_cpu_features() & HBC_CPU_AVX512_BF16)
        enter_kernel(bench, task, ROLE_PRODUCT, "bf16", "avx512",
                     (hbc_request){.parameters = &one_term, .parameter_count = 1});
    enter_kernel(bench, task, ROLE_PRODUCT, "through", "blas", (hbc_request){0});
    enter_kernel(bench, task, ROLE_PEER, "plain loops", "auto",
                 (hbc_request){.disabled_rules = "find-products"});
}

json_t *run_matmul_suite(const settings *chosen, hbc_error *error) {
    enum { USUAL_ROUNDS = 11, CALLS_PER_TURN = 2 };
    Workload matmul = *workload_named("matmul");
    matmul.exact = product_of_first_two;
    benchmark *bench = benchmark_new(kernel_rules(rounds_or(chosen, USUAL_ROUNDS), CALLS_PER_TURN),
                                     "Matrix product: f32 arrays, one thread");
    rules_of(bench)->compares_with_all = true;
    char name[32];
    snprintf(name, sizeof name, "%d cubed", samples_or(chosen, matmul.usual_samples));
    return run_kernel_cases(bench, chosen, &matmul, enter_for_matmul, name, error);
}

/* The suite `chain` runs with the layout propagated from one product to the next, and without. */

enum { BIAS = 2, SECOND };

static const hbc_source chain_source = {
    "chain", "input in: f32[rows, depth]\n"
             "input first: f32[depth, units]\n"
             "input bias: f32[1, units]\n"
             "input second: f32[units, columns]\n"
             "sums(i, j) = sum(k < depth: in(i, k) * first(k, j))\n"
             "hidden(i, j) = max(sums(i, j) + bias(0, j), 0)\n"
             "output out(i < rows, j < columns) = sum(k < units: hidden(i, k) * second(k, j))"};

static Inputs make_chain(const Case *sizes) {
    int side = sizes->sizes[0];
    return (Inputs){{random_matrix(HBC_F32, side, side, 1), random_matrix(HBC_F32, side, side, 2),
                     random_matrix(HBC_F32, 1, side, 3), random_matrix(HBC_F32, side, side, 4)},
                    4};
}

static Exact exact_chain(const Task *task) {
    int64_t side = task->sizes.sizes[0];
    double *hidden = product_of_first_two(task).values;
    const float *bias = task->inputs.arrays[BIAS].data;
    for (int64_t i = 0; i < side * side; i++)
        hidden[i] = fmax(hidden[i] + bias[i % side], 0);
    double *out = reference_product_of_doubles(hidden, side, &task->inputs.arrays[SECOND]);
    free(hidden);
    return (Exact){allocated(out), INFINITY};
}

static double multiply_adds_of_chain(const Case *sizes) {
    return 2 * pow(sizes->sizes[0], 3);
}

static void enter_for_chain(benchmark *bench, const settings *chosen, const Task *task) {
    for (size_t i = 0; schedule_at(chosen, i); i++) {
        enter_kernel(bench, task, ROLE_PRODUCT, "packed", schedule_at(chosen, i), (hbc_request){0});
        enter_kernel(bench, task, ROLE_PEER, "unpacked", schedule_at(chosen, i),
                     (hbc_request){.disabled_rules = "propagate-layout"});
    }
}

json_t *run_chain_suite(const settings *chosen, hbc_error *error) {
    enum { USUAL_ROUNDS = 51, CALLS_PER_TURN = 20 };
    Workload chain = {.typical = workload_named("matmul")->typical,
                      .typical_count = 1,
                      .usual_samples = 127,
                      .multiply_adds = multiply_adds_of_chain,
                      .source = &chain_source,
                      .make_data = make_chain,
                      .exact = exact_chain};
    benchmark *bench = benchmark_new(kernel_rules(rounds_or(chosen, USUAL_ROUNDS), CALLS_PER_TURN),
                                     "Chain of product, bias, ReLU and product: f32, one thread");
    rules_of(bench)->compares_with_all = true;
    char name[32];
    snprintf(name, sizeof name, "size %d", samples_or(chosen, chain.usual_samples));
    return run_kernel_cases(bench, chosen, &chain, enter_for_chain, name, error);
}

/* The suite `sparse` multiplies a wide panel by a small matrix that is compiled in. The counts are
 * those of a matrix of the PyFR flow solver, and the places and values are seeded. */

enum { ROWS = 48, DEPTH = 54, NONZEROS = 384, DISTINCT = 32 };

/* This is the interface of libxsmm 1.17. */
typedef struct {
    void *(*create)(int m, int n, int k, int lda, int ldb, int ldc, float alpha, float beta,
                    int streams, const float *a);
    void (*execute)(const void *code, const float *b, float *c);
    void (*destroy)(void *code);
    void *code; /* for the case in hand */
} libxsmm;

static void destroy_code(libxsmm *xsmm) {
    if (xsmm->code)
        xsmm->destroy(xsmm->code);
}

static bool create_code(void *state, const void *task, hbc_error *error) {
    libxsmm *xsmm = state;
    const Task *work = task;
    int width = work->sizes.sizes[0];
    destroy_code(xsmm);
    xsmm->code = xsmm->create(ROWS, width, DEPTH, DEPTH, width, width, 1, 0, false,
                              work->inputs.arrays[0].data);
    return xsmm->code || hbc_fail(error, HBC_ERROR_SYSTEM, "it made no code for the matrix");
}

static bool execute_code(void *state, const void *task, hbc_error *error) {
    (void)error;
    const libxsmm *xsmm = state;
    const Task *work = task;
    xsmm->execute(xsmm->code, work->inputs.arrays[1].data, work->output.data);
    return true;
}

static void release_libxsmm(void *state) {
    destroy_code(state);
    free(state);
}

static void enter_for_sparse(benchmark *bench, const settings *chosen, const Task *task) {
    for (size_t i = 0; schedule_at(chosen, i); i++)
        enter_kernel(bench, task, ROLE_PRODUCT, "specialised", schedule_at(chosen, i),
                     (hbc_request){0});
    void *module = NULL;
    const char *version = load_peer(bench, "libxsmm", "libxsmm.so", "peer_version", &module);
    if (!version)
        return;
    libxsmm *xsmm = allocated(calloc(1, sizeof *xsmm));
    *(void **)&xsmm->create = dlsym(module, "libxsmm_sfsspmdm_create");
    *(void **)&xsmm->execute = dlsym(module, "libxsmm_sfsspmdm_execute");
    *(void **)&xsmm->destroy = dlsym(module, "libxsmm_sfsspmdm_destroy");
    benchmark_enter(
        bench, "libxsmm", version,
        (contender){ROLE_PEER, xsmm, create_code, execute_code, .release = release_libxsmm});
}

/* libxsmm needs a whole number of vectors. */
static Case panel_case(Size size, int number) {
    enum { LANES = 16 };
    int width = size.samples ? size.samples : number == 0 ? 1200 : 48000;
    return (Case){LARGE, {(width + LANES - 1) / LANES * LANES}};
}

static char *describe_panel(const Case *sizes) {
    return formatted("%d columns", sizes->sizes[0]);
}

static double multiply_adds_of_panel(const Case *sizes) {
    return (double)NONZEROS * sizes->sizes[0];
}

static Inputs make_matrix_and_panel(const Case *sizes) {
    unsigned short seed[3] = {1, 2, 3};
    float *matrix = allocated(calloc((size_t)ROWS * DEPTH, sizeof *matrix));
    float values[DISTINCT];
    for (int i = 0; i < DISTINCT; i++)
        values[i] = (float)(2 * erand48(seed) - 1);
    for (int placed = 0; placed < NONZEROS;) {
        float *weight = &matrix[placed % ROWS * DEPTH + nrand48(seed) % DEPTH];
        placed += *weight == 0;
        *weight = values[nrand48(seed) % DISTINCT];
    }
    return (Inputs){{hbc_dense_array(matrix, HBC_F32, 2, (int64_t[]){ROWS, DEPTH}),
                     random_matrix(HBC_F32, DEPTH, sizes->sizes[0], 1)},
                    2};
}

json_t *run_sparse_suite(const settings *chosen, hbc_error *error) {
    enum { USUAL_ROUNDS = 21, CALLS_PER_TURN = 8, LEAST_DB = 110 };
    Workload sparse = {.typical = panel_case,
                       .typical_count = chosen->size.samples ? 1 : 2,
                       .describe = describe_panel,
                       .multiply_adds = multiply_adds_of_panel,
                       .variant = workload_named("matmul")->variant,
                       .bound_input = "a",
                       .make_data = make_matrix_and_panel,
                       .exact = product_of_first_two};
    benchmark *bench =
        benchmark_new(kernel_rules(rounds_or(chosen, USUAL_ROUNDS), CALLS_PER_TURN),
                      "Sparse product: %d x %d with %d entries of %d values, f32, one thread", ROWS,
                      DEPTH, NONZEROS, DISTINCT);
    rules_of(bench)->required.least_for_product = LEAST_DB;
    rules_of(bench)->has_mean = true;
    return run_kernel_cases(bench, chosen, &sparse, enter_for_sparse, NULL, error);
}
