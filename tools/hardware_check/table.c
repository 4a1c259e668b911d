#include "markdown_text.h"
#include "peers/peers.h"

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

void print_heading(const Workload *workload) {
    printf("\n| %-24s | Schedule                 | Largest error | Kernel, ms | With copies |"
           " Copies alone | Output |\n|---|---|--:|--:|--:|--:|---|\n",
           workload->name);
}

static void print_milliseconds(int width, double seconds) {
    if (isnan(seconds))
        printf(" %*s |", width, "");
    else
        printf(" %*.4f |", width, seconds * 1000);
}

static void print_measurement(const char *case_name, const Measurement *measurement) {
    char *name =
        formatted("%s%s", measurement->schedule, measurement->is_emulated ? " (emulated)" : "");
    printf("| %-24s |", case_name);
    print_markdown_cell(-24, name);
    printf(" %13.3g |", measurement->errors.compared ? measurement->errors.largest_error : NAN);
    print_milliseconds(10, median_of(&measurement->kernel));
    print_milliseconds(11, median_of(&measurement->with_copies));
    print_milliseconds(12, measurement->copy_floor);
    print_markdown(" %s |\n",
                   measurement->problem.status == HBC_OK ? "right" : measurement->problem.message);
    free(name);
}

void print_case(const Workload *workload, const CaseResults *results) {
    char *name = workload->describe(results->sizes);
    for (size_t i = 0; i < results->count; i++)
        print_measurement(name, &results->measurements[i]);
    free(name);
    fflush(stdout);
}

static void print_ratio(const WorkloadResults *results, const Ratio *ratio) {
    double speedup = mean_speedup(results->cases, results->count, ratio);
    printf("- %s, %s over %s: ", results->workload->name, ratio->schedule, ratio->baseline);
    if (isnan(speedup))
        puts("not measured");
    else if (ratio->aim > 0)
        printf("%.2f times, which %s the aim of %g\n", speedup,
               speedup >= ratio->aim ? "meets" : "misses", ratio->aim);
    else
        printf("%.2f times\n", speedup);
}

static void print_peer(const char *name, const PeerStatus *peer) {
    if (peer->description)
        print_markdown("- %s is %s\n", name, peer->description);
    else if (peer->missing.status != HBC_OK)
        print_markdown("- %s is missing: %s\n", name, peer->missing.message);
}

void print_conclusions(const WorkloadResults *results) {
    putchar('\n');
    print_peer(PYTORCH, &results->pytorch);
    print_peer(CUBLAS, &results->cublas);
    for (const Ratio *ratio = results->workload->ratios; ratio->schedule; ratio++)
        print_ratio(results, ratio);
}
