#include "packs.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define SHARD_NUMBER "[0-9][0-9][0-9][0-9]+([0-9])"
#define PART_SUFFIX "?(-+([0-9])-of-+([0-9]))" /* as part_file_path makes it */

/* Finding */

static bool matches(const char *name, const char *stem, const char *middle, const char *extension) {
    char *pattern = formatted("%s%s.%s", stem, middle, extension);
    bool is_match = fnmatch(pattern, name, FNM_EXTMATCH) == 0;
    free(pattern);
    return is_match;
}

static bool belongs_to(const pack_format *format, const char *name, old_file *file) {
    bool is_pack = format->stem ? matches(name, format->stem, PART_SUFFIX, format->extension)
                                : matches(name, "", SHARD_NUMBER, format->extension);
    file->kind = is_pack ? OLD_PACK : OLD_LABELS;
    file->format = format;
    return is_pack ||
           (format->write_labels && matches(name, LABELS_STEM, PART_SUFFIX, format->extension));
}

/* Returns whether a dataset has a file of that name. */
static bool classify(const pack_folder *folder, const char *name, old_file *file) {
    *file = (old_file){.kind = OLD_MANIFEST};
    if (strcmp(name, CLASSES_NAME) == 0) {
        *file = (old_file){.kind = OLD_CLASSES,
                           .is_stale = dataset_of(folder->run)->classes.count == 0};
        return true;
    }
    if (matches(name, folder->mask_format.stem, PART_SUFFIX, folder->mask_format.extension)) {
        *file = (old_file){.kind = OLD_MASKS, .is_stale = !writes_mask_array(folder->settings)};
        return true;
    }
    if (matches(name, MANIFEST_STEM, PART_SUFFIX, MANIFEST_EXTENSION) ||
        belongs_to(&folder->format, name, file))
        return true;
    file->is_stale = true;
    return belongs_to(&folder->other_format, name, file);
}

static int compare_files(const void *first, const void *second) {
    return strcmp(((const old_file *)first)->path, ((const old_file *)second)->path);
}

static void list_old_files(pack_folder *folder) {
    old_dataset *old = &folder->old;
    const char *path = folder->run->outputs.folder;
    DIR *stream = opendir(path);
    if (!stream)
        return;
    for (const struct dirent *entry = readdir(stream); entry; entry = readdir(stream)) {
        old_file file;
        if (!classify(folder, entry->d_name, &file))
            continue;
        file.path = formatted("%s%s", path, entry->d_name);
        file.status = hbi_entry_at(file.path);
        old->files = allocated(reallocarray(old->files, old->count + 1, sizeof file));
        old->files[old->count++] = file;
    }
    closedir(stream);
    if (old->count > 0)
        qsort(old->files, old->count, sizeof *old->files, compare_files);
}

static bool is_shard(const old_file *file) {
    return file->kind == OLD_PACK && !file->format->stem;
}

static size_t first_sample_in(const old_file *shard) {
    return strtoull(basename(shard->path), NULL, 10) * shard->format->capacity;
}

static bool is_of_another_run(const old_file *file, int part_count, size_t samples) {
    if (file->is_stale || file->kind == OLD_CLASSES)
        return false;
    if (is_shard(file))
        return first_sample_in(file) >= samples;
    const char *dash = strrchr(basename(file->path), '-');
    return (dash ? strtol(dash + 1, NULL, 10) : 1) != part_count;
}

static bool check_one_run(const old_dataset *old, int part_count, size_t samples,
                          hbc_error *error) {
    const char *first = NULL;
    size_t count = 0;
    for (const old_file *file = old->files; file < old->files + old->count; file++)
        if (is_of_another_run(file, part_count, samples) && count++ == 0)
            first = file->path;
    return count == 0 ||
           hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "%s is left from a run with more shards or other parts (%zu such in all), and "
                    "would mix with this one; delete them, or give -o a new folder",
                    first, count);
}

/* Looks for an input among the files that are stale, or among those that are not. Release the path
 * with free(). */
