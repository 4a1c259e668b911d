/* The scratch memory of one job: rows on their way, weights, and the stages of kernels. It may take
 * what the limit leaves beside the pictures that the job holds. */
#ifndef IMAGEIO_BUDGET_H
#define IMAGEIO_BUDGET_H

#include "picture_reader.h"
#include "scratch.h"

/* `held` is the bytes of those pictures, which the caller has checked against the limit. */
hbc_budget hbi_budget_beside(int64_t held, const hbi_options *options);

/* As hbi_image_like, but counted. */
bool hbi_scratch_like(hbc_budget *budget, const hbi_image *shape, int height, hbi_image *image,
                      hbc_error *error);
/* Counts the rows that a decoder or an encoder keeps of such a picture. */
bool hbi_charge_codec(hbc_budget *budget, const hbi_image *shape, hbc_error *error);

/* Ends the job. If it ran out of budget, its error now names the limit, and `what` opens it.
 * Returns whether it took so much that its scratch memory should not be kept for the next. */
bool hbi_close_budget(const hbc_budget *budget, const char *what, const hbi_options *options,
                      hbc_error *error);
/* The same, for a job whose budget the filterer has. */
void hbi_close_filter_budget(hbi_filterer *filterer, const hbc_budget *budget, const char *what,
                             const hbi_options *options, hbc_error *error);

/* hbi_check_not_thin, for a picture that will be filtered upright. */
bool hbi_check_upright_not_thin(const hbi_picture_reader *reader);

#endif
