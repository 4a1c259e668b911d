/* Turns the listing of each archive into items, with their sidecars, rows and classes. */
#include "archives.h"

#include "temporary_file.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>

/* The class folders inside an archive, as they would be once it is unpacked. */

typedef struct {
    size_t root_length;  /* of what the members' names have before their class */
    string_list classes; /* sorted */
} class_tree;

typedef struct {
    string_list folders;
    bool has_pictures; /* directly in it */
} folder_level;

static void note_name(folder_level *level, const char *root, const char *name, bool is_picture) {
    if (strncmp(name, root, strlen(root)) != 0)
        return;
    const char *below = name + strlen(root), *slash = strchr(below, '/');
    level->has_pictures = level->has_pictures || (is_picture && !slash);
    if (slash && slash > below && strncmp(below, "../", 3) != 0)
        add_unless_last(&level->folders, below, slash - below);
}

/* `root` is empty, or ends with a slash. */
static folder_level level_at(const archive_listing *listing, const char *root) {
    folder_level level = {0};
    for (size_t i = 0; i < listing->count; i++)
        note_name(&level, root, name_of_member(listing->members[i].place),
                  listing->members[i].is_picture);
    for (size_t i = 0; i < listing->folders.count; i++)
        note_name(&level, root, listing->folders.items[i], false);
    list_sort(&level.folders);
    return level;
}

/* `tar cf train.tar data/train` puts all in one folder, so the classes are those below that. But
 * one of several archives may hold a single class, with its pictures directly in it. */
static class_tree find_class_tree(const archive_listing *listing, bool is_one_of_several) {
    enum { MOST_OUTER_FOLDERS = 32 }; /* since each costs a look at every name */
    char *root = formatted("%s", "");
    folder_level level = level_at(listing, root);
    for (int depth = 0;
         depth < MOST_OUTER_FOLDERS && level.folders.count == 1 && !level.has_pictures; depth++) {
        char *inner_root = formatted("%s%s/", root, level.folders.items[0]);
        folder_level inner = level_at(listing, inner_root);
        bool is_class = inner.folders.count == 0 || (is_one_of_several && inner.has_pictures);
        list_free(is_class ? &inner.folders : &level.folders);
        free(is_class ? inner_root : root);
        if (is_class)
            break;
        root = inner_root;
        level = inner;
    }
    class_tree tree = {strlen(root), level.folders};
    free(root);
    return tree;
}

typedef struct {
    item archive;
    item_list members;   /* their names are kept by the run's list */
    string_list classes; /* inside it */
    bool has_labels, has_sidecars;
} expansion;

typedef struct {
    dataset *data;
    expansion *expansions;
    size_t count;
    pthread_mutex_t lock; /* of the list */
} indexing;

/* What is known of one archive while its members are sorted into samples. */
typedef struct {
    indexing *all;
    archive_listing listing;
    const string_list *fields; /* as in its input_archive */
    paired_name *names;        /* by scope, and then by path */
    size_t name_count;
} sampling;

/* Pairing */

static void attach(const pairing *found, void *shared) {
    sampling *own = shared;
    const listed_member *sidecar = &own->listing.members[found->sidecar->index];
    listed_member *picture = &own->listing.members[found->picture->index];
    if (sidecar->problem && !picture->problem)
        picture->problem =
            formatted("cannot read %s: %s", name_of_member(sidecar->place), sidecar->problem);
    attach_sidecar(&own->all->data->attachments, found, sidecar->place->entry);
}

static int compare_scopes(const void *first, const void *second, void *members) {
    const listed_member *all = members;
    uint32_t a = all[((const paired_name *)first)->index].scope,
             b = all[((const paired_name *)second)->index].scope;
    return (a > b) - (a < b);
}

/* The copy is mapped, and so need not fit in memory. */
static void take_table(const sampling *own, const listed_table *copied, paired_name *names,
                       size_t count) {
    listed_member *source = &own->listing.members[copied->member];
    size_t length = copied->offset + copied->size;
    FILE *copies = own->listing.copies;
    char *bytes = fflush(copies) == 0
                      ? mmap(NULL, length, PROT_READ, MAP_PRIVATE, fileno(copies), 0)
                      : MAP_FAILED;
    hbc_error error = {0};
    if (bytes == MAP_FAILED) {
        hbi_fail_temporary_file(&error);
    } else {
        metadata_table table = {source->place->path,
                                allocated(fmemopen(bytes + copied->offset, copied->size, "r")),
                                names,
                                count,
                                own->all->data->console,
                                TABLE_AMONG_INPUTS};
        source->is_sidecar = attach_table(&table, &own->all->data->attachments, &error);
        fclose(table.stream);
        munmap(bytes, length);
    }
    if (error.status != HBC_OK) {
        source->is_sidecar = false;
        source->problem = formatted("%s", error.message);
    }
}

static size_t end_of_scope(const sampling *own, size_t first) {
    size_t end = first;
    while (end < own->name_count &&
           compare_scopes(&own->names[first], &own->names[end], own->listing.members) == 0)
        end++;
    return end;
}

