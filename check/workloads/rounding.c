/* How far a schedule may round a sum of f32 products. docs/accelerators.md states these bounds. */
#include "workloads.h"

#include <math.h>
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

bool agrees_as_f32_does(const Task *task, const hbc_array *usual) {
    const float *found = task->output.data, *expected = usual->data;
    double largest_error = 0, peak = 0;
    for (size_t i = 0; i < bytes_of(usual) / sizeof *expected; i++) {
        double error = fabs((double)found[i] - expected[i]);
        largest_error = isnan(error) ? INFINITY : fmax(largest_error, error);
        peak = fmax(peak, fabsf(expected[i]));
    }
    return largest_error <= 1e-5 * peak;
}
