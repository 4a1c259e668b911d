/* Decides which files make one sample, going by their names alone, and so it serves folders and
 * tars alike. The manual of hbprep states the rules for users.
 *
 *     s0.jpg        the sample's first picture, whose stem is s0
 *     s0.txt        its field txt, as s0.jpg.txt would be too
 *     s0.seg.png    its further picture seg.png, since "seg" names a mask
 *     s0.flip.jpg   its further picture only in a WebDataset, or if that field is asked for
 *     s0.001.jpg    another sample, which s0.001.txt goes with
 *
 * The pictures are sorted by stem, so that each question is a binary search. Then, in turn:
 *
 * 1. Sidecars that only start as a picture does are set aside.
 * 2. A picture with a caption or a label of its own is marked, since that makes it a sample.
 * 3. In a tar, "s1.left.jpg" takes the stem s1 if it has "s1.right.jpg" beside it and no "s1.jpg".
 * 4. An unmarked picture whose name extends the stem of another becomes a further picture.
 * 5. Each further picture, and each file that is no picture, goes to the first picture with the
 *    longest stem that starts its name. */
#include "samples.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

/* "cat.txt" says nothing about each of "cat.0.jpg" to "cat.12499.jpg". */
enum { MOST_SHARERS = 64 };

typedef struct {
    const pairing_rules *rules;
    paired_name *names;
    size_t name_count;
    paired_name **pictures; /* by stem, and then with the fittest to come first in front */
    size_t picture_count;
} pairer;

typedef struct {
    paired_name **first, **end;
} picture_range;

size_t key_length(const char *path) {
    const char *name = basename(path);
    name += *name == '.';
    return name + strcspn(name, ".") - path;
}

bool is_among_fields(const string_list *fields, const char *field) {
    for (size_t i = 0; fields && i < fields->count; i++)
        if (strcasecmp(fields->items[i], field) == 0)
            return true;
    return !fields;
}

/* Where the last extension of the first `length` bytes starts, or 0 if they have none. */
static size_t shorter_stem(const char *path, size_t length) {
    size_t key = key_length(path);
    return length > key ? (size_t)((const char *)memrchr(path, '.', length) - path) : 0;
}

/* Fields are named like "seg", "depth_gt" or "cam2". Numbers, dates, hashes and capitals belong to
 * ordinary names, such as "cat.0.jpg" and "St.Paul.jpg". */
static bool is_word(const char *text, size_t length) {
    size_t letters = strspn(text, "abcdefghijklmnopqrstuvwxyz_-");
    size_t digits = strspn(text + letters, "0123456789");
    return *text >= 'a' && letters > 0 && digits <= 2 && letters + digits == length;
}

/* The stem less its last part if that is a word, or else 0. */
static size_t stem_before_word(const char *path) {
    size_t stem = length_without_extension(path), shorter = shorter_stem(path, stem);
    return shorter > 0 && is_word(path + shorter + 1, stem - shorter - 1) ? shorter : 0;
}

static bool can_be_further(const paired_name *picture) {
    return hbi_check_readable(hbi_format_of_path(picture->path), &(hbc_error){0});
}

/* Looking up */

static int compare_names(const void *first, const void *second) {
    const paired_name *a = first, *b = second;
    int order = strcmp(a->path, b->path);
    return order != 0 ? order : (a->index > b->index) - (a->index < b->index);
}

void sort_names(paired_name *names, size_t count) {
    if (count > 0)
        qsort(names, count, sizeof *names, compare_names);
}

size_t place_of_name(const paired_name *names, size_t count, const char *path) {
    return lower_bound(&(paired_name){path}, names, count, sizeof *names, compare_names);
}

bool has_name(const paired_name *names, size_t count, const char *path) {
    size_t place = place_of_name(names, count, path);
    return place < count && strcmp(names[place].path, path) == 0;
}

static int compare_stem(const paired_name *picture, const char *stem, size_t length) {
    int order = memcmp(picture->path, stem, MIN(picture->stem, length));
    return order != 0 ? order : (picture->stem > length) - (picture->stem < length);
}

