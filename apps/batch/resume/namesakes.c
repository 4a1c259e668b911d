/* IMG_1.HEIC and IMG_1.JPG in one folder are namesakes: both would give IMG_1.jpg. One has that
 * short name, and the other keeps its extension, as in IMG_1.HEIC.jpg.
 *
 * Pages may link to an output, so a name stays with the input that the journal shows to have it,
 * whichever namesakes come or go. Only a name that is free goes by rank. */
#include "resume.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct {
    bool is_read;
    journal_index index;
} lazy_journal;

typedef struct {
    const destination *outputs;
    lazy_journal *journals; /* one for each variant's folder */
} name_register;

static bool have_same_stem(const char *first, const char *second) {
    size_t length = length_without_extension(first);
    return length_without_extension(second) == length && strncmp(first, second, length) == 0;
}

static bool has_extension(const item *input) {
    return input->path[length_without_extension(input->path)] != '\0';
}

/* What the journal says */

typedef enum { HELD_BY_NOBODY, HELD_BY_ITSELF, HELD_BY_NAMESAKE } name_holder;

static void read_journal(const name_register *names, size_t folder) {
    lazy_journal *held = &names->journals[folder];
    if (held->is_read)
        return;
    char *path = path_of_journal(names->outputs, folder);
    held->index = open_index(path);
    held->is_read = true;
    free(path);
}

/* Asking the journal about a name is faster than asking the disk. But one of many short runs, as
 * from xargs, must not read all of a large journal for the sake of a few new names. */
static void read_journal_if_short(const name_register *names, size_t folder, size_t input_count) {
    enum { BYTES_AN_INPUT = 1024 };
    char *path = path_of_journal(names->outputs, folder);
    size_t size = hbi_entry_at(path).st_size;
    free(path);
    if (size <= BYTES_AN_INPUT * input_count * slots_in_a_folder(names->outputs))
        read_journal(names, folder);
}

static bool is_origin_of(const record *made, const char *mirrored) {
    char *names = tags_of_names(mirrored);
    bool is_same = strcmp(names, made->origin.names) == 0;
    free(names);
    return is_same;
}

static name_holder holder_by(const record *made, const item *input) {
    if (made->origin.root == 0)
        return HELD_BY_NOBODY;
    if (is_origin_of(made, mirrored_part(input)))
        return HELD_BY_ITSELF;
    char *namesake = formatted("%.*s%s", (int)length_without_extension(input->path), input->path,
                               strchrnul(made->origin.names, '.'));
    bool holds_it =
        is_origin_of(made, namesake + input->mirrored_from) && access(namesake, F_OK) == 0;
    free(namesake);
    return holds_it ? HELD_BY_NAMESAKE : HELD_BY_NOBODY;
}

static bool has_output(const destination *outputs, const item *input, size_t slot) {
    char *path = output_path(outputs, input, slot);
    bool exists = access(path, F_OK) == 0;
    free(path);
    return exists;
}

static name_holder holder_of_slot(const name_register *names, const item *input, size_t slot) {
    size_t folder = folder_of_slot(names->outputs, slot);
    const lazy_journal *held = &names->journals[folder];
    uint64_t name = digest_of_name_in_slot(names->outputs, input, slot);
    if ((held->is_read && !has_record(&held->index, name)) ||
        !has_output(names->outputs, input, slot))
        return HELD_BY_NOBODY;
    read_journal(names, folder);
    record_search search = search_records(&held->index, name);
    record newest = {0};
    name_holder holder = next_record(&search, &newest) ? holder_by(&newest, input) : HELD_BY_NOBODY;
    release_record(&newest);
    return holder;
}

/* Who has the names that the item's outputs now have. */
static name_holder holder_of(const name_register *names, const item *input) {
    name_holder holder = HELD_BY_NOBODY;
    for (size_t slot = 0; holder == HELD_BY_NOBODY && slot < names->outputs->slot_count; slot++)
        holder = holder_of_slot(names, input, slot);
    return holder;
}

/* A namesake that this run does not see may hold the short name. */
static void follow_journal(const name_register *names, item *input, bool sees_namesakes) {
    if (!has_extension(input))
        return;
    input->keeps_extension = true;
    if (holder_of(names, input) == HELD_BY_ITSELF)
        return;
    input->keeps_extension = false;
    input->keeps_extension = !sees_namesakes && holder_of(names, input) == HELD_BY_NAMESAKE;
}

/* Among the inputs of this run */

typedef struct {
    const name_register *names;
    const item *input;
} claim;

static bool is_rival(const item *candidate, const void *key) {
    const claim *own = key;
    const item *input = own->input;
    return !candidate->keeps_extension && have_same_stem(candidate->path, input->path) &&
           strcmp(candidate->path, input->path) != 0 &&
           have_like_names(own->names->outputs, candidate, input) &&
           !(holder_of(own->names, candidate) == HELD_BY_ITSELF &&
             holder_of(own->names, input) == HELD_BY_ITSELF);
}

/* The higher rank has the short name, and of two equal ones the first input. */
static int rank_of(const name_register *names, const item *input) {
    const destination *outputs = names->outputs;
    hbi_format named = hbi_format_of_path(input->path);
    if (!has_extension(input))
        return 4; /* it has no extension to keep */
    if (holder_of(names, input) == HELD_BY_ITSELF)
        return 3;
    if (named == output_format(outputs, input, 0))
        return 2;
    return named == outputs->usual_format(input->format);
}

static void claim_short_name(const name_register *names, item_table *claimed, item *input) {
    uint64_t stem = digest_bytes(EMPTY_DIGEST, input->path, length_without_extension(input->path));
    while (!input->keeps_extension) {
        item *rival = find_in_table(claimed, stem, is_rival, &(claim){names, input});
        if (!rival) {
            add_to_table(claimed, stem, input);
            return;
        }
        (rank_of(names, input) > rank_of(names, rival) ? rival : input)->keeps_extension = true;
    }
}

void part_namesakes(const destination *outputs, item_list *list, const batch_settings *settings) {
    name_register names = {outputs, allocated(calloc(outputs->folder_count, sizeof(lazy_journal)))};
    for (size_t i = 0; i < outputs->folder_count; i++)
        read_journal_if_short(&names, i, list->count);
    item_table claimed = new_item_table(list, 1);
    for (item *input = list->items; input < list->items + list->count; input++) {
        if (input->state != ITEM_WAITING || is_standard_input(input))
            continue;
        follow_journal(&names, input, input->met_in_folder && settings->exclusion_count == 0);
        claim_short_name(&names, &claimed, input);
    }
    free_item_table(&claimed);
    for (size_t i = 0; i < outputs->folder_count; i++)
        close_index(&names.journals[i].index);
    free(names.journals);
}
