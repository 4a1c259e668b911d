/* IMG_1.HEIC and IMG_1.JPG in one folder are namesakes: both would give IMG_1.jpg. One has that
 * short name, and the other keeps its extension, as in IMG_1.HEIC.jpg.
 *
 * Pages may link to an output, so a name stays with the input that the journal shows to have it,
 * whichever namesakes come or go. Only a name that is free goes by rank. */
#include "resume.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct {
    bool exists, is_read;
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

static const journal_index *index_for(const name_register *names, size_t folder) {
    lazy_journal *held = &names->journals[folder];
    if (!held->is_read) {
        char *path = path_of_journal(names->outputs, folder);
        held->index = open_index(path);
        held->is_read = true;
        free(path);
    }
    return &held->index;
}

static name_holder holder_by(const record *made, const item *input) {
    const char *held = made->origin.path, *own = mirrored_part(input);
    if (!held || !have_same_stem(held, own))
        return HELD_BY_NOBODY;
    if (strcmp(held, own) == 0)
        return HELD_BY_ITSELF;
    char *path = formatted("%.*s%s", (int)input->mirrored_from, input->path, held);
    bool exists = access(path, F_OK) == 0;
    free(path);
    return exists ? HELD_BY_NAMESAKE : HELD_BY_NOBODY;
}

static name_holder holder_of_slot(const name_register *names, const item *input, size_t slot) {
    const destination *outputs = names->outputs;
    size_t folder = folder_of_slot(outputs, slot);
    char *path = names->journals[folder].exists ? output_path(outputs, input, slot) : NULL;
    bool exists = path && access(path, F_OK) == 0;
    free(path);
    if (!exists)
        return HELD_BY_NOBODY;
    record_search search =
        search_records(index_for(names, folder), digest_of_name_in_slot(outputs, input, slot));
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
    for (size_t i = 0; i < outputs->folder_count; i++) {
        char *path = path_of_journal(outputs, i);
        names.journals[i].exists = access(path, R_OK) == 0;
        free(path);
    }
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
