/* Pillow's resize: one pass for each side that changes, with 8 bits between them. */
#include "filterer.h"
#include "hbcore_device.h"
#include "resize/band.h"
#include "resize/plan.h"

#include <stdlib.h>
#include <string.h>

/* The picture between two passes. It stays on the device if the input is there. */
typedef struct {
    Reserve host, device;
} Between;

struct hbi_exact_resizer {
    hbi_context *context;
    hbc_workspace *workspace;
    hbc_budget *budget;
    hbc_device *device; /* NULL until it is needed */
    Band x, y;
    Between between[2];
};

typedef struct {
    Variant variant;
    const Band *band; /* NULL for alpha */
} Pass;

typedef struct {
    Pass items[4];
    int count;
} Passes;

bool hbi_parse_pillow_release(const char *text, int *release, hbc_error *error) {
    char *end = NULL;
    long major = strtol(text, &end, 10), minor = *end == '.' ? strtol(end + 1, &end, 10) : 0;
    if (major < 1 || major > 99 || minor < 0 || minor > 99 || (*end != '\0' && *end != '.'))
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "'%s' is not a release of Pillow, such as 12.3 or 13", text);
    *release = (int)(100 * major + minor);
    return true;
}

hbi_exact_resizer *hbi_exact_resizer_new(hbi_context *context, int threads, hbc_error *error) {
    hbc_workspace *workspace = hbc_workspace_new(threads, error);
    hbi_exact_resizer *resizer = workspace ? malloc(sizeof *resizer) : NULL;
    if (!resizer) {
        hbc_workspace_free(workspace);
        hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
        return NULL;
    }
    *resizer = (hbi_exact_resizer){.context = context, .workspace = workspace};
    return resizer;
}

void hbi_exact_resizer_free(hbi_exact_resizer *resizer) {
    if (!resizer)
        return;
    for (size_t i = 0; i < HBC_COUNT(resizer->between); i++) {
        free(resizer->between[i].host.data);
        if (resizer->between[i].device.data)
            hbc_device_free(resizer->device, HBC_MEMORY_DEVICE, resizer->between[i].device.data);
    }
    hbc_device_close(resizer->device);
    band_release(&resizer->x);
    band_release(&resizer->y);
    hbc_workspace_free(resizer->workspace);
    free(resizer);
}

void hbi_exact_resizer_set_budget(hbi_exact_resizer *resizer, hbc_budget *budget) {
    resizer->budget = resizer->x.budget = resizer->y.budget = budget;
    hbc_workspace_set_budget(resizer->workspace, budget);
}

static bool reserve_on_device(hbi_exact_resizer *resizer, Reserve *memory, size_t bytes,
                              hbc_error *error) {
    if (bytes <= memory->capacity)
        return true;
    if (!resizer->device)
        resizer->device = hbc_device_open(error);
    if (!resizer->device)
        return false;
    if (memory->data)
        hbc_device_free(resizer->device, HBC_MEMORY_DEVICE, memory->data);
    memory->data = hbc_device_allocate(resizer->device, HBC_MEMORY_DEVICE, bytes, error);
    memory->capacity = memory->data ? bytes : 0;
    return memory->data != NULL;
}

