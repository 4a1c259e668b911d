/* Digests of the options by their values, so that neither a spelling nor a default that is typed
 * out makes a difference. */
#ifndef BATCH_RECIPE_H
#define BATCH_RECIPE_H

#include "destination.h"

typedef struct {
    uint64_t work;    /* what is done to an input, such as a blur of sigma 2 */
    uint64_t options; /* that, and all else that bears on the bytes of every output */
} recipe;

/* One for each variant. Release them with free(). */
recipe *make_recipes(const batch_app *app, const batch_settings *settings,
                     const destination *outputs, const hbi_context *context);
/* All that bears on the bytes of this input's output. */
uint64_t options_for(const recipe *common, const batch_settings *settings,
                     const destination *outputs, const item *input);

#endif
