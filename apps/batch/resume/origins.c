/* A record says where its input lay, so that --prune can tell when that is gone. For 2024/a.jpg:
 *
 *     "root":"5e0c...","names":"0b7d41e2c35f9a06.jpg","folders":"91ab03fe6c2d7710"
 *
 * The root goes by its real path, so that neither the working folder nor the spelling matters. Each
 * name below it is stored only as a tag, since output folders are published, and a pattern may have
 * left the inputs' folders out of the outputs' names.
 *
 * Each folder also has a tag of its inode and its time of birth. That tells a folder whose files
 * were deleted from a mount point of the same name. The device's number would tell it too, but that
 * can change at each boot. */
#include "resume.h"

#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/sysmacros.h>

static void write_tag(uint64_t digest, char tag[TAG_LENGTH]) {
    digest ^= digest >> 32;
    for (int i = TAG_LENGTH; i-- > 0; digest >>= 4)
        tag[i] = "0123456789abcdef"[digest & 15];
}

/* Names */

void tag_name(const char *name, char tag[TAG_LENGTH]) {
    write_tag(digest_bytes(EMPTY_DIGEST, name, strcspn(name, "/")), tag);
}

char *tags_of_names(const char *path) {
    size_t count = 1;
    for (const char *at = path; *at; at++)
        count += *at == '/';
    /* Only a format's extension is kept, since what follows a dot may be part of a name. */
    const char *extension =
        hbi_format_of_path(path) != HBI_FORMAT_UNKNOWN ? strrchr(path, '.') : "";
    char *tags = allocated(malloc(count * TAG_LENGTH + strlen(extension) + 1));
    for (size_t i = 0; i < count; i++, path = strchrnul(path, '/') + 1)
        tag_name(path, tags + i * TAG_LENGTH);
    strcpy(tags + count * TAG_LENGTH, extension);
    return tags;
}

/* Folders */

static uint64_t digest_volume_id(uint64_t digest, dev_t device) {
    glob_t volumes = {0};
    glob("/dev/disk/by-uuid/*", 0, NULL, &volumes);
    for (size_t i = 0; i < volumes.gl_pathc; i++) {
        struct stat status;
        if (stat(volumes.gl_pathv[i], &status) == 0 && status.st_rdev == device)
            digest = digest_text(digest, volumes.gl_pathv[i]);
    }
    globfree(&volumes);
    return digest;
}

/* The top folder of every FAT card has the same inode and no time of birth, so there the volume's
 * ID stands in for that time. */
static bool tag_folder(const char *path, char tag[TAG_LENGTH]) {
    struct statx status = {0};
    if (statx(AT_FDCWD, *path ? path : ".", 0, STATX_INO | STATX_BTIME, &status) != 0)
        return false;
    uint64_t digest = digest_number(EMPTY_DIGEST, status.stx_ino);
    if ((status.stx_mask & STATX_BTIME) && status.stx_btime.tv_sec != 0)
        digest =
            digest_number(digest_number(digest, status.stx_btime.tv_sec), status.stx_btime.tv_nsec);
    else if (status.stx_dev_major != 0)
        digest = digest_volume_id(digest, makedev(status.stx_dev_major, status.stx_dev_minor));
    write_tag(digest, tag);
    return true;
}

bool is_folder_of_origin(const char *path, input_origin origin, size_t level) {
    char tag[TAG_LENGTH];
    return tag_folder(path, tag) && memcmp(tag, tag_at(origin.folders, level), TAG_LENGTH) == 0;
}

/* Tags the root, whose path is the first `length` bytes, and each folder after it. */
static char *tags_of_folders(const char *path, size_t length) {
    char *tags = formatted("%s", ""), tag[TAG_LENGTH + 1] = "";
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

/* Origins */

char *root_path_of(const item *input) {
    return allocated(strndup(input->path, input->mirrored_from));
}

uint64_t digest_of_root(const char *app_name, const char *root_path) {
    char *real = realpath(*root_path ? root_path : ".", NULL);
    uint64_t digest = real ? digest_text(digest_text(EMPTY_DIGEST, app_name), real) : 0;
    free(real);
    return digest;
}

/* Holds the first `length` bytes of the path, and returns whether it held others before. */
static bool hold_start(char **held, const char *path, size_t length) {
    if (*held && strlen(*held) == length && memcmp(*held, path, length) == 0)
        return false;
    free(*held);
    *held = allocated(strndup(path, length));
    return true;
}

input_origin find_origin(origin_cache *cache, const char *app_name, const item *input) {
    const char *path = input->path;
    bool has_new_root = hold_start(&cache->root_path, path, input->mirrored_from),
         has_new_folder = hold_start(&cache->folder_path, path, basename(path) - path);
    if (has_new_root)
        cache->root = digest_of_root(app_name, cache->root_path);
    if (has_new_root || has_new_folder) {
        free(cache->folders);
        cache->folders = tags_of_folders(path, input->mirrored_from);
    }
    free(cache->names);
    cache->names = tags_of_names(mirrored_part(input));
    return cache->root == 0 ? (input_origin){0}
                            : (input_origin){cache->root, cache->names, cache->folders};
}

void release_origin_cache(origin_cache *cache) {
    free(cache->root_path);
    free(cache->folder_path);
    free(cache->names);
    free(cache->folders);
}

bool is_same_origin(input_origin first, input_origin second) {
    return first.root == second.root &&
           (first.root == 0 ||
            (strcmp(first.names, second.names) == 0 && strcmp(first.folders, second.folders) == 0));
}
