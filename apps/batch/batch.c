/* A run from start to end. */
#include "runner.h"

#include "printable.h"

#include <signal.h>
#include <stdlib.h>

static bool gather_items(batch_run *run, hbc_error *error) {
    const batch_source *source = run->app->source;
    item_list *list = &run->list;
    for (size_t i = 0; !takes_one_input(&run->outputs) && i < run->outputs.folder_count; i++)
        add_output_folder(&run->folders, variant_folder(&run->outputs, i));
    if (!find_inputs(&(input_search){run->settings, list, &run->folders, &run->console}, error))
        return false;
    for (size_t i = 0; !run->settings->quiet && i < list->marked_folders.count; i++)
        say(&run->console, "%s: passed over, as it holds earlier outputs",
            list->marked_folders.items[i]);
    sniff_items(list, run->settings, source ? &source->archives : NULL, &run->console);
    return check_output_folders(list, error) && check_manifest(run->settings, list, error) &&
           (!source || source->gather(run, error));
}

static const char *why_none_was_found(const item_list *list) {
    for (size_t i = 0; i < list->count; i++)
        if (is_raw_file(&list->items[i]))
            return "; camera raw files cannot be read";
    if (list->excluded_count > 0)
        return " that --exclude lets through";
    return list->hidden_folder_count > 0 ? "; --hidden walks hidden folders too" : "";
}

static bool check_input_count(const batch_run *run, hbc_error *error) {
    size_t count = count_inputs(&run->list);
    if (count == 0)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "no %s were found%s",
                        run->settings->medium == HBI_SIGNALS ? "signals" : "images",
                        why_none_was_found(&run->list));
    return count == 1 || run->outputs.kind == TO_FOLDER || run->outputs.fields.stem ||
           hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "there are %zu inputs, so -o must be a folder or a pattern with %%s", count);
}

static bool choose_sink(batch_run *run, hbc_error *error) {
    run->sink = run->settings->sink ? run->settings->sink : &file_sink;
    if (run->outputs.kind == TO_STANDARD_OUTPUT)
        run->sink = &standard_output_sink;
    if (run->settings->dry_run)
        run->sink = run->sink->dry_run;
    return run->sink ||
           hbc_fail(error, HBC_ERROR_ARGUMENT, "there is no --dry-run for this kind of output");
}

/* It writes nothing. */
static bool plan_run(batch_run *run, hbc_error *error) {
    if (!parse_destination(run->settings, &run->outputs, error) || !gather_items(run, error) ||
        !check_input_count(run, error) || (run->settings->prunes && !check_prunable(run, error)) ||
        !choose_sink(run, error))
        return false;
    warn_of_idle_options(run);
    if (run->sink->plan && !run->sink->plan(run, error))
        return false;
    if (run->app->source)
        run->app->source->choose_items(run);
    return true;
}

static bool open_outputs(batch_run *run, hbc_error *error) {
    return (!run->sink->open || run->sink->open(run, error)) &&
           (!run->app->source || run->app->source->open(run, error)) &&
           (run->settings->dry_run
                ? check_manifest_opens(run->manifest_path, error)
                : open_manifest(&run->report.rows, run->manifest_path, &run->outputs, error));
}

/* Returns the exit status. */
static int close_outputs(batch_run *run, bool has_run) {
    batch_report *report = &run->report;
    bool is_whole = has_run && !run->was_cut_short;
    close_manifest(&report->rows);
    if (run->sink->close)
        run->sink->close(run, is_whole);
    if (is_whole && run->settings->prunes)
        is_whole = prune_outputs(run);
    close_history(&run->history, true);
    if (!has_run)
        return EXIT_USAGE;
    const hbc_error *faults[] = {&report->rows.error, &report->sink_rows.error};
    for (size_t i = 0; i < HBC_COUNT(faults); i++) {
        if (faults[i]->status != HBC_OK) {
            say(&run->console, "%s", faults[i]->message);
            is_whole = false;
        }
    }
    print_summary(report, run->settings);
    return is_whole && report->counts[ITEM_FAILED] == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

static void release_run(batch_run *run) {
    clear_progress(&run->console);
    if (run->sink_state)
        run->sink->release(run);
    if (run->source_state)
        run->app->source->release(run);
    free_items(&run->list);
    free_output_folders(&run->folders);
    release_destination(&run->outputs);
    hbi_context_close(run->context);
}

static int run_batch(const batch_app *app, const batch_settings *settings, hbc_error *error) {
    hbi_context *context = hbi_context_open(settings->schedule, error);
    if (!context)
        return EXIT_USAGE;
    hbi_context_set_notifier(context, print_notice, (void *)app->name);
    batch_run run = {
        .app = app,
        .settings = settings,
        .context = context,
        .manifest_path = settings->manifest,
        .console = open_console(app->name, settings->quiet),
        .history = {app, settings, context, &run.outputs, &run.list, &run.console},
        .report = {&run.list, &run.console, app->source ? app->source->describe_tallies : NULL,
                   .lock = PTHREAD_MUTEX_INITIALIZER},
    };
    /* A limit on file size then fails the write, as a full disk does, and ends nothing. */
    signal(SIGXFSZ, SIG_IGN);
    int status = EXIT_USAGE;
    if (plan_run(&run, error)) {
        bool has_run = open_outputs(&run, error) && process_items(&run, error);
        status = close_outputs(&run, has_run);
    }
    release_run(&run);
    return status;
}

static void print_schedule(const char *name, const char *obstacle, void *user) {
    (void)user;
    printf("%-12s %s\n", name, obstacle ? obstacle : "can run here");
}

/* glibc gives free memory back once there is twice as much as the largest block that was ever
 * freed. A job on a small picture frees more than that in all, so each would fault its pages in
 * anew. Setting the threshold with mallopt would stop it from rising for large pictures. */
static void keep_freed_memory(void) {
    void *volatile block = malloc(2 << 20);
    free(block);
}

int batch_main(const batch_app *app, batch_settings *settings, int argc, char **argv) {
    *settings = (batch_settings){.threads = hbc_cpu_count(),
                                 .image = hbi_default_options(),
                                 .usual_format = hbi_usual_output_format};
    keep_freed_memory();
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
    free(settings->exclusions);
    free(settings->arguments);
    return status;
}
