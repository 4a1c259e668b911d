/* A run from start to end. */
#include "archive_index.h"
#include "arguments.h"
#include "clashes.h"
#include "companions.h"
#include "history.h"
#include "idle_options.h"
#include "inputs.h"
#include "labels.h"
#include "pack_folder.h"
#include "parts.h"
#include "printable.h"
#include "shared_options.h"
#include "survey.h"
#include "work.h"

#include <signal.h>
#include <stdlib.h>

static bool gather_items(run *batch, hbc_error *error) {
    item_list *list = &batch->list;
    batch->folders = locate_output_folders(&batch->outputs);
    if (!find_inputs(batch->settings, &(search){list, &batch->folders, &batch->screen}, error))
        return false;
    for (size_t i = 0; !batch->settings->quiet && i < list->marked_folders.count; i++)
        say(&batch->screen, "%s: passed over, as it holds earlier outputs",
            list->marked_folders.items[i]);
    survey_items(list, batch->settings, &batch->screen);
    if (!check_output_folders(list, error) || !check_manifest(batch->settings, list, error))
        return false;
    find_companions(list, batch->settings, &batch->screen);
    expand_archives(list, batch->settings, &batch->screen);
    settle_classes(list);
    return finish_attachments(&list->attachments, error);
}

static bool check_input_count(const run *batch, hbc_error *error) {
    size_t count = count_samples(&batch->list);
    if (count == 0)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "no %s were found%s",
                        batch->settings->medium == HBI_SIGNALS ? "signals" : "images",
                        batch->list.hidden_folder_count > 0 ? "; --hidden walks hidden folders too"
                                                            : "");
    return count == 1 || !takes_one_input(&batch->outputs) ||
           hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "there are %zu inputs, so -o must be a folder or a pattern with %%s", count);
}

/* Writes nothing. */
static bool plan_run(run *batch, hbc_error *error) {
    if (!parse_destination(batch->settings, &batch->outputs, error) ||
        !gather_items(batch, error) || !check_input_count(batch, error))
        return false;
    warn_of_idle_options(batch->settings, &batch->outputs, &batch->list, &batch->screen);
    if (!batch->outputs.packing)
        fail_clashing_items(&batch->outputs, &batch->list, batch->settings->overwrite);
    else if (!find_old_dataset(&batch->old, batch->settings, &batch->outputs, &batch->list, error))
        return false;
    keep_own_part(batch->settings, &batch->outputs, &batch->list);
    open_cursor(&batch->members, batch->settings, &batch->list);
    return true;
}

static bool open_output_folder(run *batch, hbc_error *error) {
    if (!prepare_destination(&batch->outputs, error) || !open_history(batch, error))
        return false;
    if (batch->outputs.packing && (!open_folder_manifest(batch, error) ||
                                   !vet_old_dataset(&batch->old, batch->settings, &batch->outputs,
                                                    &batch->list, batch->journals, error)))
        return false;
    return mark_output_folders(&batch->folders, error);
}

static bool prepare_to_write(run *batch, hbc_error *error) {
    bool has_work = batch->outputs.packing || count_items(&batch->list, ITEM_WAITING) > 0;
    const char *path = batch->settings->manifest;
    return (!has_work || open_output_folder(batch, error)) &&
           (is_folder_manifest(batch, path) ||
            open_manifest(&batch->book.rows, path, &batch->outputs, error));
}

static int carry_out(run *batch, hbc_error *error) {
    ledger *book = &batch->book;
    bool has_run = prepare_to_write(batch, error) && work_through_items(batch, error);
    bool has_every_row = close_manifest(&book->rows);
    bool has_folder_rows = close_folder_manifest(batch, has_run && !batch->was_cut_short &&
                                                            !batch->has_spared_old_dataset);
    close_history(batch, true);
    if (!has_run)
        return EXIT_USAGE;
    if (batch->has_spared_old_dataset)
        say(&batch->screen, "no sample was made, so %sthe dataset in %s is left as it was",
            batch->settings->part_count > 1 ? "this part of " : "", batch->outputs.folder);
    if (!has_every_row)
        say(&batch->screen, "%s", book->rows.error.message);
    if (!has_folder_rows)
        say(&batch->screen, "%s", book->folder_rows.error.message);
    bool has_more_to_tell =
        batch->list.count != 1 || batch->list.hidden_folder_count > 0 || book->further_pictures > 0;
    if (!batch->settings->quiet && has_more_to_tell)
        print_summary(book, batch->settings);
    bool is_whole = has_every_row && has_folder_rows && !batch->was_cut_short;
    return is_whole && book->counts[ITEM_FAILED] == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_batch(const batch_app *app, const batch_settings *settings, hbc_error *error) {
    run batch = {
        .app = app,
        .settings = settings,
        .context = hbi_context_open(settings->schedule, error),
        .screen = open_console(app->name, settings->quiet),
        .earlier_work = {PTHREAD_MUTEX_INITIALIZER},
        .book = {&batch.list, &batch.screen, .lock = PTHREAD_MUTEX_INITIALIZER},
    };
    if (!batch.context)
        return EXIT_USAGE;
    open_claims(&batch.claims);
    /* A limit on file size then fails the write, as a full disk does, and ends nothing. */
    signal(SIGXFSZ, SIG_IGN);
    int status = plan_run(&batch, error) ? carry_out(&batch, error) : EXIT_USAGE;
    clear_progress(&batch.screen);
    close_cursor(&batch.members);
    close_work_finder(&batch.earlier_work);
    close_claims(&batch.claims);
    free_old_dataset(&batch.old);
    free_items(&batch.list);
    free_output_folders(&batch.folders);
    release_destination(&batch.outputs);
    hbi_context_close(batch.context);
    return status;
}

static void print_schedule(const char *name, const char *obstacle, void *user) {
    (void)user;
    printf("%-12s %s\n", name, obstacle ? obstacle : "can run here");
}

int batch_main(const batch_app *app, batch_settings *settings, int argc, char **argv) {
    *settings = (batch_settings){
        .threads = hbc_cpu_count(), .image = hbi_default_options(), .part_count = 1};
    hbc_error error = {0};
    int status = EXIT_SUCCESS;
    if (!read_options(app, argc, argv, settings, &error))
        status = EXIT_USAGE;
    else if (settings->lists_schedules)
        hbc_plugin_list(print_schedule, NULL);
    else if (settings->output)
        status = run_batch(app, settings, &error);
    if (status == EXIT_USAGE)
        print_error(app->name, &error);
    free(settings->arguments);
    return status;
}
