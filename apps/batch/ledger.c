#include "ledger.h"

static void add_row(ledger *book, const item *input) {
    if (input->is_companion)
        return;
    add_to_manifest(&book->rows, input);
    add_to_manifest(&book->folder_rows, input);
}

static void add_rows_that_are_due(ledger *book) {
    item_list *list = book->list;
    for (; book->reported < list->count && list->items[book->reported].had_turn; book->reported++) {
        add_row(book, &list->items[book->reported]);
        drop_details(&list->items[book->reported]);
    }
}

static size_t count_further_pictures(const item_list *list, const item *input) {
    attachment_range range = attachments_of(&list->attachments, input->path);
    size_t count = 0;
    for (const attachment *each = range.first; each != range.end; each++)
        count += each->is_picture;
    return count;
}

void settle_item(ledger *book, item *settled) {
    pthread_mutex_lock(&book->lock);
    if (settled->state == ITEM_FAILED)
        say(book->screen, "%s: %s", item_name(settled), settled->details->message);
    bool is_done = settled->state == ITEM_DONE;
    book->counts[settled->state]++;
    book->companions += settled->is_companion;
    book->with_captions += is_done && settled->details->has_caption;
    book->with_labels += is_done && settled->details->has_label;
    book->further_pictures += is_done ? count_further_pictures(book->list, settled) : 0;
    book->salvaged += is_done && settled->details->is_salvaged;
    book->done_earlier += is_done && settled->details->was_done_earlier;
    advance(book->screen, is_done && !settled->details->was_done_earlier);
    settled->had_turn = true;
    add_rows_that_are_due(book);
    pthread_mutex_unlock(&book->lock);
}

void freeze_ledger(ledger *book) {
    pthread_mutex_lock(&book->lock);
    for (size_t i = book->reported; i < book->list->count; i++)
        if (book->list->items[i].had_turn)
            add_row(book, &book->list->items[i]);
}

static void print_count(FILE *text, const char *before, size_t count, const char *after) {
    if (count > 0)
        fprintf(text, "%s%zu %s", before, count, after);
}

void print_summary(const ledger *book, const batch_settings *settings) {
    size_t left = book->list->count;
    for (int state = 0; state < ITEM_STATE_COUNT; state++)
        left -= book->counts[state];
    char line[512] = "";
    FILE *text = allocated(fmemopen(line, sizeof line, "w"));
    fprintf(text, "%zu done", book->counts[ITEM_DONE]);
    print_count(text, " (", book->done_earlier, "by an earlier run)");
    print_count(text, " (", book->salvaged, "salvaged)");
    fprintf(text, ", %zu failed", book->counts[ITEM_FAILED]);
    print_count(text, ", ", book->counts[ITEM_PASSED_OVER] - book->companions,
                settings->medium == HBI_SIGNALS ? "passed over (not signals)"
                                                : "passed over (not images)");
    size_t hidden = book->list->hidden_folder_count;
    print_count(text, ", ", hidden,
                hidden == 1 ? "hidden folder passed over (see --hidden)"
                            : "hidden folders passed over (see --hidden)");
    print_count(text, ", ", left, "left");
    if (settings->takes_companions)
        fprintf(text, "; %zu with captions, %zu with labels", book->with_captions,
                book->with_labels);
    print_count(text, "; ", book->further_pictures,
                book->further_pictures == 1 ? "further picture went with its sample"
                                            : "further pictures went with their samples");
    fclose(text);
    say(book->screen, "%s", line);
}
