/* A record says where its input lay, so that --prune can tell when that is gone:
 *
 *     "root":"5e0c...","path":"2024/a.jpg","folders":"91ab03fe6c2d7710"
 *
 * The root goes by its real path, so that neither the working folder nor the spelling matters. Each
 * folder also has a tag, made of its inode and its time of birth. That tells a folder whose files
 * were deleted from an empty mount point of the same name. The device's number would tell it too,
 * but that can change at each boot. */
#include "resume.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>

static bool tag_folder(const char *path, char tag[FOLDER_TAG_LENGTH + 1]) {
    struct statx status = {0};
    if (statx(AT_FDCWD, *path ? path : ".", 0, STATX_INO | STATX_BTIME, &status) != 0)
        return false;
    uint64_t digest = digest_number(EMPTY_DIGEST, status.stx_ino);
    if (status.stx_mask & STATX_BTIME)
        digest =
            digest_number(digest_number(digest, status.stx_btime.tv_sec), status.stx_btime.tv_nsec);
    sprintf(tag, "%08" PRIx32, (uint32_t)(digest ^ digest >> 32));
    return true;
}

bool is_folder_of_origin(const char *path, input_origin origin, size_t level) {
    char tag[FOLDER_TAG_LENGTH + 1];
    return strlen(origin.folders) >= (level + 1) * FOLDER_TAG_LENGTH && tag_folder(path, tag) &&
           memcmp(tag, origin.folders + level * FOLDER_TAG_LENGTH, FOLDER_TAG_LENGTH) == 0;
}

/* Tags the root, whose path is the first `length` bytes, and each folder after it. */
static char *tags_on_path(const char *path, size_t length) {
    char *tags = formatted("%s", ""), tag[FOLDER_TAG_LENGTH + 1];
    for (;; length = strchr(path + length, '/') + 1 - path) {
        char *folder = allocated(strndup(path, length));
        bool is_tagged = tag_folder(folder, tag);
        free(folder);
        if (is_tagged)
            tags = appended(tags, "", tag);
        if (!is_tagged || !strchr(path + length, '/'))
            return tags;
    }
}

char *root_path_of(const item *input) {
    return allocated(strndup(input->path, input->mirrored_from));
}

uint64_t digest_of_root(const char *app_name, const char *root_path) {
    char *real = realpath(*root_path ? root_path : ".", NULL);
    uint64_t digest = real ? digest_text(digest_text(EMPTY_DIGEST, app_name), real) : 0;
    free(real);
    return digest;
}

/* Takes the text, and returns whether it differs from the one held before. */
static bool replace_text(char **held, char *text) {
    bool differs = !*held || strcmp(*held, text) != 0;
    free(*held);
    *held = text;
    return differs;
}

input_origin find_origin(origin_cache *cache, const char *app_name, const item *input) {
    const char *path = input->path;
    bool has_new_root = replace_text(&cache->root_path, root_path_of(input)),
         has_new_folder =
             replace_text(&cache->folder_path, allocated(strndup(path, basename(path) - path)));
    if (has_new_root)
        cache->root = digest_of_root(app_name, cache->root_path);
    if (has_new_root || has_new_folder)
        replace_text(&cache->folders, tags_on_path(path, input->mirrored_from));
    return cache->root == 0 ? (input_origin){0}
                            : (input_origin){cache->root, mirrored_part(input), cache->folders};
}

void release_origin_cache(origin_cache *cache) {
    free(cache->root_path);
    free(cache->folder_path);
    free(cache->folders);
}

bool is_same_origin(input_origin first, input_origin second) {
    return first.root == second.root &&
           (first.root == 0 ||
            (strcmp(first.path, second.path) == 0 && strcmp(first.folders, second.folders) == 0));
}
