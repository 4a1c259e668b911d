/* Makes the pictures of a sample in memory: its own, and further ones such as masks. */
#include "samples.h"

#include "folders.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

bool prepare_in_memory(const batch_job *job, const hbi_input *further, const hbi_preparation *plan,
                       const hbi_options *options, coded_picture *made, hbc_error *error) {
    *made = (coded_picture){0};
    const hbi_input *own = batch_input(job);
    FILE *memory = allocated(open_memstream(&made->bytes, &made->size));
    bool is_made =
        hbi_prepare_coded(job->worker->library, further ? own : NULL, further ? further : own, plan,
                          options, &(hbi_output){.stream = memory}, &made->sides, error);
    return (fclose(memory) == 0 && made->bytes)
               ? is_made
               : hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
}

/* Masks from --masks */

/* A smaller copy has had its sides rounded, so it may be off by less than one of its pixels. */
static bool have_same_aspect(hbi_header a, hbi_header b) {
    return llabs((int64_t)a.width * b.height - (int64_t)a.height * b.width) <
           MAX(MAX(a.width, a.height), MAX(b.width, b.height));
}

static bool read_sides(hbi_input input, hbi_options options, bool as_stored, hbi_header *header,
                       hbc_error *error) {
    input.findings = NULL;
    options.no_rotate = options.no_rotate || as_stored;
    return hbi_probe(&input, &options, header, error);
}

/* A mask with no orientation of its own is turned with its image. */
static bool lies_as_stored(const batch_job *job, const hbi_input *mask, hbi_header upright_mask) {
    hbi_options options = job->run->settings->image;
    hbi_header image, stored_mask;
    hbc_error ignored = {0};
    return read_sides(*batch_input(job), options, true, &image, &ignored) &&
           read_sides(*mask, options, true, &stored_mask, &ignored) &&
           stored_mask.width == upright_mask.width && have_same_aspect(image, stored_mask);
}

/* The library would resize a further picture of another shape on its own, but such a mask must be
 * that of another image. */
static bool check_mask_shape(const batch_job *job, const hbi_input *mask, hbi_header image,
                             hbc_error *error) {
    hbi_header own;
    return read_sides(*mask, job->run->settings->image, false, &own, error) &&
           (have_same_aspect(image, own) || lies_as_stored(job, mask, own) ||
            hbc_fail(error, HBC_ERROR_DATA, "it is %d x %d, but the image is %d x %d", own.width,
                     own.height, image.width, image.height));
}

bool check_mask_row(const hbi_image *mask, hbc_error *error) {
    return (mask->channels == 1 && !mask->is_16_bit) ||
           hbc_fail(error, HBC_ERROR_DATA,
                    "the mask is %s, and the array has one byte for each pixel; use --to "
                    "files or webdataset",
                    mask->is_16_bit ? "16 bits deep" : "in colour");
}

static bool prepare_mask_row(const batch_job *job, const hbi_input *mask,
                             const hbi_preparation *plan, coded_picture *made, hbc_error *error) {
    hbi_image row = {0};
    bool is_made = hbi_prepare_further(job->worker->library, batch_input(job), mask, plan,
                                       &job->run->settings->image, &row, error) &&
                   check_mask_row(&row, error);
    if (is_made) {
        made->size = (size_t)row.width * row.height;
        made->bytes = memcpy(allocated(malloc(made->size)), row.pixels, made->size);
    }
    hbi_image_free(&row);
    return is_made;
}

/* Further pictures */

/* A sample's pictures cannot all be replaced in one step, and half of them would not line up. */
static bool check_not_in_place(const batch_job *job, const sidecar_file *picture,
                               hbc_error *error) {
    const destination *outputs = &job->run->outputs;
    if (outputs->shared || outputs->kind == TO_STANDARD_OUTPUT || job->item->is_member)
        return true;
    if (picture->is_from_masks && job->item->is_in_place)
        return hbc_fail(
            error, HBC_ERROR_DATA,
            "it would no longer fit an image that is replaced; give -o a folder of its own");
    char *output = output_path(outputs, job->item, 0),
         *path = sidecar_path(contents_of(job), picture, output);
    bool is_in_place = are_one_file(path, picture->path);
    free(path);
    free(output);
    return !is_in_place ||
           hbc_fail(error, HBC_ERROR_DATA, "it would be replaced; give -o a folder of its own");
}

