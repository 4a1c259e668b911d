/* What the pipelines on pictures share: checking them, and describing them to a kernel. */
#ifndef HBI_PICTURES_H
#define HBI_PICTURES_H

#include "context.h"
#include "hbimage_internal.h"

/* `role` names the picture in the message. */
bool check_stride(const hbi_image *image, const char *role, hbc_error *error);
bool check_picture(const hbi_image *image, const char *role, hbc_error *error);
/* Whether both can be filtered, and have one width and format. Their heights may differ. */
bool check_pictures(const hbi_image *in, const hbi_image *out, hbc_error *error);
bool check_same_height(const hbi_image *in, const hbi_image *out, hbc_error *error);
/* Both describe some rows of a picture that is `height` tall in all. The second is for 8 bits, and
 * has no dimension for the channels. */
hbc_array picture_array(const hbi_image *strip, int first_row, int height);
hbc_array rows_array(const hbi_image *strip, int first_row, int height);

/* Memory that counts against the worker's budget while it is held. NULL may be freed. */
void *new_scratch(hbi_worker *worker, size_t size, hbc_error *error);
void free_scratch(hbi_worker *worker, void *memory, size_t size);

#define FLOATS(data, ...)                                                                          \
    hbc_dense_array(data, HBC_F32, HBC_COUNT(((int64_t[]){__VA_ARGS__})), (int64_t[]){__VA_ARGS__})
#define FLOAT(number) hbc_dense_array(&(number), HBC_F32, 0, NULL)

#endif
