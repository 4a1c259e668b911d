/* What a GPU's schedules are set against. A peer takes part in each workload that names it as the
 * baseline of a ratio. */
#ifndef HARDWARE_CHECK_PEERS_H
#define HARDWARE_CHECK_PEERS_H

#include "hardware_check.h"

#define CUBLAS "cublas"
#define FAST_DCT "cuda-fast-dct"
#define PYTORCH "pytorch"

/* cuBLAS is opened at run time, so nothing links to it. */

/* Opens the library that HB_CUBLAS names, or else the Toolkit's. A device must be open. */
Cublas *cublas_open(hbc_error *error);
void cublas_close(Cublas *cublas);
/* Names its version and the call that is timed. Release the text with free(). */
char *cublas_describe(const Cublas *cublas);

/* c = a b, of dense f32 matrices on the device, whose elements it may round to bf16. It waits for
 * the result, and `seconds` gets its time by the device's events. */
bool cublas_multiply(const Cublas *cublas, const hbc_array *a, const hbc_array *b,
                     const hbc_array *c, double *seconds, hbc_error *error);

/* The fast DCT is another pipeline with the output of `denoise-fast`. It is judged and timed as one
 * more schedule, wherever `cuda` runs. */
bool open_fast_dct(Job *job, const Task *task, hbc_error *error);

/* Sets `pytorch_seconds` in each case that was timed. Release the description with free(). */
char *time_pytorch(const Workload *workload, CaseResults *cases, size_t count, hbc_error *error);

#endif
