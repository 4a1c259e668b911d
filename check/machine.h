/* What this machine has: its processor, its cores, its memory and the schedules that it runs. */
#ifndef CHECK_MACHINE_H
#define CHECK_MACHINE_H

#include "hbcore.h"

#include <sched.h>
#include <sys/types.h>

/* The first processor's entry in /proc/cpuinfo, or NULL, since the keys depend on the architecture.
 * Release it with free(). */
char *processor_fact(const char *key);

/* As hbc_plugin_list, but without `blas`, which is slow at everything but matrix products. */
void list_general_schedules(hbc_plugin_visitor *visit, void *user);

/* Keeps this process, and those that it starts from now on, to `count` of its cores. Returns the
 * set to restore. */
cpu_set_t confine_to_cores(int count);
void restore_cores(const cpu_set_t *cores);

/* Resident memory in bytes, as Linux counts it, or 0 if that is not known. */
double peak_memory_of(pid_t process);
/* Returns freed memory to the system, and lowers this process's peak to what is left. */
double reset_peak_memory(void);

#endif