static char *first_input_in(const pack_folder *folder, bool are_stale) {
    const old_dataset *old = &folder->old;
    string_list paths = {0};
    for (const old_file *file = old->files; file < old->files + old->count; file++)
        if (file->is_stale == are_stale)
            list_add(&paths, "%s", file->path);
    const char *input = first_input_among(&paths, folder->run->settings, &folder->run->list);
    char *copy = input ? formatted("%s", input) : NULL;
    list_free(&paths);
    return copy;
}

typedef bool file_test(const old_file *file, const void *context);

static void keep_files(old_dataset *old, file_test *is_kept, const void *context) {
    size_t kept = 0;
    for (size_t i = 0; i < old->count; i++) {
        if (is_kept(&old->files[i], context))
            old->files[kept++] = old->files[i];
        else
            free(old->files[i].path);
    }
    old->count = kept;
}

static bool is_replaced(const old_file *file, const void *context) {
    (void)context;
    return !file->is_stale;
}

bool find_old_dataset(pack_folder *folder, hbc_error *error) {
    old_dataset *old = &folder->old;
    list_old_files(folder);
    char *replaced_input = first_input_in(folder, false),
         *stale_input = first_input_in(folder, true);
    /* Shards that are being read are not stale, and nor are their classes. */
    if (stale_input)
        keep_files(old, is_replaced, NULL);
    bool is_fit = replaced_input
                      ? hbc_fail(error, HBC_ERROR_ARGUMENT,
                                 "the output %s would overwrite an input; give -o a folder of its "
                                 "own",
                                 replaced_input)
                      : check_one_run(old, folder->settings->part_count,
                                      count_inputs(&folder->run->list), error);
    free(stale_input);
    free(replaced_input);
    return is_fit;
}

void free_old_dataset(old_dataset *old) {
    for (size_t i = 0; i < old->count; i++)
        free(old->files[i].path);
    free(old->files);
}

/* Vetting */

typedef struct {
    pack_folder *folder;
    size_t first_sample, end_sample; /* of this part */
    pack_evidence evidence;
} part_check;

static bool concerns_this_part(const old_file *file, const void *context) {
    const part_check *part = context;
    if (file->is_stale || file->kind == OLD_CLASSES)
        return true;
    if (is_shard(file))
        return first_sample_in(file) >= part->first_sample &&
               first_sample_in(file) < part->end_sample;
    const char *dash = strchr(basename(file->path), '-');
    return !dash || strtol(dash + 1, NULL, 10) == part->folder->settings->part;
}

/* A part that ran with another seed has some of this part's samples, and lacks some of its own. Its
 * manifest would show the dataset as whole, so it has to go. */
static void mark_parts_of_other_orders(const part_check *part, journal *log) {
    const old_dataset *old = &part->folder->old;
    for (old_file *file = old->files; file < old->files + old->count; file++) {
        if (file->kind != OLD_MANIFEST || concerns_this_part(file, part))
            continue;
        record_search search = search_records(index_of(log), digest_of_file_name(file->path));
        record made = {0};
        file->is_stale =
            next_record(&search, &made) && made.input != digest_of_order(part->folder->settings);
        release_record(&made);
    }
}

static void warn_of_other_orders(const pack_folder *folder) {
    size_t count = 0;
    for (size_t i = 0; i < folder->old.count; i++)
        count += folder->old.files[i].kind == OLD_MANIFEST && folder->old.files[i].is_stale;
    if (count > 0)
        say(&folder->run->console,
            "%zu of the other parts ran with another --shuffle, and must run again; their "
            "manifests will be removed",
            count);
}

/* The manifest of the part that wrote these labels, or else that of this part. */
static char *manifest_beside(const old_file *file, const pack_folder *folder) {
    if (file->kind != OLD_LABELS)
        return part_file_path(folder, MANIFEST_STEM, MANIFEST_EXTENSION);
    const char *suffix = basename(file->path) + strlen(LABELS_STEM);
    return formatted("%s" MANIFEST_STEM "%.*s." MANIFEST_EXTENSION, folder->run->outputs.folder,
                     (int)strcspn(suffix, "."), suffix);
}

/* Another part may have written the classes a moment ago. */
static bool holds_present_classes(const dataset *data, const char *path) {
    char *text = text_of_classes(data);
    bool holds = *text && file_holds(path, text, strlen(text));
    free(text);
    return holds;
}

