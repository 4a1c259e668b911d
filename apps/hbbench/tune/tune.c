#include "tune.h"

#include "printable.h"
#include "timing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static hbc_source typical_source(const Workload *workload, int number, Constants *constants) {
    Case sizes = typical_case(workload, (Size){0}, number);
    return source_for(workload, &sizes, constants);
}

/* A name is that of a workload, or of a pipeline with all its workloads. */
static bool is_wanted(const Workload *workload, char **pipelines) {
    const char *pipeline = typical_source(workload, 0, &(Constants){0}).name;
    for (char **name = pipelines; *name; name++)
        if (!strcmp(*name, workload->name) || !strcmp(*name, pipeline))
            return true;
    return !*pipelines;
}

static unsigned uses_of(char **pipelines) {
    unsigned uses = 0;
    for (size_t i = 0; workload_at(i); i++)
        if (is_wanted(workload_at(i), pipelines))
            uses |= TUNING | (workload_at(i)->usual_samples ? BY_SAMPLES : BY_SIZE);
    return uses;
}

bool check_pipelines(char **pipelines, unsigned *uses, hbc_error *error) {
    *uses = uses_of(pipelines);
    for (; *pipelines; pipelines++)
        if (!uses_of((char *[]){*pipelines, NULL}))
            return hbc_fail(error, HBC_ERROR_ARGUMENT,
                            "there is no pipeline '%s' to tune; --help lists them", *pipelines);
    return true;
}

static bool shares_the_last_kernel(const Workload *workload, int number) {
    Constants own, last;
    size_t count = typical_source(workload, number, &own).constant_count;
    bool is_same =
        number > 0 && typical_source(workload, number - 1, &last).constant_count == count;
    for (size_t i = 0; is_same && !workload->source && i < count; i++)
        is_same = !strcmp(own.items[i].name, last.items[i].name) &&
                  own.items[i].value == last.items[i].value;
    return is_same;
}

/* Release the list with free(). */
static kernel_cases *list_kernels(char **pipelines, int *count) {
    kernel_cases *kernels = NULL;
    *count = 0;
    for (size_t i = 0; workload_at(i); i++) {
        const Workload *workload = workload_at(i);
        for (int n = 0; is_wanted(workload, pipelines) && n < workload->typical_count; n++) {
            if (!kernels || !shares_the_last_kernel(workload, n)) {
                kernels = allocated(reallocarray(kernels, *count + 1, sizeof *kernels));
                kernels[(*count)++] = (kernel_cases){workload, n};
            }
            kernels[*count - 1].count++;
        }
    }
    return kernels;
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
        if (strpbrk(name, "/= \t\r\n") || strlen(name) >= sizeof(hbi_choice){0}.schedule)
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

static void print_choice(const hbi_choice *choice, const char *after) {
    char *text = choice_text(choice);
    print_text("", text, after);
    free(text);
}

static void print_result(const search_result *result) {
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

static bool tune_kernel(kernel_cases cases, Size size, const search_plan *plan, hbc_error *error) {
    testbed bed;
    search_result result = {0};
    bool done = testbed_open(&bed, cases, size, error) && search(&bed, plan, &result, error) &&
                store_choice(&result.winner, error);
    if (done)
        print_result(&result);
    list_free(&result.remarks);
    testbed_close(&bed);
    return done;
}

/* Each kernel gets an equal share of the time that is left, and is stored as soon as it is done. */
static bool tune_kernels(const settings *chosen, char **pipelines, search_plan plan,
                         hbc_error *error) {
    double end = seconds_now() + chosen->budget;
    int count = 0;
    kernel_cases *kernels = list_kernels(pipelines, &count);
    bool done = true;
    for (int i = 0; done && i < count; i++) {
        double now = seconds_now();
        plan.deadline = now + (end - now) / (count - i);
        done = tune_kernel(kernels[i], chosen->size, &plan, error);
    }
    free(kernels);
    return done;
}

int tune(const settings *chosen, char **pipelines, hbc_error *error) {
    int status = EXIT_USAGE;
    hbi_tuning earlier = {0};
    string_list schedules = {0};
    hbi_context *usual =
        read_tuning_to_change(&earlier, error) ? hbi_context_open("auto", error) : NULL;
    if (usual &&
        choose_schedules(&chosen->schedules, hbi_context_schedule(usual), &schedules, error)) {
        search_plan plan = {hbi_context_schedule(usual), &schedules, &earlier};
        print_text("Tuning file: ", earlier.path, "\n");
        fflush(stdout);
        status = tune_kernels(chosen, pipelines, plan, error) ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    hbi_context_close(usual);
    list_free(&schedules);
    free(earlier.choices);
    return status;
}

int show_tuning(hbc_error *error) {
    hbi_tuning tuning;
    if (!hbi_tuning_read(&tuning, error))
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
