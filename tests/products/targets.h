/* The built-in schedules, on pipelines that they know nothing of. */
#ifndef TESTS_TARGETS_H
#define TESTS_TARGETS_H

#include "harness.h"

typedef enum { ON_AVX512, ON_AMX, ON_TENSOR_CORES, UNIT_COUNT } MatrixUnit;

/* Readies the emulators. Where the schedule cannot run, the request can still be explained. */
hbc_request request_on(const char *schedule, const char *text);
/* The same, with any f32 operands in one term of bf16. */
hbc_request request_on_unit(MatrixUnit unit, const char *text);
const char *explanation_of(const hbc_request *request);
bool uses_matrix_instruction(MatrixUnit unit, const hbc_request *request);

#endif
