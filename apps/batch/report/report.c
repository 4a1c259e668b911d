#include "report.h"

static void add_row(batch_report *report, const item *input) {
    if (input->is_sidecar)
        return;
    add_to_manifest(&report->rows, input);
    add_to_manifest(&report->sink_rows, input);
}

static void add_rows_that_are_due(batch_report *report) {
    item_list *list = report->list;
    for (; report->reported < list->count && list->items[report->reported].is_reported;
         report->reported++) {
        add_row(report, &list->items[report->reported]);
        drop_details(&list->items[report->reported]);
    }
}

void report_item(batch_report *report, item *settled) {
    pthread_mutex_lock(&report->lock);
    if (settled->state == ITEM_FAILED)
        say(report->console, "%s: %s", item_name(settled), settled->details->message);
    bool is_done = settled->state == ITEM_DONE;
    report->counts[settled->state]++;
    report->sidecars += settled->is_sidecar;
    report->filtered += is_filtered_out(settled);
    report->raw_files +=
        settled->state == ITEM_PASSED_OVER && is_raw_file(settled) && !settled->is_sidecar;
    for (int i = 0; is_done && i < TALLY_COUNT; i++)
        report->tallies[i] += settled->details->tallies[i];
    report->salvaged += is_done && settled->details->is_salvaged;
    report->done_earlier += is_done && settled->details->was_done_earlier;
    advance(report->console, is_done && !settled->details->was_done_earlier);
    settled->is_reported = true;
    add_rows_that_are_due(report);
    pthread_mutex_unlock(&report->lock);
}

void freeze_report(batch_report *report) {
    pthread_mutex_lock(&report->lock);
    for (size_t i = report->reported; i < report->list->count; i++)
        if (report->list->items[i].is_reported)
            add_row(report, &report->list->items[i]);
}

static void print_count(FILE *text, const char *before, size_t count, const char *after) {
    if (count > 0)
        fprintf(text, "%s%zu %s", before, count, after);
}

void print_summary(const batch_report *report, const batch_settings *settings) {
    size_t left = report->inputs + report->counts[ITEM_PASSED_OVER];
    for (int state = 0; state < ITEM_STATE_COUNT; state++)
        left -= report->counts[state];
    char line[512] = "";
    FILE *text = allocated(fmemopen(line, sizeof line, "w"));
    fprintf(text, "%s%zu done", settings->dry_run ? "dry run: " : "", report->counts[ITEM_DONE]);
    print_count(text, " (", report->done_earlier, "by an earlier run)");
    print_count(text, " (", report->salvaged, "salvaged)");
    fprintf(text, ", %zu failed", report->counts[ITEM_FAILED]);
    print_count(text, ", ", report->pruned, "pruned");
    print_count(text, ", ", report->filtered, "filtered out");
    print_count(text, ", ", report->list->excluded_count, "excluded");
    print_count(text, ", ", report->raw_files, "passed over (camera raw)");
    print_count(
        text, ", ",
        report->counts[ITEM_PASSED_OVER] - report->sidecars - report->filtered - report->raw_files,
        settings->medium == HBI_SIGNALS ? "passed over (not signals)" : "passed over (not images)");
    size_t hidden = report->list->hidden_folder_count;
    print_count(text, ", ", hidden,
                hidden == 1 ? "hidden folder passed over (see --hidden)"
                            : "hidden folders passed over (see --hidden)");
    print_count(text, ", ", left, "left");
    bool has_news = report->describe_tallies && report->describe_tallies(report->tallies, text);
    fclose(text);
    if (!settings->quiet && (report->list->count != 1 || hidden > 0 || report->filtered > 0 ||
                             report->pruned > 0 || report->list->excluded_count > 0 || has_news))
        say(report->console, "%s", line);
}