static bool is_own_file(const part_check *part, const old_file *file, const char *manifest_path) {
    const pack_evidence *evidence = &part->evidence;
    switch (file->kind) {
    case OLD_PACK: return is_own_pack(evidence, file->format, file->path);
    case OLD_MASKS: return is_recorded_file(evidence, file->path);
    case OLD_LABELS: return are_own_labels(evidence, file->format, file->path, manifest_path);
    case OLD_MANIFEST: return is_own_manifest(evidence, file->path);
    case OLD_CLASSES: break;
    }
    return holds_present_classes(dataset_of(part->folder->run), file->path) ||
           are_own_classes(evidence, file->path, manifest_path);
}

static bool judge_file(void *shared, size_t index, int thread) {
    (void)thread;
    const part_check *part = shared;
    old_file *file = &part->folder->old.files[index];
    bool is_readable = S_ISREG(file->status.st_mode) || S_ISLNK(file->status.st_mode);
    if (!is_readable || (part->folder->run->settings->overwrite && !file->is_stale))
        return true;
    char *manifest_path = manifest_beside(file, part->folder);
    file->is_ours = is_own_file(part, file, manifest_path);
    free(manifest_path);
    return true;
}

/* What is stale but not ours is the user's to keep. */
static bool is_touched(const old_file *file, const void *context) {
    (void)context;
    return !file->is_stale || file->is_ours;
}

/* Only the old manifest vouches for the labels and classes of release 0.1.0, and it is the first
 * file to go. So they get records now. */
static bool record_first_release_files(const old_dataset *old, journal *log, hbc_error *error) {
    bool is_recorded = true;
    for (const old_file *file = old->files; file < old->files + old->count; file++)
        if (is_recorded && file->is_ours && file->kind != OLD_PACK &&
            !has_record(index_of(log), digest_of_file_name(file->path)))
            is_recorded = append_record(
                log, &(record){digest_of_file_name(file->path), .content = checksum_at(file->path)},
                error);
    return is_recorded;
}

bool vet_old_dataset(pack_folder *folder, hbc_error *error) {
    old_dataset *old = &folder->old;
    const batch_settings *settings = folder->run->settings;
    journal *log = folder->run->history.journals;
    size_t first = dataset_of(folder->run)->first_sample;
    part_check part = {folder, first, first + count_inputs(&folder->run->list)};
    mark_parts_of_other_orders(&part, log);
    keep_files(old, concerns_this_part, &part);
    if (old->count == 0)
        return true;
    part.evidence = gather_evidence(index_of(log));
    run_in_parallel(judge_file, &part, old->count, settings->threads);
    keep_files(old, is_touched, NULL);
    bool is_clear = true;
    for (const old_file *file = old->files; is_clear && file < old->files + old->count; file++)
        is_clear = check_replaceable(settings, file->is_stale ? "clearing out" : "the output",
                                     file->path, &file->status, file->is_ours, error);
    if (is_clear)
        warn_of_other_orders(folder);
    if (is_clear && part.evidence.has_first_release_records && !settings->dry_run)
        is_clear = record_first_release_files(old, log, error);
    release_evidence(&part.evidence);
    return is_clear;
}

/* Replacing */

bool has_old_samples(const old_dataset *old) {
    for (const old_file *file = old->files; file < old->files + old->count; file++)
        if (file->kind == OLD_PACK)
            return true;
    return false;
}

struct stat old_entry_at(const old_dataset *old, const char *path) {
    const old_file *found = old->count == 0 ? NULL
                                            : bsearch(&(old_file){(char *)path}, old->files,
                                                      old->count, sizeof *found, compare_files);
    return found ? found->status : (struct stat){0};
}

void remove_old_file(const old_dataset *old, const char *path) {
    struct stat found = old_entry_at(old, path);
    if (found.st_mode != 0 && hbi_is_as_found(path, &found))
        unlink(path);
}

void remove_old_side_arrays(const old_dataset *old) {
    for (const old_file *file = old->files; file < old->files + old->count; file++)
        if (file->kind == OLD_MASKS || file->kind == OLD_LABELS)
            remove_old_file(old, file->path);
}

void remove_stale_files(const old_dataset *old) {
    for (const old_file *file = old->files; file < old->files + old->count; file++)
        if (file->is_stale)
            remove_old_file(old, file->path);
}
