/* How far a schedule may round a sum of f32 products. docs/accelerators.md states these bounds. */
#include "reference_biquad.h"
#include "workloads.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

double operand_error_of(const char *schedule, hbc_setting parameter) {
    if (parameter.name && strcmp(parameter.name, "terms") == 0)
        return pow(BF16_ERROR, (double)parameter.value);
    if (parameter.name && strcmp(parameter.name, "f16") == 0)
        return 0x1p-10;
    return strcmp(schedule, "amx") == 0 || strcmp(schedule, "tensorcore") == 0 ? BF16_ERROR : 0;
}

/* At worst, errors are relative to the sum of the terms' sizes, but for long sums that is so loose
 * that a whole tile could be left out unseen. The errors of terms with random signs grow only as
 * the root of the sum of their squares, and four times that is safe.
 *
 * A step may cost the interpreter half a unit in the last place, and a Tensor Core, which need not
 * round to nearest, a whole one. */
double tolerance_of_sum(int64_t terms, double root, double total, double operand_error) {
    return fmin(total, 4 * root) * (operand_error + 1.5 * 0x1p-23 * (double)terms);
}

bool is_as_exact_as_f32(const hbc_array *output, double *exact) {
    size_t count = bytes_of(output) / sizeof(float);
    double error = reference_relative_error(output->data, allocated(exact), count);
    free(exact);
    return error <= 1e-5;
}
