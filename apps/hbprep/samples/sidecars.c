#include "samples.h"

#include <dirent.h>
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The metadata tables in the folders above the inputs, as d/metadata.csv is above d/train/a.jpg. */

/* Starts from {0}. */
typedef struct {
    metadata_table *items; /* with only their paths, places and prefixes set */
    size_t count;
    void *climbed, *searched; /* sets of the folders that have been looked above, and in */
} table_list;

static void look_in(table_list *found, item_list *list, const char *folder, const char *row_prefix,
                    const char *input_prefix) {
    for (size_t i = 0; i < HBC_COUNT(table_names); i++) {
        char *path = formatted("%s%s", folder, table_names[i]);
        struct stat status;
        bool exists = stat(path, &status) == 0 && S_ISREG(status.st_mode);
        free(path);
        if (!exists)
            continue;
        found->items =
            allocated(reallocarray(found->items, found->count + 1, sizeof *found->items));
        found->items[found->count++] = (metadata_table){
            .path = keep_path(list, folder, table_names[i]),
            .place = TABLE_ABOVE,
            .row_prefix = row_prefix ? keep_path(list, row_prefix, "") : NULL,
            .input_prefix = row_prefix ? keep_path(list, input_prefix, "") : NULL,
        };
    }
}

/* Takes its last step off, unless that does not lead down by a name. */
static bool climb(char *folder) {
    size_t length = strlen(folder);
    if (length == 0)
        return false;
    char *slash = memrchr(folder, '/', length - 1), *step = slash ? slash + 1 : folder;
    if (strcmp(step, "/") == 0 || strcmp(step, "./") == 0 || strcmp(step, "../") == 0)
        return false;
    *step = '\0';
    return true;
}

/* `top` is as far up as the inputs' paths are spelled out. */
static void look_above_top(table_list *found, item_list *list, const char *top) {
    char *real = realpath(*top ? top : ".", NULL);
    if (!real)
        return;
    char *whole = formatted("%s/", real), *folder = formatted("%s", whole);
    while (climb(folder))
        look_in(found, list, folder, whole + strlen(folder), top);
    free(folder);
    free(whole);
    free(real);
}

/* The folder is the first `length` bytes of the path, which are none or end with a slash. The
 * tables' texts last as long as `list`. */
static void find_tables_above(table_list *found, item_list *list, const char *path, size_t length) {
    char *folder = allocated(strndup(path, length));
    while (add_to_set(&found->climbed, folder)) {
        if (!climb(folder))
            look_above_top(found, list, folder);
        else if (add_to_set(&found->searched, folder))
            look_in(found, list, folder, NULL, NULL);
    }
    free(folder);
}

static void free_tables(table_list *found) {
    tdestroy(found->climbed, free);
    tdestroy(found->searched, free);
    free(found->items);
}

#define NO_ITEM UINT32_MAX /* the index of a name that only a listing gave */

typedef struct {
    const prep_settings *settings;
    item_list *list;
    attachment_list *attachments;
    batch_console *console;
    paired_name *names;
    size_t count, capacity;
    bool may_pair; /* some name is other than a plain picture's with one dot */
    void *listed;  /* a tree of the folders of files that were named */
    table_list above;
} finder;

typedef struct {
    int failure; /* an errno */
    char path[]; /* empty, or ending with a slash */
} listed_folder;

static void add_name(finder *all, paired_name added) {
    all->names = with_room(all->names, all->count, &all->capacity, sizeof *all->names);
    all->names[all->count++] = added;
    all->may_pair = all->may_pair || !added.is_picture || added.is_doubtful ||
                    key_length(added.path) < length_without_extension(added.path);
}

static bool may_be_sidecar(const prep_settings *settings, const char *path) {
    const string_list *fields = &settings->sidecar_fields;
    const char *name = basename(path);
    if (is_macos_metadata(name))
        return false;
    for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.'))
        if (is_among_fields(fields, dot + 1))
            return true;
    return fields->count > 0 && is_metadata_table(name);
}

static int compare_folders(const void *first, const void *second) {
    return strcmp(((const listed_folder *)first)->path, ((const listed_folder *)second)->path);
}

static void add_listed_name(finder *all, const char *folder, const char *name) {
    const batch_settings *settings = &all->settings->batch;
    const char *path = keep_path(all->list, folder, name);
    if (!is_excluded(settings, path, false))
        add_name(all,
                 (paired_name){path, NO_ITEM, .is_picture = is_named_like(settings->medium, name)});
}

static void list_folder(finder *all, listed_folder *folder) {
    DIR *stream = opendir(*folder->path ? folder->path : ".");
    const struct dirent *entry = NULL;
    while (stream && (errno = 0, entry = readdir(stream)))
        if (entry->d_type != DT_DIR && may_be_sidecar(all->settings, entry->d_name))
            add_listed_name(all, folder->path, entry->d_name);
    folder->failure = errno;
    if (stream)
        closedir(stream);
}

static void look_beside(finder *all, item *input) {
    size_t length = basename(input->path) - input->path;
    listed_folder *wanted = allocated(calloc(1, sizeof *wanted + length + 1));
    memcpy(wanted->path, input->path, length);
    listed_folder *found = *(void **)allocated(tsearch(wanted, &all->listed, compare_folders));
    if (found == wanted)
        list_folder(all, found);
    else
        free(wanted);
    if (found->failure != 0)
        fail_item(input, "cannot list its folder: %s", strerror(found->failure));
}

