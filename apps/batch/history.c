#include "history.h"

#include "leftovers.h"
#include "naming.h"
#include "pack_file.h"

#include <stdlib.h>
#include <string.h>

static bool works_in_place(const item_list *list) {
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].is_in_place)
            return true;
    return false;
}

/* A name that the user typed needs no record to be replaced, and is better left on its own. */
static bool needs_journal(const run *batch) {
    if (batch->outputs.kind != TO_FILE)
        return batch->outputs.kind != TO_STANDARD_OUTPUT;
    return batch->settings->resume || works_in_place(&batch->list) ||
           has_writable_journal(&batch->outputs, 0);
}

bool open_history(run *batch, hbc_error *error) {
    if (!needs_journal(batch))
        return true;
    size_t count = batch->outputs.variant_count;
    batch->recipes = make_recipes(batch->app, batch->settings, &batch->outputs, batch->context);
    batch->journals = allocated(calloc(count, sizeof *batch->journals));
    bool opened = true, had_history = false;
    for (size_t i = 0; i < count; i++) {
        opened = open_journal(&batch->journals[i], &batch->outputs, i, error) && opened;
        had_history = had_history || batch->journals[i].opening_size > 0;
    }
    if (opened && (had_history || batch->settings->resume))
        remove_leftovers(&batch->outputs, &batch->list);
    if (!opened)
        close_history(batch, false);
    return opened;
}

void close_history(run *batch, bool is_finished) {
    for (size_t i = 0; batch->journals && i < batch->outputs.variant_count; i++) {
        journal *log = &batch->journals[i];
        if (log->failure != 0)
            say(&batch->screen, "cannot write %s: %s; a rerun will need --overwrite", log->path,
                strerror(log->failure));
        if (is_finished)
            compact_journal(log, &batch->outputs, &batch->list);
        close_journal(log);
    }
    free(batch->journals);
    free(batch->recipes);
    batch->journals = NULL;
    batch->recipes = NULL;
}

static uint64_t options_of(const run *batch, const item *input, size_t variant) {
    return options_for(&batch->recipes[variant], batch->settings, &batch->outputs, input);
}

bool is_up_to_date(const run *batch, const item *input, size_t variant, fingerprint *print,
                   const record *made) {
    return made->options == options_of(batch, input, variant) && made->content != 0 &&
           (!made->is_salvaged || batch->settings->image.salvage) && matches_record(print, made);
}

void take_over(item *input, record *made) {
    input->details->message = made->message;
    made->message = NULL;
    input->details->is_salvaged = made->is_salvaged;
    input->details->was_done_earlier = true;
}

record record_for(const run *batch, const item *input, size_t variant) {
    return (record){
        .name = digest_of_output_name(&batch->outputs, input),
        .options = options_of(batch, input, variant),
        .size = input->details->sizes[variant],
        .is_salvaged = input->details->is_salvaged,
        .message = input->details->message,
    };
}

bool recall_packed_item(const run *batch, item *input, fingerprint *print) {
    record_search search =
        search_records(index_of(batch->journals), digest_of_output_name(&batch->outputs, input));
    char *path = output_path(&batch->outputs, input, 0);
    for (record made; !input->details->was_done_earlier && next_record(&search, &made);) {
        if (is_up_to_date(batch, input, 0, print, &made) &&
            recall_sample(path, &made, input->details->sample)) {
            input->details->sizes[0] = made.size;
            take_over(input, &made);
        }
        release_record(&made);
    }
    free(path);
    return input->details->was_done_earlier;
}

bool record_sample(const run *batch, const item *input, hbc_error *error) {
    const packed_sample *sample = input->details->sample;
    record made = record_for(batch, input, 0);
    made.source = sample->source;
    made.input = sample->input;
    made.content = sample->content;
    made.offset = sample->offset;
    return append_record(batch->journals, &made, error);
}
