/* A pattern may put an output's sides in its name. All names must be known before any output is
 * written, so the sides are worked out from each input's header. */
#include "outputs.h"

#include <stdlib.h>

typedef struct {
    const destination *outputs;
    item *items;
    const hbi_options *options;
    batch_console *console;
} measuring;

static bool measure(const measuring *all, size_t index, hbc_error *error) {
    const destination *outputs = all->outputs;
    hbi_input input = input_of_item(&all->items[index]);
    hbi_header header;
    if (!hbi_probe(&input, all->options, &header, error))
        return false;
    hbi_size picture = {header.width, header.height}, sides;
    for (size_t i = 0; i < outputs->variant_count; i++)
        if (!hbi_thumbnail_size(&outputs->boxes[i], picture, &sides, error))
            return false;
    outputs->input_sizes[index] = picture;
    return true;
}

static bool measure_item(void *shared, size_t index, int thread) {
    (void)thread;
    const measuring *all = shared;
    hbc_error error = {0};
    advance(all->console, true);
    if (all->items[index].state == ITEM_WAITING && !measure(all, index, &error))
        fail_item(&all->items[index], "%s", error.message);
    return true;
}

void measure_inputs(destination *outputs, item_list *list, const batch_settings *settings,
                    batch_console *console) {
    outputs->measured = list->items;
    outputs->input_sizes = allocated(calloc(list->count, sizeof *outputs->input_sizes));
    begin_stage(console, STAGE_CHECKING, list->count);
    run_in_parallel(measure_item, &(measuring){outputs, list->items, &settings->image, console},
                    list->count, settings->threads);
}

hbi_size planned_sides(const destination *outputs, const item *input, size_t variant) {
    hbi_size sides = {0};
    if (outputs->measured)
        hbi_thumbnail_size(&outputs->boxes[variant],
                           outputs->input_sizes[input - outputs->measured], &sides,
                           &(hbc_error){0});
    return sides;
}

size_t first_twin_of(const destination *outputs, const item *input, size_t variant) {
    hbi_size own = planned_sides(outputs, input, variant);
    for (size_t i = 0; names_have_sides(outputs) && i < variant; i++) {
        hbi_size other = planned_sides(outputs, input, i);
        if ((!outputs->fields.width || other.width == own.width) &&
            (!outputs->fields.height || other.height == own.height))
            return i;
    }
    return variant;
}

bool is_twin(const destination *outputs, const item *input, size_t slot) {
    size_t variant = variant_of(outputs, slot);
    return first_twin_of(outputs, input, variant) != variant;
}

static bool neither_crops_nor_pads(const hbi_box *box) {
    return box->fit == HBI_FIT_INSIDE || box->fit == HBI_FIT_STRETCH;
}

/* Two boxes with one fit and one scaling come to the same sides only by the same scale. */
bool gives_same_picture(const destination *outputs, const item *input, size_t first_variant,
                        size_t second_variant) {
    if (first_variant == second_variant)
        return true;
    const hbi_box *first = &outputs->boxes[first_variant],
                  *second = &outputs->boxes[second_variant];
    hbi_size one = planned_sides(outputs, input, first_variant),
             other = planned_sides(outputs, input, second_variant);
    return one.width == other.width && one.height == other.height &&
           ((neither_crops_nor_pads(first) && neither_crops_nor_pads(second)) ||
            (first->fit == second->fit && first->scaling == second->scaling));
}