static void consider_item(finder *all, uint32_t index) {
    item *input = &all->list->items[index];
    bool is_stream = input->details && input->details->pipe,
         is_device = input->state == ITEM_PASSED_OVER && input->file_hash == 0;
    if (input->is_archive || is_stream || is_device)
        return;
    bool is_picture =
        input->state == ITEM_WAITING ||
        (input->state == ITEM_FAILED && is_named_like(all->settings->batch.medium, input->path));
    if (is_picture || may_be_sidecar(all->settings, input->path))
        add_name(all,
                 (paired_name){input->path, index, .is_picture = is_picture,
                               .is_doubtful = is_doubtful_picture(input->path, input->format)});
    if (input->state != ITEM_WAITING || all->settings->sidecar_fields.count == 0)
        return;
    if (!input->met_in_folder)
        look_beside(all, input);
    const char *below = input->met_in_folder ? mirrored_part(input) : basename(input->path);
    find_tables_above(&all->above, all->list, input->path, below - input->path);
}

static void attach(const pairing *found, void *shared) {
    const finder *all = shared;
    attach_sidecar(all->attachments, found, found->sidecar - all->names);
}

/* A sidecar that cannot be read is passed over too, and fails its picture's job. */
static void pass_over_sidecars(const finder *all) {
    const char *left_behind = NULL;
    for (const paired_name *name = all->names; name < all->names + all->count; name++) {
        if (name->index == NO_ITEM || !(name->is_sidecar || name->is_further))
            continue;
        item *sidecar = &all->list->items[name->index];
        drop_details(sidecar);
        sidecar->state = ITEM_PASSED_OVER;
        sidecar->is_sidecar = name->is_sidecar;
        left_behind = left_behind || name->is_sidecar ? left_behind : name->path;
    }
    if (left_behind)
        say(all->console, "masks that --companions does not name are passed over, such as %s",
            left_behind);
}

/* `index` is that of its item. Returns whether it was used, and had no fault. */
static bool take_table(const finder *all, metadata_table table, uint32_t index) {
    table.stream = fopen(table.path, "rbe");
    table.names = all->names;
    table.name_count = all->count;
    table.console = all->console;
    hbc_error error = {0};
    bool is_used = table.stream ? attach_table(&table, all->attachments, &error)
                                : hbc_fail(&error, HBC_ERROR_SYSTEM, "%s", strerror(errno));
    if (table.stream)
        fclose(table.stream);
    if (error.status == HBC_OK)
        return is_used;
    if (table.place == TABLE_ABOVE && !is_used)
        say(all->console, "%s: passed over: %s", table.path, error.message);
    else
        fail_item(index != NO_ITEM ? &all->list->items[index] : add_item(all->list, table.path),
                  "%s", error.message);
    return false;
}

/* `same` are the `count` names that the table has, since it may be both named and listed. */
static void take_named_table(const finder *all, paired_name *same, size_t count) {
    bool is_walked = same->index != NO_ITEM && all->list->items[same->index].met_in_folder;
    metadata_table table = {same->path, .place = is_walked ? TABLE_AMONG_INPUTS : TABLE_BESIDE};
    bool is_used = take_table(all, table, same->index);
    for (size_t i = 0; i < count; i++)
        same[i].is_sidecar = is_used;
}

static bool is_regular_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static void take_tables(const finder *all) {
    for (size_t i = 0, count = 0; i < all->count; i += count) {
        paired_name *name = &all->names[i];
        count = 1;
        if (name->is_picture || !is_metadata_table(name->path) || !is_regular_file(name->path))
            continue;
        while (i + count < all->count && strcmp(name->path, name[count].path) == 0)
            count++;
        take_named_table(all, name, count);
    }
    for (size_t i = 0; i < all->above.count; i++) {
        const metadata_table *table = &all->above.items[i];
        if ((table->row_prefix || !has_name(all->names, all->count, table->path)) &&
            !is_excluded(&all->settings->batch, basename(table->path), false))
            take_table(all, *table, NO_ITEM);
    }
}

void find_sidecars(dataset *data) {
    const prep_settings *settings = data->settings;
    finder all = {settings, data->list, &data->attachments, data->console};
    for (uint32_t i = 0; i < data->list->count; i++)
        consider_item(&all, i);
    if (all.may_pair || all.above.count > 0) {
        sort_names(all.names, all.count);
        take_tables(&all);
        pair_names(all.names, all.count,
                   &(pairing_rules){&settings->sidecar_fields, settings->has_sidecar_fields,
                                    .visit = attach, .user = &all});
        pass_over_sidecars(&all);
    }
    free_tables(&all.above);
    tdestroy(all.listed, free);
    free(all.names);
}

char *read_sidecar_file(const prep_settings *settings, const char *path, size_t *size,
                        contents *held) {
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode))
        return NULL;
    if (exists && status.st_size > settings->batch.image.max_memory) {
        note_problem(held, "cannot read %s: it is too large to hold (--max-memory)", path);
        return NULL;
    }
    char *bytes = exists ? read_range(path, 0, status.st_size) : NULL;
    if (bytes)
        *size = status.st_size;
    else
        note_problem(held, "cannot read %s: %s", path, strerror(errno));
    return bytes;
}

static void read_sidecar(const prep_settings *settings, const attachment *source, contents *held) {
    const char *path = source->path;
    bool is_only_listed = settings->listing == LIST_FOLDER &&
                          strcasecmp(path + source->field_from, LABEL_FIELD) != 0 &&
                          is_regular_file(path);
    size_t size = 0;
    char *bytes = is_only_listed ? NULL : read_sidecar_file(settings, path, &size, held);
    if (bytes || is_only_listed)
        hold_attachment(held, source, bytes, size);
}

contents read_sidecars(const dataset *data, const item *input) {
    contents held = {0};
    attachment_range range = attachments_of(&data->attachments, input->path);
    for (const attachment *each = range.first; each != range.end; each++)
        if (each->path)
            read_sidecar(data->settings, each, &held);
    hold_rows(&data->attachments, range, &data->settings->sidecar_fields, &held);
    return held;
}
