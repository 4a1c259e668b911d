#include "fast_paths.h"

#include "codecs/jpeg/entropy.h"
#include "hbimage_reconstruction.h"

#include <string.h>

struct fast_path_counts fast_path_counts;
bool are_fast_paths_off;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker gives these names. */
__typeof__(hbi_can_reconstruct) __real_hbi_can_reconstruct, __wrap_hbi_can_reconstruct;
__typeof__(hbi_entropy_finish) __real_hbi_entropy_finish, __wrap_hbi_entropy_finish;
__typeof__(hbi_entropy_read_band) __real_hbi_entropy_read_band, __wrap_hbi_entropy_read_band;
__typeof__(hbi_entropy_new) __real_hbi_entropy_new, __wrap_hbi_entropy_new;
__typeof__(hbi_reconstruction_finish) __real_hbi_reconstruction_finish,
    __wrap_hbi_reconstruction_finish;

bool __wrap_hbi_can_reconstruct(hbi_worker *worker, const hbi_frame *frame) {
    return !are_fast_paths_off && __real_hbi_can_reconstruct(worker, frame);
}

hbi_entropy_decoder *__wrap_hbi_entropy_new(void) {
    return are_fast_paths_off ? NULL : __real_hbi_entropy_new();
}

bool __wrap_hbi_entropy_finish(hbi_entropy_decoder *decoder) {
    bool is_done = __real_hbi_entropy_finish(decoder);
    fast_path_counts.scans += is_done;
    return is_done;
}

bool __wrap_hbi_entropy_read_band(hbi_entropy_decoder *decoder, const hbi_band *band,
                                  hbi_source *source) {
    bool is_done = __real_hbi_entropy_read_band(decoder, band, source);
    fast_path_counts.bands += is_done;
    fast_path_counts.doubted_bands += !is_done;
    return is_done;
}

bool __wrap_hbi_reconstruction_finish(hbi_worker *worker) {
    bool is_done = __real_hbi_reconstruction_finish(worker);
    fast_path_counts.reconstructions += is_done;
    return is_done;
}
/* NOLINTEND(bugprone-reserved-identifier) */

hbi_rectangle random_part(rng *random, hbi_size size) {
    int top = random_between(random, 0, size.height - 1);
    int left = random_between(random, 0, size.width - 1);
    int height = random_between(random, 1, size.height - top);
    return (hbi_rectangle){{top, height}, {left, random_between(random, 1, size.width - left)}};
}

bool have_same_pixels(const hbi_image *a, const hbi_image *b) {
    bool are_same = a->width == b->width && a->height == b->height && a->channels == b->channels;
    for (int y = 0; are_same && y < a->height; y++)
        are_same = memcmp(hbi_row(a, y), hbi_row(b, y), hbi_row_size(a)) == 0;
    return are_same;
}