/* Room for what a pass makes of `in`. */
static bool make_room(hbi_exact_resizer *resizer, Between *between, Pass pass, const hbi_image *in,
                      hbi_image *out, hbc_error *error) {
    enum { CACHE_LINE = 64 };
    *out = *in;
    if (!strcmp(pass.variant.pipeline, "exact_across"))
        out->width = (int)resizer->x.outputs;
    if (!strcmp(pass.variant.pipeline, "exact_down"))
        out->height = (int)resizer->y.outputs;
    out->stride =
        ((ptrdiff_t)out->width * out->channels + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    size_t bytes = out->stride * out->height;
    Reserve *memory = in->on_device ? &between->device : &between->host;
    bool has_room = in->on_device ? reserve_on_device(resizer, memory, bytes, error)
                                  : (hbi_charge(resizer->budget, (int64_t)bytes) &&
                                     reserve(memory, bytes, 1)) ||
                                        hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    out->pixels = memory->data;
    return has_room;
}

static hbc_array array_for(Pass pass, const hbi_image *image) {
    return pass.band ? rows_array(image, 0, image->height) : picture_array(image, 0, image->height);
}

static bool run_pass(hbi_exact_resizer *resizer, Pass pass, const hbi_image *in,
                     const hbi_image *out, hbc_error *error) {
    const hbc_kernel *kernel = context_kernel(resizer->context, pass.variant, error);
    hbc_array inputs[4] = {array_for(pass, in)}, output = array_for(pass, out);
    if (pass.band)
        band_arrays(pass.band, (hbc_span){0, pass.band->outputs}, inputs + 1);
    return kernel && hbc_kernel_run(kernel, inputs, &output, resizer->workspace, error);
}

static bool run_passes(hbi_exact_resizer *resizer, const Passes *passes, hbi_image from,
                       const hbi_image *out, hbc_error *error) {
    for (int i = 0; i + 1 < passes->count; i++) {
        hbi_image to;
        if (!make_room(resizer, &resizer->between[i % 2], passes->items[i], &from, &to, error) ||
            !run_pass(resizer, passes->items[i], &from, &to, error))
            return false;
        from = to;
    }
    return run_pass(resizer, passes->items[passes->count - 1], &from, out, error);
}

static bool changes(hbi_axis axis) {
    return axis.out_size != axis.in_size || axis.start != 0 || axis.end != axis.in_size;
}

/* With nothing to change, the vertical pass is the copy. */
static bool goes_down(const hbi_resize_plan *size) {
    return changes(size->y) || !changes(size->x);
}

static bool goes_down_first(const hbi_exact_plan *plan) {
    int release = plan->pillow_release ? plan->pillow_release : HBI_USUAL_PILLOW;
    hbi_axis x = plan->size.x, y = plan->size.y;
    if (release < 1202 || y.out_size >= y.in_size)
        return false;
    return release < 1300 ? y.in_size > 100 * (int64_t)x.in_size
                          : y.in_size - y.out_size > 2 * (x.in_size - x.out_size);
}

static Passes passes_of(const hbi_exact_resizer *resizer, const hbi_exact_plan *plan) {
    const hbi_resize_plan *size = &plan->size;
    bool weights = plan->has_alpha && size->filter != HBI_FILTER_NEAREST &&
                   (changes(size->x) || changes(size->y));
    bool is_down_first = goes_down_first(plan);
    Pass down = {{"exact_down"}, &resizer->y};
    Passes passes = {0};
    if (weights)
        passes.items[passes.count++] = (Pass){{"exact_alpha", {{"channels", size->channels}}}};
    if (is_down_first)
        passes.items[passes.count++] = down;
    if (changes(size->x))
        passes.items[passes.count++] =
            (Pass){{"exact_across", {{"channels", size->channels}}}, &resizer->x};
    if (!is_down_first && goes_down(size))
        passes.items[passes.count++] = down;
    if (weights)
        passes.items[passes.count++] =
            (Pass){{"exact_alpha", {{"channels", size->channels}, {"divides", 1}}}};
    return passes;
}

/* `span` goes in as the outputs that are wanted, and comes out as the inputs that they need. */
static bool build_band(hbi_exact_resizer *resizer, const hbi_resize_plan *size, bool is_across,
                       hbc_span *span, hbc_error *error) {
    Variant variant = is_across ? (Variant){"exact_across", {{"channels", size->channels}}}
                                : (Variant){"exact_down"};
    const hbc_kernel *kernel = context_kernel(resizer->context, variant, error);
    return kernel &&
           band_build_exactly(
               is_across ? &resizer->x : &resizer->y, size->filter, is_across ? size->x : size->y,
               *span, blocking_of(hbc_kernel_pipeline(kernel), is_across ? "x_block" : "y_block"),
               span, error);
}

static bool lies_within(int first, int count, hbi_axis axis) {
    return first >= 0 && count >= 1 && count <= axis.out_size - first;
}

static bool check_arguments(const hbi_exact_plan *plan, const hbi_image *in, const hbi_image *out,
                            hbc_error *error) {
    const hbi_resize_plan *size = &plan->size;
    if (!check_plan(size, error) ||
        !check_image(in, size->x.in_size, size->channels, "input", error) ||
        !check_image(out, out->width, size->channels, "output", error))
        return false;
    if (in->height != size->y.in_size)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "the input is %d tall, where %d is expected",
                        in->height, size->y.in_size);
    if (plan->has_alpha && size->channels % 2)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "alpha needs 2 or 4 channels");
    return (lies_within(plan->left, out->width, size->x) &&
            lies_within(plan->top, out->height, size->y)) ||
           hbc_fail(error, HBC_ERROR_ARGUMENT, "%d x %d at %d, %d does not lie within %d x %d",
                    out->width, out->height, plan->left, plan->top, size->x.out_size,
                    size->y.out_size);
}

bool hbi_exact_resize_part(hbi_exact_resizer *resizer, const hbi_exact_plan *plan,
                           const hbi_image *in, const hbi_image *out, hbc_error *error) {
    const hbi_resize_plan *size = &plan->size;
    hbc_span columns = {plan->left, out->width}, rows = {plan->top, out->height};
    if (!check_arguments(plan, in, out, error) ||
        (changes(size->x) && !build_band(resizer, size, true, &columns, error)) ||
        (goes_down(size) && !build_band(resizer, size, false, &rows, error)))
        return false;
    hbi_image needed = *in;
    needed.pixels += rows.first * in->stride + columns.first * in->channels;
    needed.width = (int)columns.count;
    needed.height = (int)rows.count;
    Passes passes = passes_of(resizer, plan);
    return run_passes(resizer, &passes, needed, out, error);
}

bool hbi_exact_resize(hbi_exact_resizer *resizer, const hbi_image *in, const hbi_image *out,
                      hbi_filter filter, int pillow_release, hbc_error *error) {
    hbi_exact_plan plan = {whole_plan(in, out, filter), .has_alpha = in->channels % 2 == 0,
                           .pillow_release = pillow_release};
    return hbi_exact_resize_part(resizer, &plan, in, out, error);
}