static void name_members(sampling *own) {
    listed_member *members = own->listing.members;
    own->names = allocated(calloc(own->listing.count + 1, sizeof *own->names));
    for (uint32_t i = 0; i < own->listing.count; i++) {
        const char *path = members[i].place->path;
        if (tar_suffix_length(path) == 0)
            own->names[own->name_count++] =
                (paired_name){path, i, .is_picture = members[i].is_picture,
                              .is_doubtful = is_doubtful_picture(path, members[i].format)};
    }
    qsort_r(own->names, own->name_count, sizeof *own->names, compare_scopes, members);
    for (size_t first = 0, end = 0; first < own->name_count; first = end) {
        end = end_of_scope(own, first);
        sort_names(own->names + first, end - first);
    }
}

/* Returns whether any table has labels. */
static bool take_tables(const sampling *own) {
    const listed_member *members = own->listing.members;
    size_t before = own->all->data->attachments.labelling_tables;
    for (size_t first = 0, end = 0; first < own->name_count; first = end) {
        end = end_of_scope(own, first);
        for (size_t i = 0; i < own->listing.table_count; i++) {
            const listed_table *table = &own->listing.tables[i];
            if (members[table->member].scope == members[own->names[first].index].scope &&
                table->size > 0 && !members[table->member].problem)
                take_table(own, table, own->names + first, end - first);
        }
    }
    return own->all->data->attachments.labelling_tables > before;
}

static bool has_label_file(const sampling *own) {
    for (size_t i = 0; i < own->name_count; i++) {
        const char *dot = strrchr(own->names[i].path, '.');
        if (dot && strcasecmp(dot + 1, LABEL_FIELD) == 0)
            return is_among_fields(own->fields, LABEL_FIELD);
    }
    return false;
}

static void pair_members(sampling *own, bool has_classes) {
    pairing_rules rules = {
        .fields = own->fields,
        .are_fields_chosen = own->fields && own->all->data->settings->has_sidecar_fields,
        .is_webdataset = !own->fields && !has_classes,
        .visit = attach,
        .user = own,
    };
    for (size_t first = 0, end = 0; first < own->name_count; first = end) {
        end = end_of_scope(own, first);
        pair_names(own->names + first, end - first, &rules);
    }
    for (const paired_name *name = own->names; name < own->names + own->name_count; name++) {
        listed_member *paired = &own->listing.members[name->index];
        paired->is_sidecar |= name->is_sidecar;
        /* A mask that --companions leaves behind is no sample either. */
        paired->is_picture &= !(own->fields && name->is_further);
    }
}

/* Items */

/* An archive is mirrored as a folder would be, less its extensions. */
static const char *mirrored_name(const indexing *all, const item *archive, const char *name) {
    const char *folder = mirrored_part(archive);
    if (!archive->met_in_folder)
        return name;
    size_t length = strlen(folder) - tar_suffix_length(folder);
    /* A name that starts with a dot stays whole, or "...tar" would become a step up. */
    char *start =
        formatted("%.*s/", (int)(*basename(folder) == '.' ? strlen(folder) : length), folder);
    const char *mirrored = keep_path(all->data->list, start, name);
    free(start);
    return mirrored;
}

static void add_member(const indexing *all, expansion *own, const listed_member *listed) {
    member *place = listed->place;
    place->origin.mirrored = mirrored_name(all, &own->archive, name_of_member(place));
    item *added = add_item(&own->members, place->path);
    *added = own->archive;
    added->path = place->path;
    added->format = listed->format;
    added->is_archive = false;
    added->is_member = true;
    hbc_error error = {0};
    if (listed->problem && (listed->is_picture || is_metadata_table(place->path)))
        fail_item(added, "%s", listed->problem);
    else if (!listed->is_picture)
        added->state = ITEM_PASSED_OVER;
    else if (!hbi_check_readable_as(all->data->settings->batch.medium, listed->format, &error))
        fail_item(added, "%s", error.message);
}

static void add_members(const indexing *all, expansion *own, const archive_listing *listing) {
    for (size_t i = 0; i < listing->count; i++)
        if (!listing->members[i].is_sidecar)
            add_member(all, own, &listing->members[i]);
    own->archive.state = ITEM_PASSED_OVER;
    if (listing->damage.status != HBC_OK)
        fail_item(&own->archive, "%s", listing->damage.message);
    if (own->archive.state == ITEM_FAILED || own->members.count == 0)
        *add_item(&own->members, own->archive.path) = own->archive;
}

/* Classes */

/* Whether other processes list the rest of the dataset's archives. */
static bool has_others(const indexing *all) {
    return all->data->settings->listing == LIST_SHARD;
}

static void adopt_classes(expansion *own, class_tree tree) {
    own->classes = tree.classes;
    for (const item *input = own->members.items;
         tree.classes.count > 0 && input < own->members.items + own->members.count; input++) {
        const char *name = input->is_member ? name_of_member(member_of(input)) : "";
        if (strlen(name) > tree.root_length)
            member_of(input)->from_class = name + tree.root_length;
    }
}

