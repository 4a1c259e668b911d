/* Finds and loads schedules. Built-in ones go the same way as any other. */
#include "runtime/plugin.h"
#include "device/driver.h"
#include "runtime/blas.h"
#include "runtime/cpu.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const best_first[] = {"avx512", "avx2", "portable"};

/* Found at load time, because the path may be relative to a directory that the program leaves. */
static char library_path[PATH_MAX];

__attribute__((constructor)) static void locate_library(void) {
    Dl_info info;
    if (!dladdr(best_first, &info) || !realpath(info.dli_fname, library_path))
        library_path[0] = '\0';
}

const char *hbc_version(void) {
    return HB_VERSION;
}

const char *folder_beside_library(Arena *arena, const char *name) {
    const char *slash = strrchr(library_path, '/');
    if (!slash)
        arena_raise(arena, HBC_ERROR_SYSTEM, "libhbcore cannot tell which folder it is in");
    return formatted(arena, "%.*s/hbimage/%s", (int)(slash - library_path), library_path, name);
}

/* An empty item of the path does not mean the working directory, as it would in PATH. */
static Names search_path(Arena *arena) {
    Names folders = {0};
    const char *path = getenv("HB_SCHEDULE_PATH");
    for (size_t length; path && *path; path += length + (path[length] == ':')) {
        length = strcspn(path, ":");
        if (length > 0)
            APPEND(arena, folders, formatted(arena, "%.*s", (int)length, path));
    }
    APPEND(arena, folders, folder_beside_library(arena, "schedules"));
    return folders;
}

static int by_name(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* A name found in several folders appears once. */
static Names schedule_names(Arena *arena) {
    Names folders = search_path(arena), names = {0};
    Table seen = {0};
    for (int i = 0; i < folders.count; i++) {
        DIR *folder = opendir(folders.items[i]);
        for (const struct dirent *file; folder && (file = readdir(folder));) {
            const char *dot = strrchr(file->d_name, '.');
            size_t length = dot ? dot - file->d_name : 0;
            if (length && !strcmp(dot, ".so") &&
                !table_cell(arena, &seen, file->d_name, length)->number++)
                APPEND(arena, names, formatted(arena, "%.*s", (int)length, file->d_name));
        }
        if (folder)
            closedir(folder);
    }
    if (names.count > 0)
        qsort(names.items, names.count, sizeof *names.items, by_name);
    return names;
}

static const char *path_of(Arena *arena, const char *name) {
    if (strchr(name, '/'))
        return name;
    Names folders = search_path(arena);
    for (int i = 0; i < folders.count; i++) {
        const char *path = formatted(arena, "%s/%s.so", folders.items[i], name);
        if (access(path, F_OK) == 0)
            return path;
    }
    Names names = schedule_names(arena);
    Text list = {0};
    for (int i = 0; i < names.count; i++)
        text_add(arena, &list, ", %s", names.items[i]);
    arena_raise(arena, HBC_ERROR_PLUGIN,
                "there is no schedule '%s': choose from auto%s, or give a path such as ./%s%s",
                name, text_string(&list), name, strstr(name, ".so") ? "" : ".so");
}

static void check_plugin(Arena *arena, const hbc_plugin *plugin, const char *path) {
    if (!plugin)
        arena_raise(arena, HBC_ERROR_PLUGIN,
                    "%s is not a schedule: it does not define hbc_plugin_entry", path);
    if (plugin->abi != HBC_PLUGIN_ABI)
        arena_raise(
            arena, HBC_ERROR_PLUGIN,
            "%s was built for plugin ABI %u, and this hbcore has ABI %d: rebuild it against "
            "this version's hbcore_schedule.h",
            path, plugin->abi, HBC_PLUGIN_ABI);
    bool whole = plugin->name && plugin->entries && plugin->entry_count > 0;
    for (size_t i = 0; whole && i < plugin->entry_count; i++)
        whole = plugin->entries[i].apply != NULL;
    if (!whole)
        arena_raise(arena, HBC_ERROR_PLUGIN, "%s lacks a name, its entries, or an entry's function",
                    path);
}

/* A plugin need not link libhbcore, so its calls are resolved in the global scope. A host such as
 * Python loads this library outside that. */
static void make_library_global(void) {
    Dl_info info;
    void *self = dladdr(best_first, &info)
                     ? dlopen(info.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL)
                     : NULL;
    if (self)
        dlclose(self);
}

typedef struct {
    const char *name;
    hbc_loaded_plugin *loaded;
} Opening;

static void open_named(Arena *arena, void *context) {
    Opening *opening = context;
    const char *path = path_of(arena, opening->name);
    if (access(path, R_OK) != 0)
        arena_raise(arena, HBC_ERROR_PLUGIN, "cannot load schedule %s: %s", path, strerror(errno));
    hbc_loaded_plugin *loaded = opening->loaded = calloc(1, sizeof *loaded);
    if (!loaded)
        arena_raise(arena, HBC_ERROR_SYSTEM, "out of memory");
    make_library_global();
    loaded->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!loaded->library)
        arena_raise(arena, HBC_ERROR_PLUGIN, "cannot load schedule %s", dlerror());
    loaded->plugin = dlsym(loaded->library, "hbc_plugin_entry");
    check_plugin(arena, loaded->plugin, path);
}