/* Beside any other picture, a PNG or a GIF is likely to be the mask. */
static int rank_of(const paired_name *picture) {
    switch (hbi_format_of_path(picture->path)) {
    case HBI_FORMAT_JPEG: return 0;
    case HBI_FORMAT_WEBP: return 1;
    case HBI_FORMAT_HEIC:
    case HBI_FORMAT_AVIF: return 2;
    case HBI_FORMAT_PNG: return 4;
    case HBI_FORMAT_GIF: return 5;
    default: return can_be_further(picture) ? 3 : 6;
    }
}

static int compare_fitness(const paired_name *a, const paired_name *b) {
    int order = rank_of(a) - rank_of(b);
    return order != 0 ? order : compare_names(a, b);
}

static int compare_stems(const void *first, const void *second) {
    const paired_name *a = *(paired_name *const *)first, *b = *(paired_name *const *)second;
    return compare_stem(a, b->path, b->stem);
}

static int compare_pictures(const void *first, const void *second) {
    int order = compare_stems(first, second);
    return order != 0
               ? order
               : compare_fitness(*(paired_name *const *)first, *(paired_name *const *)second);
}

static paired_name **first_from_stem(const pairer *all, const char *stem, size_t length) {
    const paired_name *key = &(paired_name){stem, .stem = (uint16_t)length};
    return all->pictures + lower_bound(&key, all->pictures, all->picture_count,
                                       sizeof(paired_name *), compare_stems);
}

static picture_range with_stem(const pairer *all, const char *stem, size_t length) {
    picture_range range = {first_from_stem(all, stem, length)};
    range.end = range.first;
    while (range.end < all->pictures + all->picture_count &&
           compare_stem(*range.end, stem, length) == 0)
        range.end++;
    return range;
}

/* Those whose stems start with the key of `path` and a dot, unless there are too many. */
static picture_range with_key(const pairer *all, const char *path) {
    size_t length = key_length(path) + 1;
    picture_range range = {first_from_stem(all, path, length)};
    for (range.end = range.first;
         range.end < all->pictures + all->picture_count && (*range.end)->stem >= length &&
         strncmp((*range.end)->path, path, length) == 0 &&
         !strchr((*range.end)->path + length, '/');
         range.end++)
        if (range.end - range.first == MOST_SHARERS)
            return (picture_range){0};
    return range;
}

static bool has_stem(const pairer *all, const char *stem, size_t length) {
    picture_range range = with_stem(all, stem, length);
    return range.first != range.end;
}

static bool has_first_picture(picture_range range) {
    for (paired_name **each = range.first; each != range.end; each++)
        if (!(*each)->is_further)
            return true;
    return false;
}

static bool follows_name_of(const paired_name *name, const paired_name *picture) {
    return !name->is_picture && !picture->is_further &&
           strncmp(picture->path, name->path, name->stem) == 0 && picture->path[name->stem] == '\0';
}

/* Which files count as pictures */

static void sort_pictures(pairer *all) {
    all->pictures = allocated(calloc(all->name_count + 1, sizeof(paired_name *)));
    for (paired_name *name = all->names; name < all->names + all->name_count; name++) {
        name->stem = (uint16_t)length_without_extension(name->path);
        if (name->is_picture)
            all->pictures[all->picture_count++] = name;
    }
    qsort(all->pictures, all->picture_count, sizeof(paired_name *), compare_pictures);
}

bool is_doubtful_picture(const char *path, hbi_format format) {
    return is_converted(format) && !is_named_like(HBI_IMAGES, path);
}

static bool is_field_of_another(const pairer *all, const paired_name *name) {
    for (size_t stem = name->stem; stem > 0; stem = shorter_stem(name->path, stem)) {
        picture_range owners = with_stem(all, name->path, stem);
        if (name->path[stem] && owners.first != owners.end && !(*owners.first)->is_doubtful)
            return is_among_fields(all->rules->fields, name->path + stem + 1);
    }
    return false;
}

static void set_aside_false_pictures(pairer *all) {
    for (size_t i = 0; i < all->picture_count; i++)
        if (all->pictures[i]->is_doubtful)
            all->pictures[i]->is_picture = !is_field_of_another(all, all->pictures[i]);
    size_t kept = 0;
    for (size_t i = 0; i < all->picture_count; i++)
        if (all->pictures[i]->is_picture)
            all->pictures[kept++] = all->pictures[i];
    all->picture_count = kept;
}

