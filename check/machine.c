#include "machine.h"

#include "allocation.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Reads a file of /proc whose lines are a key, a colon and a value, with white space between. */
static char *value_in(const char *path, const char *key) {
    FILE *file = fopen(path, "re");
    char *line = NULL, *value = NULL;
    for (size_t room = 0; file && !value && getline(&line, &room, file) > 0;) {
        if (strncmp(line, key, strlen(key)) != 0)
            continue;
        const char *rest = line + strlen(key) + strspn(line + strlen(key), " \t");
        if (*rest++ != ':')
            continue;
        rest += strspn(rest, " \t");
        value = formatted("%.*s", (int)strcspn(rest, "\n"), rest);
    }
    free(line);
    if (file)
        fclose(file);
    return value;
}

char *processor_fact(const char *key) {
    return value_in("/proc/cpuinfo", key);
}

typedef struct {
    hbc_plugin_visitor *visit;
    void *user;
} Visitor;

static void visit_unless_blas(const char *name, const char *obstacle, void *user) {
    const Visitor *visitor = user;
    if (strcmp(name, "blas") != 0)
        visitor->visit(name, obstacle, visitor->user);
}

void list_general_schedules(hbc_plugin_visitor *visit, void *user) {
    hbc_plugin_list(visit_unless_blas, &(Visitor){visit, user});
}

/* Takes the last cores, since the first handles more of the system's interrupts. */
cpu_set_t confine_to_cores(int count) {
    cpu_set_t before, kept;
    CPU_ZERO(&before);
    CPU_ZERO(&kept);
    sched_getaffinity(0, sizeof before, &before);
    for (int core = CPU_SETSIZE - 1; core >= 0 && CPU_COUNT(&kept) < count; core--)
        if (CPU_ISSET(core, &before))
            CPU_SET(core, &kept);
    sched_setaffinity(0, sizeof kept, &kept);
    return before;
}

void restore_cores(const cpu_set_t *cores) {
    sched_setaffinity(0, sizeof *cores, cores);
}

double peak_memory_of(pid_t process) {
    char *path = formatted("/proc/%d/status", process), *kilobytes = value_in(path, "VmHWM");
    double bytes = kilobytes ? 1024 * strtod(kilobytes, NULL) : 0;
    free(kilobytes);
    free(path);
    return bytes;
}

double reset_peak_memory(void) {
    malloc_trim(0);
    FILE *control = fopen("/proc/self/clear_refs", "we");
    if (!control)
        return 0;
    fputs("5", control);
    return fclose(control) == 0 ? peak_memory_of(getpid()) : 0;
}
