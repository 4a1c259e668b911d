#include "outputs.h"

#include <stdlib.h>
#include <strings.h>

hbi_format output_format(const destination *outputs, const item *input, size_t slot) {
    hbi_format asked = outputs->formats[slot % outputs->format_count];
    return asked != HBI_FORMAT_UNKNOWN ? asked : outputs->usual_format(input->format);
}

static char *name_with(const destination *outputs, const item *input, hbi_format format,
                       hbi_size sides) {
    const char *mirrored = mirrored_part(input);
    size_t stem_end =
        input->keeps_extension ? strlen(mirrored) : length_without_extension(mirrored);
    if (outputs->kind == TO_PATTERN)
        return fill_pattern(outputs->name, mirrored, stem_end, sides, format);
    if (outputs->formats[0] == HBI_FORMAT_UNKNOWN && !input->keeps_extension &&
        hbi_format_of_path(mirrored) == format)
        return allocated(strdup(mirrored));
    return formatted("%.*s.%s", (int)stem_end, mirrored, hbi_format_extension(format));
}

char *name_in_slot(const destination *outputs, const item *input, size_t slot) {
    if (outputs->shared)
        return outputs->shared->file_name(outputs->shared->user, input);
    if (takes_one_input(outputs))
        return allocated(strdup(outputs->name));
    return name_with(outputs, input, output_format(outputs, input, slot),
                     planned_sides(outputs, input, variant_of(outputs, slot)));
}

uint64_t digest_of_name_in_slot(const destination *outputs, const item *input, size_t slot) {
    char *name = name_in_slot(outputs, input, slot);
    uint64_t digest = digest_text(EMPTY_DIGEST, name);
    free(name);
    const shared_files *shared = outputs->shared;
    return shared ? digest_number(digest, shared->number(shared->user, input)) : digest;
}

char *output_name(const destination *outputs, const item *input) {
    return name_in_slot(outputs, input, 0);
}

uint64_t digest_of_output_name(const destination *outputs, const item *input) {
    return digest_of_name_in_slot(outputs, input, 0);
}

char *output_path(const destination *outputs, const item *input, size_t slot) {
    char *folder = variant_folder(outputs, folder_of_slot(outputs, slot)),
         *name = name_in_slot(outputs, input, slot);
    char *path = formatted("%s%s", folder, name);
    free(name);
    free(folder);
    return path;
}

bool have_like_names(const destination *outputs, const item *first, const item *second) {
    char *one = name_with(outputs, first, output_format(outputs, first, 0), (hbi_size){0}),
         *other = name_with(outputs, second, output_format(outputs, second, 0), (hbi_size){0});
    bool are_alike = strcasecmp(one, other) == 0 && (strcmp(one, mirrored_part(first)) != 0 ||
                                                     strcmp(other, mirrored_part(second)) != 0);
    free(other);
    free(one);
    return are_alike;
}
