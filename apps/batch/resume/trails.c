/* An origin holds only tags of the names on its input's path. So the way back to the input is to
 * list each folder in turn, and to look for the name that has the tag. */
#include "resume.h"

#include <dirent.h>
#include <errno.h>
#include <search.h>
#include <stdlib.h>

typedef struct {
    char *folder;
    string_list entries; /* sorted; each is a name's tag and then the name */
    bool is_whole;
} listing;

static int compare_listings(const void *first, const void *second) {
    return strcmp(((const listing *)first)->folder, ((const listing *)second)->folder);
}

static void read_listing(listing *read) {
    DIR *stream = opendir(*read->folder ? read->folder : ".");
    if (!stream) {
        read->is_whole = errno == ENOENT || errno == ENOTDIR;
        return;
    }
    for (const struct dirent *entry = NULL; (errno = 0, entry = readdir(stream));) {
        char tag[TAG_LENGTH + 1] = "";
        tag_name(entry->d_name, tag);
        list_add(&read->entries, "%s%s", tag, entry->d_name);
    }
    read->is_whole = errno == 0;
    closedir(stream);
    list_sort(&read->entries);
}

static const listing *listing_of(void **listings, char *folder) {
    listing **found = tfind(&(listing){folder}, listings, compare_listings);
    if (found)
        return *found;
    listing *added = allocated(calloc(1, sizeof *added));
    added->folder = formatted("%s", folder);
    read_listing(added);
    allocated(tsearch(added, listings, compare_listings));
    return added;
}

static void free_listing(void *held) {
    listing *own = held;
    list_free(&own->entries);
    free(own->folder);
    free(own);
}

void free_listings(void *listings) {
    tdestroy(listings, free_listing);
}

/* Returns NULL if there is none. */
static const char *name_with_tag(const string_list *entries, const char *tag) {
    char start[TAG_LENGTH + 1] = "";
    size_t place = list_place_of(entries, memcpy(start, tag, TAG_LENGTH));
    bool is_there = place < entries->count && strncmp(entries->items[place], tag, TAG_LENGTH) == 0;
    return is_there ? entries->items[place] + TAG_LENGTH : NULL;
}

trail follow_origin(void **listings, const char *root_path, input_origin origin) {
    trail found = {0};
    list_add(&found.folders, "%s", root_path);
    for (size_t level = 0;; level++) {
        char *folder = found.folders.items[level];
        const listing *held = listing_of(listings, folder);
        const char *name = name_with_tag(&held->entries, tag_at(origin.names, level));
        found.is_missing = !name && held->is_whole;
        if (!name)
            return found;
        if (level + 1 == count_tags(origin.names)) {
            found.input = formatted("%s%s", folder, name);
            return found;
        }
        list_add(&found.folders, "%s%s/", folder, name);
    }
}

void release_trail(trail *found) {
    list_free(&found->folders);
    free(found->input);
}
