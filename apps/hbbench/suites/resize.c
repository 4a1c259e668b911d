/* Resizing in memory on one core: every schedule, beside other libraries. */
#include "reference_resize.h"
#include "suites.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_ROUNDS = 21, CALLS_PER_TURN = 4, LEAST_DB_TO_COMPARE = 55 };

/* Each suite has one of these as its own method. That of alpha, which is in integers alone, also
 * times the three before it. hbthumb, hbprep and Python make faint areas again in floats. */
typedef enum { PLAIN, LIKE_PILLOW, FINE, LIKE_HBTHUMB, WITH_ALPHA } method;

typedef struct {
    picture_task pictures;
    method how;
    double *exact;
    hbi_image *agreed; /* the first right output of a schedule, which the rest must equal */
} resize_task;

/* Colours count as much as they show. */
static double psnr_with_alpha(const hbi_image *out, const double *exact) {
    size_t count = out->stride * out->height;
    double squared = 0;
    for (size_t i = 0; i < count; i++) {
        size_t alpha = i | 3;
        double error =
            i == alpha
                ? out->pixels[i] - exact[i]
                : (out->pixels[i] * out->pixels[alpha] - exact[i] * exact[alpha]) / UINT8_MAX;
        squared += error * error;
    }
    return 10 * log10(UINT8_MAX * UINT8_MAX * (double)count / squared);
}

static void score(const resize_task *work, finding *found) {
    const hbi_image *out = &work->pictures.out;
    found->db = (work->how == WITH_ALPHA ? psnr_with_alpha : reference_psnr)(out, work->exact);
    found->crop = excerpt_of(out);
}

static bool has_agreed_bytes(const resize_task *work) {
    const hbi_image *out = &work->pictures.out;
    return memcmp(out->pixels, work->agreed->pixels, out->stride * out->height) == 0;
}

static bool judge_peer(const void *task, finding *found, hbc_error *error) {
    (void)error;
    const resize_task *work = task;
    score(work, found);
    if (work->how == LIKE_PILLOW && work->agreed->pixels)
        snprintf(found->note, sizeof found->note, "%s",
                 has_agreed_bytes(work) ? "the same bytes" : "other bytes");
    return true;
}

static hbi_resizing plan_for(const hbi_image *in, const hbi_image *out) {
    return (hbi_resizing){{{in->width, out->width, 0, in->width},
                           {in->height, out->height, 0, in->height},
                           in->channels,
                           HBI_FILTER_LANCZOS3}};
}

static method method_of(const handles *own, const resize_task *work) {
    return own->method ? (method)own->method : work->how;
}

static bool resize(const handles *own, const resize_task *work, const hbi_image *out,
                   hbc_error *error) {
    static const hbi_resize_method methods[] = {[PLAIN] = HBI_RESIZE_AUTO,
                                                [LIKE_PILLOW] = HBI_RESIZE_EXACT,
                                                [FINE] = HBI_RESIZE_FINE,
                                                [LIKE_HBTHUMB] = HBI_RESIZE_AUTO,
                                                [WITH_ALPHA] = HBI_RESIZE_INTEGER};
    hbi_resizing plan = plan_for(&work->pictures.in, out);
    plan.method = methods[method_of(own, work)];
    return hbi_resize_whole(own->worker, &plan, &work->pictures.in, out, error);
}

static bool check_schedule(void *state, const void *task, finding *found, hbc_error *error) {
    const resize_task *work = task;
    const hbi_image *out = &work->pictures.out;
    if (!resize(state, work, out, error))
        return false;
    score(work, found);
    if (method_of(state, work) != work->how)
        return true;
    if (work->agreed->pixels)
        return has_agreed_bytes(work) ||
               hbc_fail(error, HBC_ERROR_DATA, "wrong output: not the earlier schedules' bytes");
    if (found->db >= LEAST_PRODUCT_DB) {
        *work->agreed = new_image(size_of(out), out->channels);
        memcpy(work->agreed->pixels, out->pixels, out->stride * out->height);
    }
    return true;
}

/* An hbi_resizer may keep its last weights, and building them is part of the work. */
static bool forget_weights(const handles *own, method how, hbc_error *error) {
    hbi_resize_plan other = {{1, 1, 0, 1}, {1, 1, 0, 1}, 3, HBI_FILTER_BOX};
    return how == LIKE_PILLOW || how == FINE || hbi_resizer_plan(own->worker, &other, error);
}

/* Each call allocates its output, as the peers have to. */
static bool time_schedule(void *state, const void *task, double *seconds, hbc_error *error) {
    const resize_task *work = task;
    *seconds = INFINITY;
    for (int call = 0;
         call < CALLS_PER_TURN && forget_weights(state, method_of(state, work), error); call++) {
        double start = seconds_now();
        hbi_image out = new_image(size_of(&work->pictures.out), work->pictures.out.channels);
        resize(state, work, &out, error);
        free(out.pixels);
        *seconds = fmin(*seconds, seconds_now() - start);
    }
    return error->status == HBC_OK;
}

