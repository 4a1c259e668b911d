/* What the filters of pictures share. */
#ifndef HBI_FILTERER_H
#define HBI_FILTERER_H

#include "context.h"
#include "scratch.h"

struct hbi_filterer {
    hbi_context *context;
    hbc_workspace *workspace;
    hbc_budget *budget; /* may be NULL */
};

/* `role` names it in the message. */
bool check_picture(const hbi_image *image, const char *role, hbc_error *error);
/* Whether both can be filtered, and have one width and format. Their heights may differ. */
bool check_pictures(const hbi_image *in, const hbi_image *out, hbc_error *error);
bool check_same_height(const hbi_image *in, const hbi_image *out, hbc_error *error);
/* Rows of a picture that is `height` tall in all. */
hbc_array picture_array(const hbi_image *strip, int first_row, int height);

#define FLOATS(data, ...)                                                                          \
    hbc_dense_array(data, HBC_F32, HBC_COUNT(((int64_t[]){__VA_ARGS__})), (int64_t[]){__VA_ARGS__})
#define FLOAT(number) hbc_dense_array(&(number), HBC_F32, 0, NULL)

#endif