static bool prepare_further(const batch_job *job, const sidecar_file *picture,
                            const hbi_input *input, coded_picture *made, hbc_error *error) {
    const prep_settings *own = batch_settings_of(job);
    hbi_format format = HBI_FORMAT_PNG;
    if (!picture->is_from_masks && !hbi_format_of_input(input, &format, error))
        return false;
    hbi_options chosen = options_in_format(&own->batch, sample_format_for(format));
    hbi_preparation plan = own->preparation;
    plan.is_mask =
        plan.is_mask || (names_a_mask(picture->field) && chosen.format == HBI_FORMAT_PNG);
    /* The default of --masks has been checked only against those masks. */
    bool takes_index =
        picture->is_from_masks || (own->has_ignore_index && takes_ignore_index(picture->field));
    plan.ignore_index = plan.is_mask && takes_index ? own->ignore_index : 0;
    if (picture->is_from_masks && writes_mask_array(own))
        return prepare_mask_row(job, input, &plan, made, error);
    return prepare_in_memory(job, input, &plan, &chosen, made, error);
}

/* "seg.tif" becomes "seg.png", since a loader decodes a field by its extension. */
static bool rename_if_converted(const contents *held, sidecar_file *picture, hbc_error *error) {
    const char *dot = strrchr(picture->field, '.'), *extension = dot ? dot + 1 : picture->field;
    hbi_format named = hbi_format_of_path(picture->path);
    if (picture->is_from_masks || !is_converted(named))
        return true;
    char *field = formatted("%.*s%s", (int)(extension - picture->field), picture->field,
                            hbi_format_extension(sample_format_for(named)));
    if (sidecar_named(held, field)) {
        hbc_fail(error, HBC_ERROR_DATA, "it would become %s, which the sample has already", field);
        free(field);
        return false;
    }
    free(picture->field);
    picture->field = field;
    return true;
}

/* `image` is the header of the job's own picture. */
static bool remake(const batch_job *job, sidecar_file *picture, hbi_header image,
                   hbc_error *error) {
    hbi_findings findings = {0};
    hbi_input input = {.bytes = picture->bytes, .size = picture->size, .findings = &findings};
    coded_picture made = {0};
    bool is_made = (!picture->is_from_masks || check_mask_shape(job, &input, image, error)) &&
                   prepare_further(job, picture, &input, &made, error);
    free(picture->bytes);
    picture->bytes = made.bytes;
    picture->size = made.size;
    if (is_made && (*findings.notes || findings.is_salvaged) &&
        !job->item->details->was_done_earlier)
        batch_remark(job, findings.is_salvaged ? BATCH_WARNING : BATCH_NOTE, "its %s: %s%s",
                     picture->field, findings.is_salvaged ? "salvaged: " : "", findings.notes);
    return is_made;
}

/* A dry run wants the bytes only where an earlier run may have left the same. */
static bool needs_bytes(const batch_job *job) {
    return !job->run->settings->dry_run || job->item->details->was_done_earlier;
}

bool remake_further_pictures(const batch_job *job, hbc_error *error) {
    for (size_t i = 0; i < contents_of(job)->sidecar_count; i++) {
        sidecar_file *picture = &contents_of(job)->sidecars[i];
        hbi_header image;
        hbc_error cause = {0};
        if (!picture->is_picture)
            continue;
        if (!start_worker(job) ||
            !read_sides(*batch_input(job), job->run->settings->image, false, &image, error))
            return false;
        if (!(check_not_in_place(job, picture, &cause) &&
              (!needs_bytes(job) || remake(job, picture, image, &cause)) &&
              rename_if_converted(contents_of(job), picture, &cause)))
            return hbc_fail(error, cause.status, "its %s%s: %s",
                            picture->is_from_masks ? "mask " : "",
                            picture->is_from_masks ? picture->path : picture->field, cause.message);
    }
    return true;
}