static hbc_loaded_plugin *open_plugin(const char *name, hbc_error *error) {
    Arena arena = {0};
    Opening opening = {.name = name};
    bool opened = arena_run(&arena, error, open_named, &opening);
    arena_release(&arena);
    if (!opened)
        hbc_plugin_close(opening.loaded);
    return opened ? opening.loaded : NULL;
}

static hbc_loaded_plugin *open_best_in_vectors(hbc_error *error) {
    for (size_t i = 0;; i++) {
        hbc_loaded_plugin *plugin = open_plugin(best_first[i], error);
        if (!plugin || i + 1 == HBC_COUNT(best_first) ||
            hbc_plugin_runs_here(plugin, &(hbc_error){0}))
            return plugin;
        hbc_plugin_close(plugin);
    }
}

hbc_loaded_plugin *hbc_plugin_open(const char *name, hbc_error *error) {
    return name && strcmp(name, "auto") != 0 ? open_plugin(name, error)
                                             : open_best_in_vectors(error);
}

void hbc_plugin_close(hbc_loaded_plugin *plugin) {
    if (!plugin)
        return;
    if (plugin->library)
        dlclose(plugin->library);
    free(plugin);
}

const char *hbc_plugin_name(const hbc_loaded_plugin *plugin) {
    return plugin->plugin->name;
}

static bool has_gpu(const hbc_plugin *plugin, hbc_error *error) {
    hbc_error reason = {0};
    return device_find(&(hbc_device){0}, &reason) ||
           hbc_fail(error, reason.status, "schedule '%s' needs an NVIDIA GPU, but %s", plugin->name,
                    reason.message);
}

static bool entry_runs_here(const hbc_plugin *plugin, const hbc_entry *entry, hbc_error *error) {
    hbc_error typo = {0};
    hbc_features hidden = features_disabled(&typo);
    if (typo.status != HBC_OK)
        return hbc_fail(error, typo.status, "%s", typo.message);
    hbc_features missing =
        features_implied(entry->needs) & ~(hbc_cpu_features() | HBC_GPU_CUDA | HBC_LIBRARY_CBLAS);
    if (!missing)
        return (!(entry->needs & HBC_GPU_CUDA) || has_gpu(plugin, error)) &&
               (!(entry->needs & HBC_LIBRARY_CBLAS) || blas_product(error));
    char names[128];
    features_describe(missing, names, sizeof names);
    return hbc_fail(error, HBC_ERROR_HARDWARE,
                    "schedule '%s' needs %s, which this processor lacks%s", plugin->name, names,
                    hidden ? " or HB_CPU_DISABLE hides" : "");
}

bool hbc_plugin_runs_here(const hbc_loaded_plugin *plugin, hbc_error *error) {
    const hbc_plugin *described = plugin->plugin;
    for (size_t i = 0; i + 1 < described->entry_count; i++)
        if (entry_runs_here(described, &described->entries[i], &(hbc_error){0}))
            return true;
    return entry_runs_here(described, &described->entries[described->entry_count - 1], error);
}

bool hbc_plugin_knows(const hbc_loaded_plugin *plugin, const char *pipeline) {
    const hbc_plugin *described = plugin->plugin;
    for (size_t i = 0; i < described->entry_count; i++)
        if (entry_names(&described->entries[i], pipeline) &&
            entry_runs_here(described, &described->entries[i], &(hbc_error){0}))
            return true;
    return false;
}

const hbc_entry *plugin_entry(Arena *arena, const hbc_loaded_plugin *loaded,
                              const Algorithm *algorithm, bool must_run) {
    const hbc_plugin *plugin = loaded->plugin;
    const hbc_entry *first = NULL, *last = NULL;
    for (const hbc_entry *entry = plugin->entries; entry < plugin->entries + plugin->entry_count;
         entry++) {
        if (!entry_serves(arena, entry, algorithm))
            continue;
        if (entry_runs_here(plugin, entry, &(hbc_error){0}))
            return entry;
        first = first ? first : entry;
        last = entry;
    }
    if (!first)
        arena_raise(arena, HBC_ERROR_PLUGIN, "schedule '%s' has no entry for pipeline '%s'",
                    plugin->name, algorithm->name);
    if (!must_run)
        return first;
    if (!entry_runs_here(plugin, last, arena->error))
        arena_abandon(arena);
    return last;
}

typedef struct {
    hbc_plugin_visitor *visit;
    void *user;
} Listing;

static void list_plugins(Arena *arena, void *context) {
    const Listing *listing = context;
    Names names = schedule_names(arena);
    for (int i = 0; i < names.count; i++) {
        hbc_error obstacle = {0};
        hbc_loaded_plugin *plugin = open_plugin(names.items[i], &obstacle);
        bool runs = plugin && hbc_plugin_runs_here(plugin, &obstacle);
        hbc_plugin_close(plugin);
        listing->visit(names.items[i], runs ? NULL : obstacle.message, listing->user);
    }
}

void hbc_plugin_list(hbc_plugin_visitor *visit, void *user) {
    Arena arena = {0};
    arena_run(&arena, &(hbc_error){0}, list_plugins, &(Listing){visit, user});
    arena_release(&arena);
}