/* Further pictures */

/* "john.doe.txt" and "john.doe.jpg.txt" describe "john.doe.jpg", but "john.txt" is for all. */
static void mark_described(const pairer *all, const paired_name *name) {
    static const char *const fields[] = {"txt", "caption", "cls", NULL};
    size_t shorter = shorter_stem(name->path, name->stem);
    if (name->is_picture || shorter == 0 || !holds_any(name->path + name->stem, fields))
        return;
    picture_range same = with_stem(all, name->path, name->stem);
    for (paired_name **each = same.first; each != same.end; each++)
        (*each)->is_described |= each == same.first || !all->rules->is_webdataset;
    picture_range named = with_stem(all, name->path, shorter);
    for (paired_name **each = named.first; each != named.end; each++)
        (*each)->is_described |= follows_name_of(name, *each);
}

/* Outside a WebDataset, most words mark copies, such as "a.flip.jpg", and those are samples. */
static bool is_word_of_field(const pairer *all, const char *field) {
    static const char *const sides[] = {"left", "right", NULL};
    return all->rules->is_webdataset || names_a_mask(field) ||
           (!all->rules->fields && holds_any(field, sides));
}

static bool is_key_and_word(const pairer *all, const paired_name *picture) {
    size_t key = key_length(picture->path);
    return !picture->is_described && can_be_further(picture) &&
           stem_before_word(picture->path) == key && is_word_of_field(all, picture->path + key + 1);
}

/* "s0.left.jpg" and "s0.right.jpg" have no "s0.jpg", so one of them takes its stem. */
static void shorten_stems(pairer *all) {
    paired_name **leaders = allocated(calloc(all->picture_count + 1, sizeof(paired_name *)));
    size_t count = 0;
    for (size_t i = 0; i < all->picture_count; i++) {
        paired_name *picture = all->pictures[i];
        if (!is_key_and_word(all, picture) ||
            has_stem(all, picture->path, key_length(picture->path)))
            continue;
        picture_range kin = with_key(all, picture->path);
        bool leads = kin.end - kin.first > 1;
        for (paired_name **other = kin.first; leads && other != kin.end; other++)
            leads = is_key_and_word(all, *other) && compare_fitness(picture, *other) <= 0;
        if (leads)
            leaders[count++] = picture;
    }
    for (size_t i = 0; i < count; i++)
        leaders[i]->stem = (uint16_t)key_length(leaders[i]->path);
    if (count > 0)
        qsort(all->pictures, all->picture_count, sizeof(paired_name *), compare_pictures);
    free(leaders);
}

/* Whether the last part of its stem makes it a field of the picture that has the rest. */
static bool extends_a_stem(const pairer *all, const paired_name *picture) {
    size_t shorter = shorter_stem(picture->path, picture->stem);
    if (shorter == 0 || !has_stem(all, picture->path, shorter))
        return false;
    const char *field = picture->path + shorter + 1;
    bool is_chosen = all->rules->are_fields_chosen;
    if (is_chosen && is_among_fields(all->rules->fields, field))
        return true;
    /* A copy would have the format of its original. */
    hbi_format format = hbi_format_of_path(picture->path),
               original = hbi_format_of_path((*first_from_stem(all, picture->path, shorter))->path);
    bool may_be_mask = is_lossless(format) && format != original;
    return stem_before_word(picture->path) > 0 &&
           (is_word_of_field(all, field) || (may_be_mask && !is_chosen));
}

/* "s0.heic" beside "s0.jpg" is another photo or a copy, and as a field it too would be jpg. */
static bool is_second_photo(const paired_name *picture) {
    hbi_format format = hbi_format_of_path(picture->path);
    return is_converted(format) && !is_lossless(format);
}

static bool shares_a_key(const pairer *all, const paired_name *picture) {
    const char *path = picture->path;
    size_t key = key_length(path);
    return (*first_from_stem(all, path, picture->stem) != picture && !is_second_photo(picture)) ||
           (key < picture->stem && isalpha((unsigned char)path[key + 1]) &&
            has_stem(all, path, key));
}

