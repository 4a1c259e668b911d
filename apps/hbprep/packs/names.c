#include "packs.h"

#include <stdlib.h>

static char *part_file_name(const pack_folder *folder, const char *stem, const char *extension) {
    if (folder->settings->part_count == 1)
        return formatted("%s.%s", stem, extension);
    return formatted("%s-%05d-of-%05d.%s", stem, folder->settings->part,
                     folder->settings->part_count, extension);
}

char *pack_name(const pack_folder *folder, size_t sample) {
    const pack_format *format = &folder->format;
    if (format->capacity == 0)
        return part_file_name(folder, format->stem, format->extension);
    return formatted("%05zu.%s", sample / format->capacity, format->extension);
}

size_t sample_number(const pack_folder *folder, const item *input) {
    return folder->numbers[input - folder->run->list.items];
}

/* Takes the name. */
static char *in_folder(const pack_folder *folder, char *name) {
    char *path = formatted("%s%s", folder->run->outputs.folder, name);
    free(name);
    return path;
}

char *pack_path(const pack_folder *folder, size_t sample) {
    return in_folder(folder, pack_name(folder, sample));
}

char *part_file_path(const pack_folder *folder, const char *stem, const char *extension) {
    return in_folder(folder, part_file_name(folder, stem, extension));
}

char *partial_path_of(const char *path) {
    const char *name = basename(path);
    return formatted("%.*s" HBI_OWN_FILE_PREFIX "%s.partial", (int)(name - path), path, name);
}
