#include "tune.h"

#include "contest.h"
#include "printable.h"
#include "store.h"
#include "trial.h"

#include <stdlib.h>
#include <string.h>

enum { USUAL_BUDGET = 600 };

static bool is_wanted(const workload *work, char **pipelines) {
    for (char **name = pipelines; *name; name++)
        if (!strcmp(*name, work->pipeline))
            return true;
    return !*pipelines;
}

static int count_wanted(char **pipelines) {
    int count = 0;
    for (size_t i = 0; workload_number(i); i++)
        count += is_wanted(workload_number(i), pipelines);
    return count;
}

static bool check_pipelines(char **pipelines, hbc_error *error) {
    for (; *pipelines; pipelines++)
        if (count_wanted((char *[]){*pipelines, NULL}) == 0)
            return hbc_fail(error, HBC_ERROR_ARGUMENT,
                            "there is no pipeline '%s' to tune; --help lists them", *pipelines);
    return true;
}

static bool check_sizes_serve(const settings *chosen, char **pipelines, hbc_error *error) {
    bool has_pictures = false, has_samples = false;
    for (size_t i = 0; workload_number(i); i++)
        if (is_wanted(workload_number(i), pipelines))
            *(works_on_a_picture(workload_number(i)) ? &has_pictures : &has_samples) = true;
    bool is_size_idle = chosen->size.width && !has_pictures;
    return !(is_size_idle || (chosen->samples && !has_samples)) ||
           hbc_fail(error, HBC_ERROR_ARGUMENT, "--%s does not apply to 'tune' with these pipelines",
                    is_size_idle ? "size" : "samples");
}

static void add_if_accelerator(const char *name, const char *obstacle, void *schedules) {
    if (!obstacle && (!strcmp(name, "amx") || !strcmp(name, "tensorcore") || !strcmp(name, "cuda")))
        list_add(schedules, "%s", name);
}

static bool choose_schedules(const string_list *named, const char *usual, string_list *schedules,
                             hbc_error *error) {
    if (named->count == 0) {
        list_add(schedules, "%s", usual);
        hbc_plugin_list(add_if_accelerator, schedules);
    }
    for (size_t i = 0; i < named->count; i++) {
        const char *name = named->items[i];
        if (strpbrk(name, "/= \t\r\n") || strlen(name) >= sizeof(hbc_choice){0}.schedule)
            return hbc_fail(error, HBC_ERROR_ARGUMENT,
                            "a tuning holds a schedule by a plain name, not as '%s'; put its "
                            "folder on HB_SCHEDULE_PATH",
                            name);
        list_add(schedules, "%s", strcmp(name, "auto") != 0 ? name : usual);
    }
    list_sort(schedules);
    return true;
}

/* Paths and the names of schedules are the user's text. */
static void print_text(const char *before, const char *text, const char *after) {
    char *shown = printable(text, ONE_LINE);
    printf("%s%s%s", before, shown, after);
    free(shown);
}

static void print_choice(const hbc_choice *choice, const char *after) {
    char *text = choice_text(choice);
    print_text("", text, after);
    free(text);
}

static void print_verdict(const verdict *result) {
    if (result->speedup > 0) {
        print_choice(&result->winner, ": ");
        printf("%.2f times as fast", result->speedup);
    } else {
        printf("%s: the defaults stay", result->winner.kernel);
    }
    printf(" (%d timed, %d passed over)\n", result->timed, result->passed_over);
    for (size_t i = 0; i < result->remarks.count; i++)
        print_text("  ", result->remarks.items[i], "\n");
    fflush(stdout);
}

static bool tune_workload(const workload *work, const settings *chosen, const search_plan *plan,
                          hbc_error *error) {
    track course = trial_open(work, (scene_sizes){chosen->size, chosen->samples});
    verdict result;
    bool done = search(&course, plan, &result, error) && store_choice(&result.winner, error);
    if (done)
        print_verdict(&result);
    list_free(&result.remarks);
    trial_close(&course);
    return done;
}

/* Each gets an equal share of the time that is left, and is stored as soon as it is done. */
static bool tune_workloads(const settings *chosen, char **pipelines, search_plan plan,
                           hbc_error *error) {
    double end = plan.deadline;
    int left = count_wanted(pipelines);
    for (size_t i = 0; workload_number(i); i++) {
        if (!is_wanted(workload_number(i), pipelines))
            continue;
        double now = seconds_now();
        plan.deadline = now + (end - now) / left--;
        if (!tune_workload(workload_number(i), chosen, &plan, error))
            return false;
    }
    return true;
}

int tune(const settings *chosen, char **pipelines, double budget, hbc_error *error) {
    int status = EXIT_USAGE;
    hbc_tuning earlier = {0};
    string_list schedules = {0};
    hbi_context *usual = check_pipelines(pipelines, error) &&
                                 check_sizes_serve(chosen, pipelines, error) &&
                                 read_tuning_to_change(&earlier, error)
                             ? hbi_context_open("auto", error)
                             : NULL;
    if (usual &&
        choose_schedules(&chosen->schedules, hbi_context_schedule(usual), &schedules, error)) {
        search_plan plan = {hbi_context_schedule(usual), &schedules, &earlier,
                            seconds_now() + (budget > 0 ? budget : USUAL_BUDGET)};
        print_text("Tuning file: ", earlier.path, "\n");
        fflush(stdout);
        status = tune_workloads(chosen, pipelines, plan, error) ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    hbi_context_close(usual);
    list_free(&schedules);
    free(earlier.choices);
    return status;
}

int show_tuning(hbc_error *error) {
    hbc_tuning tuning;
    if (!hbc_tuning_read(&tuning, error))
        return EXIT_USAGE;
    print_text("Tuning file: ", *tuning.path ? tuning.path : "none; tuning is off", "\n");
    if (tuning.is_foreign)
        puts("It is another processor's, so it is not applied.");
    else if (tuning.count == 0)
        puts("Nothing is tuned.");
    for (size_t i = 0; i < tuning.count; i++)
        print_choice(&tuning.choices[i], "\n");
    free(tuning.choices);
    return EXIT_SUCCESS;
}
