/* Thumbnails straight from a JPEG's coefficients. This is not installed. */
#ifndef HBIMAGE_FOLD_H
#define HBIMAGE_FOLD_H

#include "hbimage_coefficients.h"

/* The least by which any plan shrinks either side. */
double hbi_least_shrink(const hbi_resizing *plans, size_t count);
/* Whether all the plans can be carried out on coefficients, and gain by it. */
bool hbi_can_fold(const hbi_resizing *plans, size_t count);
/* Fills in the frequencies of each plane that any of the plans shows. */
void hbi_fold_frequencies(const hbi_frame *frame, const hbi_resizing *plans, size_t count,
                          hbi_frequencies *wanted);
/* Makes an output for each plan, with a channel for each plane. The source gives those frequencies
 * for every column of MCUs, and is read to its end. An output does not depend on the other plans.
 */
bool hbi_fold(hbi_worker *worker, const hbi_frame *frame, hbi_coefficient_source source,
              const hbi_resizing *plans, const hbi_image *outputs, size_t count, hbc_error *error);

#endif
