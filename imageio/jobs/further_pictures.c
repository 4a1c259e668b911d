/* The further pictures of a sample, such as its mask, which must line up with the first. */
#include "jobs/jobs.h"

#include <stdlib.h>

typedef struct {
    hbi_image stored; /* without pixels */
    int orientation;
    hbi_format format;
} picture_header;

static bool read_header(hbi_input input, hbi_options options, picture_header *header,
                        hbc_error *error) {
    hbi_picture_reader reader;
    input.findings = NULL;
    options.profile = HBI_PROFILE_IGNORE; /* no pixel is read, so no transform need be built */
    bool is_read = hbi_picture_open(&reader, NULL, &input, &options, HBI_READ_INDICES, error);
    *header = (picture_header){reader.shape, reader.decoder.orientation, reader.decoder.format};
    hbi_picture_close(&reader);
    return is_read;
}

static bool has_alpha(hbi_input input, const hbi_options *options) {
    hbi_header header;
    input.findings = NULL;
    return hbi_probe(&input, options, &header, &(hbc_error){0}) && header.channels == 4;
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
static int orientation_beside(const picture_header *first, const picture_header *further,
                              hbi_findings *findings) {
    hbi_size stored = turned_size(further, HBI_UPRIGHT);
    if (further->orientation != HBI_UPRIGHT ||
        !have_one_shape(turned_size(first, HBI_UPRIGHT), stored))
        return further->orientation;
    if (first->orientation != HBI_UPRIGHT &&
        have_one_shape(turned_size(first, first->orientation), stored))
        hbi_note(findings, "it is turned with its image, which is wrong if it was drawn upright");
    return first->orientation;
}

static bool refuse_to_cut(hbi_size first, hbi_size further, hbc_error *error) {
    return hbc_fail(error, HBC_ERROR_DATA,
                    "it is %d x %d and the first picture is %d x %d, so no crop fits both",
                    further.width, further.height, first.width, first.height);
}

static bool follow_layout(hbi_preparation *plan, hbi_size first, hbi_size further,
                          hbc_error *error) {
    if (plan->region.width && (first.width != further.width || first.height != further.height))
        return refuse_to_cut(first, further, error);
    if (!have_one_shape(first, further)) {
        bool is_stretched = plan->size.width && !plan->only_shrinks;
        bool cuts_by_shape = plan->bucket_count > 0 || (plan->crop.width && !is_stretched);
        return !cuts_by_shape || refuse_to_cut(first, further, error);
    }
    hbi_layout layout = hbi_lay_out_sample(plan, first);
    plan->short_side = 0;
    plan->bucket_count = 0;
    plan->inside = (hbi_size){0};
    plan->only_shrinks = false;
    plan->size = (hbi_size){(int)layout.x.resized, (int)layout.y.resized};
    plan->crop = (hbi_size){(int)layout.x.padded, (int)layout.y.padded};
    return true;
}

bool hbi_follow_first(const hbi_input *first, hbi_sample_request *further, hbc_error *error) {
    hbi_input *input = &further->input;
    hbi_preparation *plan = &further->preparation;
    hbi_options *options = &further->options;
    if (first->stream || input->stream)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "the pictures cannot come from streams");
    picture_header leader, follower;
    if (!hbi_check_preparation(plan, error) || !read_header(*first, *options, &leader, error) ||
        !read_header(*input, *options, &follower, error))
        return false;
    input->orientation = orientation_beside(&leader, &follower, input->findings);
    bool has_indices =
        hbi_format_info_of(follower.format)->can_hold_mask && follower.stored.channels == 1;
    plan->is_mask = plan->is_mask || has_indices;
    options->linear = options->linear && !plan->is_mask;
    if (plan->is_mask && !has_indices && has_alpha(*input, options))
        flatten_without_blending(plan, options);
    return follow_layout(plan, turned_size(&leader, leader.orientation),
                         turned_size(&follower, input->orientation), error);
}

bool hbi_prepare_further(hbi_worker *worker, const hbi_input *first, const hbi_input *further,
                         const hbi_preparation *preparation, const hbi_options *options,
                         hbi_image *sample, hbc_error *error) {
    *sample = (hbi_image){0};
    hbi_sample_request request = hbi_request_sample(further, preparation, options);
    return hbi_follow_first(first, &request, error) &&
           hbi_prepare(worker, &request.input, &request.preparation, &request.options, sample,
                       error);
}
