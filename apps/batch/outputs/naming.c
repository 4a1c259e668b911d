#include "outputs.h"

#include <stdlib.h>
#include <string.h>

static char *name_from_pattern(const char *pattern, const char *base, hbi_format format) {
    char *name = NULL;
    size_t size = 0;
    FILE *text = allocated(open_memstream(&name, &size));
    const char *rest = pattern;
    for (const char *at = NULL; (at = strstr(rest, PLACEHOLDER)); rest = at + strlen(PLACEHOLDER))
        fprintf(text, "%.*s%.*s", (int)(at - rest), rest, (int)length_without_extension(base),
                base);
    fputs(rest, text);
    if (hbi_format_of_path(pattern) == HBI_FORMAT_UNKNOWN)
        fprintf(text, ".%s", hbi_format_extension(format));
    return allocated(fclose(text) == 0 ? name : NULL);
}

hbi_format output_format(const destination *outputs, const item *input) {
    return outputs->format != HBI_FORMAT_UNKNOWN ? outputs->format
                                                 : outputs->usual_format(input->format);
}

char *output_name(const destination *outputs, const item *input) {
    const char *mirrored = mirrored_part(input);
    hbi_format format = output_format(outputs, input);
    if (outputs->shared)
        return outputs->shared->file_name(outputs->shared->user, input);
    if (takes_one_input(outputs))
        return allocated(strdup(outputs->name));
    if (outputs->kind == TO_PATTERN)
        return name_from_pattern(outputs->name, basename(mirrored), format);
    if (outputs->format == HBI_FORMAT_UNKNOWN && hbi_format_of_path(mirrored) == format)
        return allocated(strdup(mirrored));
    return formatted("%.*s.%s", (int)length_without_extension(mirrored), mirrored,
                     hbi_format_extension(format));
}

uint64_t digest_of_output_name(const destination *outputs, const item *input) {
    char *name = output_name(outputs, input);
    uint64_t digest = digest_text(EMPTY_DIGEST, name);
    free(name);
    const shared_files *shared = outputs->shared;
    return shared ? digest_number(digest, shared->number(shared->user, input)) : digest;
}

char *output_path(const destination *outputs, const item *input, size_t variant) {
    char *folder = variant_folder(outputs, variant), *name = output_name(outputs, input);
    char *path = formatted("%s%s", folder, name);
    free(name);
    free(folder);
    return path;
}