/* Adds waves of alpha, with both opaque and clear areas. */
static hbi_image with_alpha(hbi_image rgb) {
    hbi_image rgba = new_image(size_of(&rgb), 4);
    for (int y = 0; y < rgb.height; y++)
        for (int x = 0; x < rgb.width; x++) {
            uint8_t *pixel = rgba.pixels + y * rgba.stride + 4 * x;
            double wave = cos(9.0 * x / rgb.width) * cos(7.0 * y / rgb.height);
            memcpy(pixel, rgb.pixels + y * rgb.stride + 3 * x, 3);
            pixel[3] = (uint8_t)fmin(fmax(160 + 200 * wave, 0), UINT8_MAX);
        }
    free(rgb.pixels);
    return rgba;
}

/* The columns come first. Each sample meets six taps of the filter, or more when enlarging. */
static floor_seconds floors_of(const hbi_image *in, const hbi_image *out) {
    double down = fmax(in->height, out->height) * in->width;
    double across = fmax(in->width, out->width) * out->height;
    return floors_for(in->stride * in->height, out->stride * out->height,
                      6 * (down + across) * in->channels, true);
}

static void run_case(benchmark *bench, const hbi_image *photo, resize_case sizes, method how) {
    hbi_image agreed = {0}, in = crop_to_rgb(photo, sizes.from);
    if (how == WITH_ALPHA)
        in = with_alpha(in);
    hbi_image out = new_image(sizes.to, in.channels);
    hbi_resizing plan = plan_for(&in, &out);
    double *exact = allocated(how == WITH_ALPHA ? reference_fine_resize(&in, &plan)
                                                : reference_resize(&in, &plan.size));
    char *request =
        formatted("resize %d %d%s", out.width, out.height, how == LIKE_PILLOW ? " default" : "");
    resize_task work = {{in, out, request, how != LIKE_PILLOW}, how, exact, &agreed};
    benchmark_run_case(
        bench, (benchmark_case){&work, floors_of(&in, &out), excerpt_of_samples(exact, &out)},
        "%dx%d to %dx%d", in.width, in.height, out.width, out.height);
    free(request);
    free(exact);
    free(agreed.pixels);
    free(out.pixels);
    free(in.pixels);
}

static benchmark *new_benchmark(const settings *chosen, method how, const char *title) {
    static const char *const other_methods[] = {"like Pillow", "fine", "like hbthumb", NULL};
    static const char *const peers[] = {"pillow-simd",       "pillow",    "libvips", "opencv",
                                        "fast-image-resize", "pic-scale", "halide"};
    enum { PILLOWS = 2 };
    benchmark_rules rules = {rounds_or(chosen, USUAL_ROUNDS),
                             CALLS_PER_TURN,
                             USUAL_STANDARDS,
                             spoil_picture,
                             judge_peer,
                             .has_mean = true};
    if (how == LIKE_PILLOW)
        rules.compares_with_all = true;
    else
        rules.required.least_to_compare = LEAST_DB_TO_COMPARE;
    benchmark *bench = benchmark_new(rules, "%s, Lanczos 3, one thread, weights included", title);
    enter_schedules(bench, chosen, (contender){.time = time_schedule, .check = check_schedule},
                    how == WITH_ALPHA ? other_methods : NULL);
    enter_picture_libraries(bench, peers, how == LIKE_PILLOW ? PILLOWS : HBC_COUNT(peers));
    return bench;
}

static json_t *run_suite(const settings *chosen, method how, const char *title, hbc_error *error) {
    hbi_image photo;
    if (!decode_largest_photo(&chosen->photos, &photo, error))
        return NULL;
    benchmark *bench = new_benchmark(chosen, how, title);
    for (size_t i = 0; i < chosen->case_count; i++)
        run_case(bench, &photo, chosen->cases[i], how);
    const Workload *standard = workload_named("resize");
    for (size_t i = 0; chosen->case_count == 0 && i < standard->case_count; i++) {
        const int *size = standard->cases[i].sizes;
        if (standard->cases[i].scale == LARGE)
            run_case(bench, &photo, (resize_case){{size[0], size[1]}, {size[2], size[3]}}, how);
    }
    free(photo.pixels);
    return benchmark_finish(bench, error);
}

json_t *run_resize_suite(const settings *chosen, hbc_error *error) {
    return run_suite(chosen, PLAIN, "Resize: RGB", error);
}

json_t *run_exact_suite(const settings *chosen, hbc_error *error) {
    return run_suite(chosen, LIKE_PILLOW, "Exact resize: RGB", error);
}

json_t *run_alpha_suite(const settings *chosen, hbc_error *error) {
    return run_suite(chosen, WITH_ALPHA, "Resize with alpha: RGBA", error);
}