/* The numbers of class folders would mix with labels that the archives have. A folder for each
 * archive is only its wrapping, as in shards, unless they hold nothing but pictures, as ImageNet's
 * do. */
static bool are_folders_classes(const indexing *all) {
    bool has_tree = false, has_sidecars = false;
    for (const expansion *own = all->expansions; own < all->expansions + all->count; own++) {
        if (own->has_labels)
            return false;
        has_tree = has_tree || own->classes.count > 1;
        has_sidecars = has_sidecars || own->has_sidecars;
    }
    return has_tree || !has_sidecars;
}

/* The one folder of a lone tar is only its wrapping, so a class takes another beside it. */
static void add_classes(const indexing *all) {
    bool are_classes = are_folders_classes(all);
    string_list found = {0};
    for (expansion *own = all->expansions; own < all->expansions + all->count; own++) {
        for (size_t i = 0; are_classes && i < own->classes.count; i++)
            list_add(&found, "%s", own->classes.items[i]);
        list_free(&own->classes);
    }
    list_sort(&found);
    bool has_several = found.count > 1 || all->data->classes.count > 0 || has_others(all);
    for (size_t i = 0; has_several && i < found.count; i++)
        list_add(&all->data->classes, "%s", found.items[i]);
    list_free(&found);
}

static bool index_archive(void *shared, size_t index, int thread) {
    (void)thread;
    indexing *all = shared;
    expansion *own = &all->expansions[index];
    input_archive *source = &all->data->archives[index];
    source->path = own->archive.path;
    sampling samples = {all, list_archive(all->data, source, &all->lock)};
    samples.fields = source->fields;
    class_tree tree = find_class_tree(&samples.listing, all->count > 1 || has_others(all));
    name_members(&samples);
    pthread_mutex_lock(&all->lock);
    size_t attached = all->data->attachments.count;
    own->has_labels = take_tables(&samples) || has_label_file(&samples);
    if (own->has_labels || lies_in_subfolder(&own->archive))
        list_free(&tree.classes);
    pair_members(&samples, tree.classes.count > 1);
    own->has_sidecars = all->data->attachments.count > attached;
    add_members(all, own, &samples.listing);
    all->data->list->hidden_folder_count += samples.listing.hidden_folders.count;
    all->data->list->excluded_count += samples.listing.excluded_count;
    pthread_mutex_unlock(&all->lock);
    adopt_classes(own, tree);
    free(samples.names);
    free_listing(&samples.listing);
    advance(all->data->console, true);
    return true;
}

static void splice_members(item_list *list, expansion *next) {
    item_list whole = {0};
    for (const item *input = list->items; input < list->items + list->count; input++) {
        const item *first = input->is_archive ? next->members.items : input;
        size_t count = input->is_archive ? next->members.count : 1;
        for (size_t i = 0; i < count; i++)
            *add_item(&whole, first[i].path) = first[i];
        if (input->is_archive)
            free(next++->members.items);
    }
    free(list->items);
    list->items = whole.items;
    list->count = whole.count;
    list->capacity = whole.capacity;
}

/* A zip in a folder is often the download that the folder was unpacked from, and would give each
 * sample twice. */
static void point_out_zips(const dataset *data) {
    size_t count = 0;
    const char *example = NULL;
    for (const item *each = data->list->items; each < data->list->items + data->list->count; each++)
        if (each->state == ITEM_PASSED_OVER && !each->is_sidecar && !each->is_archive &&
            is_named_like_zip(each->path) && !is_macos_metadata(each->path) && count++ == 0)
            example = each->path;
    if (count > 0 && !data->settings->batch.quiet)
        say(data->console, "%s%s: passed over, as a zip is read only if it is named as an input",
            example, count > 1 ? " and other zips" : "");
}

static void warn_if_companions_idle(const dataset *data) {
    bool has_tar = false;
    for (size_t i = 0; i < data->archive_count; i++)
        has_tar = has_tar || !data->archives[i].fields;
    if (has_tar && data->settings->has_sidecar_fields)
        say(data->console, "--companions does not apply to tars, since all their fields stay");
}

static void index_archives(dataset *data) {
    item_list *list = data->list;
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++)
        count += list->items[i].is_archive;
    if (count == 0)
        return;
    data->archives = allocated(calloc(count, sizeof *data->archives));
    data->archive_count = count;
    indexing all = {data, allocated(calloc(count, sizeof(expansion))), count,
                    PTHREAD_MUTEX_INITIALIZER};
    for (size_t i = 0, found = 0; i < list->count; i++)
        if (list->items[i].is_archive)
            all.expansions[found++].archive = list->items[i];
    begin_stage(data->console, STAGE_CHECKING, count);
    run_in_parallel(index_archive, &all, count, data->settings->batch.threads);
    warn_if_companions_idle(data);
    add_classes(&all);
    splice_members(list, all.expansions);
    free(all.expansions);
}

void expand_archives(dataset *data) {
    index_archives(data);
    point_out_zips(data);
}

void free_archives(dataset *data) {
    for (size_t i = 0; i < data->archive_count; i++)
        free(data->archives[i].places);
    free(data->archives);
}
