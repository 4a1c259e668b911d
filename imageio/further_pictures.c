/* The further pictures of a sample, such as its mask, which must line up with the first. */
#include "decoder.h"
#include "framing.h"
#include "orientation.h"

#include <stdlib.h>

typedef struct {
    hbi_image stored; /* without pixels */
    int orientation;
    bool is_mask;
} picture_header;

static bool read_header(hbi_input input, const hbi_options *options, picture_header *header,
                        hbc_error *error) {
    hbi_decoder decoder;
    input.findings = NULL;
    bool is_read = hbi_decoder_open(&decoder, &input, options, HBI_READ_INDICES, error);
    *header = (picture_header){hbi_decoder_shape(&decoder), decoder.orientation,
                               decoder.format == HBI_FORMAT_PNG && decoder.channels == 1};
    hbi_decoder_close(&decoder);
    return is_read;
}

static bool has_alpha(hbi_input input, const hbi_options *options) {
    hbi_decoder decoder;
    input.findings = NULL;
    bool is_found = hbi_decoder_open(&decoder, &input, options, HBI_READ_TRULY, &(hbc_error){0}) &&
                    decoder.channels == 4;
    hbi_decoder_close(&decoder);
    return is_found;
}

/* A colour mask may have its shapes in its alpha alone, which the reading of masks would drop. */
static void flatten_without_blending(hbi_preparation *plan, hbi_options *options) {
    plan->is_mask = false;
    options->filter = HBI_FILTER_NEAREST;
    options->profile = HBI_PROFILE_IGNORE;
    options->background = hbi_default_options().background;
}

static hbi_size turned_size(const picture_header *header, int orientation) {
    hbi_image upright = hbi_upright_shape(header->stored, orientation);
    return (hbi_size){upright.width, upright.height};
}

/* A smaller copy has had its sides rounded, so it may be off by less than one of its pixels. */
static bool have_one_shape(hbi_size a, hbi_size b) {
    hbi_size large = a.width + a.height > b.width + b.height ? a : b;
    return llabs((int64_t)a.width * b.height - (int64_t)a.height * b.width) <
           (large.width > large.height ? large.width : large.height);
}

/* A mask seldom has an orientation of its own. Its sides may show that it is upright already. */
static int orientation_beside(const picture_header *first, const picture_header *further) {
    bool lies_alike =
        have_one_shape(turned_size(first, HBI_UPRIGHT), turned_size(further, HBI_UPRIGHT));
    return further->orientation == HBI_UPRIGHT && lies_alike ? first->orientation
                                                             : further->orientation;
}

static bool follow_frame(hbi_preparation *plan, hbi_size first, hbi_size further,
                         hbc_error *error) {
    if (!have_one_shape(first, further)) {
        bool cuts_by_shape = plan->bucket_count > 0 || (plan->crop.width && !plan->size.width);
        return !cuts_by_shape ||
               hbc_fail(error, HBC_ERROR_DATA,
                        "it is %d x %d and the first picture is %d x %d, so no crop fits both",
                        further.width, further.height, first.width, first.height);
    }
    hbi_frame frame = hbi_frame_for(plan, first);
    plan->short_side = 0;
    plan->bucket_count = 0;
    plan->size = (hbi_size){(int)frame.x.resized, (int)frame.y.resized};
    plan->crop = (hbi_size){(int)frame.x.size, (int)frame.y.size};
    return true;
}

bool hbi_prepare_further(hbi_preparer *preparer, const hbi_input *first, const hbi_input *further,
                         const hbi_preparation *preparation, const hbi_options *options,
                         hbi_image *sample, hbc_error *error) {
    *sample = (hbi_image){0};
    if (first->stream || further->stream)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "the pictures cannot come from streams");
    hbi_options chosen = options ? *options : hbi_options_like(preparation->like);
    picture_header leader, follower;
    if (!hbi_check_preparation(preparation, error) ||
        !read_header(*first, &chosen, &leader, error) ||
        !read_header(*further, &chosen, &follower, error))
        return false;
    hbi_input input = *further;
    input.orientation = orientation_beside(&leader, &follower);
    hbi_preparation plan = *preparation;
    plan.is_mask = plan.is_mask || follower.is_mask;
    chosen.linear = chosen.linear && !plan.is_mask;
    if (plan.is_mask && !follower.is_mask && has_alpha(*further, &chosen))
        flatten_without_blending(&plan, &chosen);
    return follow_frame(&plan, turned_size(&leader, leader.orientation),
                        turned_size(&follower, input.orientation), error) &&
           hbi_prepare(preparer, &input, &plan, &chosen, sample, error);
}
