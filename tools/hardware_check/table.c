#include "table.h"

#include "markdown_text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void print_rate(const char *what, double bytes_per_second) {
    if (isfinite(bytes_per_second))
        printf("- Copying %s: %.1f GB/s\n", what, bytes_per_second / 1e9);
}

void print_machine(const Machine *machine) {
    print_markdown("- Processor: %s\n", machine->processor);
    if (machine->device)
        print_markdown("- GPU: %s\n", hbc_device_name(machine->device));
    else
        print_markdown("- No GPU: %s\n", machine->no_device.message);
    for (size_t i = 0; i < machine->absent.count; i++)
        print_markdown("- %s is missing: %s\n", machine->absent.items[i],
                       machine->obstacles.items[i]);
    if (hbc_emulated())
        puts("- AMX and the GPU are emulated, so only small cases are run, and nothing is timed");
    print_rate("on the host", machine->host_copy_rate);
    print_rate("to the GPU", machine->upload_rate);
    print_rate("from the GPU", machine->download_rate);
}

void print_heading(const Subject *subject) {
    printf("\n| %-24s | Schedule                 | Largest error | Kernel, ms | With copies |"
           " Copies alone | Output |\n|---|---|--:|--:|--:|--:|---|\n",
           subject->name);
}

static void print_milliseconds(int width, double seconds) {
    if (isnan(seconds))
        printf(" %*s |", width, "");
    else
        printf(" %*.4f |", width, seconds * 1000);
}

static void print_result(const char *case_name, const Result *result) {
    char *name = formatted("%s%s", result->schedule, result->is_emulated ? " (emulated)" : "");
    printf("| %-24s |", case_name);
    print_markdown_cell(-24, name);
    printf(" %13.3g |", result->errors.compared ? result->errors.largest_error : NAN);
    print_milliseconds(10, median(result->kernel));
    print_milliseconds(11, median(result->with_copies));
    print_milliseconds(12, result->copy_floor);
    print_markdown(" %s |\n", result->problem.status == HBC_OK ? "right" : result->problem.message);
    free(name);
}

void print_trial(const Subject *subject, const Trial *trial) {
    char *name = subject->describe(trial->sizes);
    for (size_t i = 0; i < trial->result_count; i++)
        print_result(name, &trial->results[i]);
    free(name);
    fflush(stdout);
}

static void print_ratio(const Study *study, const Ratio *ratio) {
    double speedup = study_speedup(study, ratio);
    printf("- %s, %s over %s: ", study->subject->name, ratio->schedule, ratio->baseline);
    if (isnan(speedup))
        puts("not measured");
    else if (ratio->aim > 0)
        printf("%.2f times, which %s the aim of %g\n", speedup,
               speedup >= ratio->aim ? "meets" : "misses", ratio->aim);
    else
        printf("%.2f times\n", speedup);
}

static void print_peer(const char *name, const char *description, const hbc_error *missing) {
    if (description)
        print_markdown("- %s is %s\n", name, description);
    else if (missing->status != HBC_OK)
        print_markdown("- %s is missing: %s\n", name, missing->message);
}

void print_conclusions(const Study *study) {
    putchar('\n');
    print_peer("pytorch", study->pytorch, &study->no_pytorch);
    print_peer(CUBLAS_ROW, study->cublas, &study->no_cublas);
    for (size_t i = 0; i < study->subject->ratio_count; i++)
        print_ratio(study, &study->subject->ratios[i]);
}
