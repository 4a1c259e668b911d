#include "descriptors.h"

#include "hbimage_pipelines.h"
#include "pipeline_texts.h"
#include "reconstruct/reconstruct.h"

#include <assert.h>
#include <string.h>

#define ANY_FORMAT "channels=1,2,3,4 bits=8,16"

/* Together the variants to precompile hold every kernel that the library can ask for. */
static const Descriptor descriptors[] = {
    {{"resize", resize_text}, {{"channels"}}, {{FOR_EVERY_SCHEDULE, "channels=1,2,3,4"}}},
    {{"matmul", matmul_text}, .precompiled = {{FOR_EVERY_SCHEDULE, ""}}},
    {{"biquad", biquad_text}, {{"doubles"}}, {{FOR_EVERY_SCHEDULE, "doubles=0,1"}}},
    {{"gaussian", gaussian_text},
     {{"channels"}, {"bits", 8}, {"factor", 1}},
     {{FOR_VECTOR_UNITS, "channels=3 factor=1,4"}, {FOR_PORTABLE, ANY_FORMAT " factor=1,4"}}},
    {{"denoise", denoise_text},
     {{"channels"}, {"bits", 8}, {"fast"}},
     {{FOR_VECTOR_UNITS, "channels=3 fast=0,1"}, {FOR_PORTABLE, ANY_FORMAT " fast=0,1"}}},
    {{"fine_across", fine_across_text},
     {{"channels"}, {"bits", 8}, {"linear"}},
     {{FOR_VECTOR_UNITS, "channels=2,4"},
      {FOR_VECTOR_UNITS, "channels=1,2,3,4 bits=16"},
      {FOR_PORTABLE, ANY_FORMAT " linear=0,1"}}},
    {{"fine_down", fine_down_text},
     {{"channels"}, {"bits", 8}, {"linear"}},
     {{FOR_VECTOR_UNITS, "channels=2,4"},
      {FOR_VECTOR_UNITS, "channels=1,2,3,4 bits=16"},
      {FOR_PORTABLE, ANY_FORMAT " linear=0,1"}}},
    {{"exact_across", exact_across_text}, {{"channels"}}, {{FOR_VECTOR_UNITS, "channels=1,2,3,4"}}},
    {{"exact_down", exact_down_text}, .precompiled = {{FOR_VECTOR_UNITS, ""}}},
    {{"exact_alpha", exact_alpha_text},
     {{"channels"}, {"divides"}},
     {{FOR_VECTOR_UNITS, "channels=2,4 divides=0,1"}}},
    {{"normalise", normalise_text}, {{"flips"}}, {{FOR_VECTOR_UNITS, "flips=0,1"}}},
    /* These are the general code. Only floats may have 2 or 4 channels that are filtered alike. */
    {{"convolve", convolve_text},
     {{"channels"}, {"bits", 8}, {"has_alpha"}, {"floats"}, {"down", 1}, {"up", 1}},
     {{FOR_VECTOR_UNITS, "channels=1,3 down=1,2"},
      {FOR_VECTOR_UNITS, "channels=1,3 up=2"},
      {FOR_VECTOR_UNITS, "channels=2,4 has_alpha=1 down=1,2"},
      {FOR_VECTOR_UNITS, "channels=2,4 has_alpha=1 up=2"},
      {FOR_PORTABLE, "channels=1,3 bits=16 down=1,2"},
      {FOR_PORTABLE, "channels=1,3 bits=16 up=2"},
      {FOR_PORTABLE, "channels=2,4 has_alpha=1 bits=16 down=1,2"},
      {FOR_PORTABLE, "channels=2,4 has_alpha=1 bits=16 up=2"},
      {FOR_PORTABLE, "channels=1,2,3,4 floats=1 down=1,2"},
      {FOR_PORTABLE, "channels=1,2,3,4 floats=1 up=2"},
      {FOR_PORTABLE, "channels=2,4 has_alpha=1 floats=1 down=1,2"},
      {FOR_PORTABLE, "channels=2,4 has_alpha=1 floats=1 up=2"}}},
    {{"fold_across", fold_across_text},
     .precompiled = {{FOR_EVERY_SCHEDULE, ""}},
     .falls_back_on_auto = true},
    {{"fold_down", fold_down_text},
     .precompiled = {{FOR_EVERY_SCHEDULE, ""}},
     .falls_back_on_auto = true},
    {{"fold_colour", fold_colour_text},
     {{"channels"}},
     {{FOR_EVERY_SCHEDULE, "channels=1,3,4"}},
     .falls_back_on_auto = true},
    {{"conv_layer", conv_layer_text}, {{"channels"}}},
    {{"attention", attention_text}},
    {{"alpha_resize", alpha_resize_text}, {{"channels"}}, {{FOR_VECTOR_UNITS, "channels=2,4"}}},
    {{"jpeg_idct", jpeg_idct_text, .bindings = &jpeg_cosines, .binding_count = 1},
     .precompiled = {{FOR_VECTOR_UNITS, ""}},
     .falls_back_on_auto = true},
    {{"jpeg_colour", jpeg_colour_text},
     {{"across", 2}, {"down", 2}},
     {{FOR_VECTOR_UNITS, "across=1,2 down=1"}, {FOR_VECTOR_UNITS, ""}},
     .falls_back_on_auto = true},
    {{"denoise_coarse", denoise_coarse_text},
     {{"channels"}, {"bits", 8}},
     {{FOR_VECTOR_UNITS, "channels=3"}, {FOR_PORTABLE, ANY_FORMAT}},
     .falls_back_on_auto = true},
    {{"noise_patches", noise_patches_text},
     .precompiled = {{FOR_VECTOR_UNITS, ""}},
     .falls_back_on_auto = true},
};

const Descriptor *descriptor_at(size_t index) {
    return index < HBC_COUNT(descriptors) ? &descriptors[index] : NULL;
}

const hbc_source *hbi_builtin_pipeline(size_t index) {
    return descriptor_at(index) ? &descriptors[index].source : NULL;
}

const Descriptor *descriptor_named(const char *name) {
    const Descriptor *descriptor = descriptors;
    while (strcmp(descriptor->source.name, name) != 0) {
        descriptor++;
        assert(descriptor < descriptors + HBC_COUNT(descriptors));
    }
    return descriptor;
}

static const hbc_setting *find_constant(const hbc_setting *constants, const char *name) {
    for (int i = 0; i < MOST_CONSTANTS && constants[i].name; i++)
        if (!strcmp(constants[i].name, name))
            return &constants[i];
    return NULL;
}

hbc_request request_for_variant(const hbc_loaded_plugin *plugin, Variant variant,
                                Constants *constants) {
    const Descriptor *descriptor = descriptor_named(variant.pipeline);
    hbc_request request = {.source = descriptor->source, .plugin = plugin};
    request.source.constants = constants->items;
    for (int i = 0; i < MOST_CONSTANTS; i++) {
        assert(!variant.constants[i].name ||
               find_constant(descriptor->constants, variant.constants[i].name));
        hbc_setting usual = descriptor->constants[i];
        const hbc_setting *given = usual.name ? find_constant(variant.constants, usual.name) : NULL;
        if (given && given->value != usual.value)
            constants->items[request.source.constant_count++] =
                (hbc_setting){usual.name, given->value};
    }
    return request;
}