static bool is_further(const pairer *all, const paired_name *picture) {
    return !picture->is_described &&
           (extends_a_stem(all, picture) ||
            (all->rules->is_webdataset && shares_a_key(all, picture))) &&
           can_be_further(picture);
}

/* Sidecars */

static bool is_wanted(const pairer *all, const pairing *found) {
    const paired_name *name = found->sidecar;
    if (is_among_fields(all->rules->fields, found->field))
        return true;
    if (name->is_picture)
        return !all->rules->are_fields_chosen;
    /* "s0.seg.json" goes along with "s0.seg.png". */
    const char *dot = strrchr(found->field, '.');
    return dot && is_among_fields(all->rules->fields, dot + 1) &&
           has_stem(all, name->path, name->stem);
}

static bool is_replaced(const pairer *all, const paired_name *name) {
    return name + 1 < all->names + all->name_count && strcmp(name->path, name[1].path) == 0;
}

static void offer(const pairer *all, paired_name *name, pairing found) {
    name->is_sidecar = true;
    if (!is_replaced(all, name))
        all->rules->visit(&found, all->rules->user);
}

/* "q.jpg.txt" has the field txt, unless a "q.txt" has that already. */
static void offer_by_stem(const pairer *all, paired_name *name, const paired_name *picture,
                          bool is_whole_name) {
    pairing found = {picture, name, name->path + picture->stem + 1};
    if (!is_whole_name) {
        if (is_wanted(all, &found))
            offer(all, name, found);
        return;
    }
    const char *extension = name->path + name->stem + 1;
    char *plain = formatted("%.*s.%s", picture->stem, name->path, extension);
    if (is_among_fields(all->rules->fields, extension))
        offer(all, name,
              has_name(all->names, all->name_count, plain)
                  ? found
                  : (pairing){picture, name, extension, true});
    free(plain);
}

static void offer_to(const pairer *all, paired_name *name, picture_range owners) {
    bool is_whole_name = false;
    for (paired_name **each = owners.first; each != owners.end; each++)
        is_whole_name = is_whole_name || follows_name_of(name, *each);
    for (paired_name **each = owners.first; each != owners.end; each++)
        if (is_whole_name ? follows_name_of(name, *each) : !(*each)->is_further)
            offer_by_stem(all, name, *each, is_whole_name);
}

/* In a tar, "b.cls" is shared by "b.1.png" and "b.2.png". */
static void share_by_key(const pairer *all, paired_name *name) {
    size_t key = key_length(name->path);
    if (name->stem != key && stem_before_word(name->path) != key)
        return;
    picture_range sharers = with_key(all, name->path);
    for (paired_name **each = sharers.first; each != sharers.end; each++)
        if (!(*each)->is_further)
            offer(all, name, (pairing){*each, name, name->path + key + 1});
}

/* The longest stem wins, so "a.1.txt" goes with "a.1.jpg" and not with "a.jpg". */
static void find_owners(const pairer *all, paired_name *name) {
    if (name->stem + 1U >= strlen(name->path))
        return;
    for (size_t stem = name->stem; stem > 0; stem = shorter_stem(name->path, stem)) {
        picture_range owners = with_stem(all, name->path, stem);
        if (has_first_picture(owners)) {
            offer_to(all, name, owners);
            return;
        }
    }
    if (!all->rules->fields)
        share_by_key(all, name);
}

void pair_names(paired_name *names, size_t count, const pairing_rules *rules) {
    if (count == 0)
        return;
    pairer all = {rules, names, count};
    sort_pictures(&all);
    set_aside_false_pictures(&all);
    for (const paired_name *name = names; name < names + count; name++)
        mark_described(&all, name);
    if (!rules->fields)
        shorten_stems(&all);
    for (size_t i = 0; i < all.picture_count; i++)
        all.pictures[i]->is_further = is_further(&all, all.pictures[i]);
    for (paired_name *name = names; name < names + count; name++)
        if (!name->is_picture || name->is_further)
            find_owners(&all, name);
    free(all.pictures);
}
