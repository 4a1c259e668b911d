#include "codecs/jpeg/jpeg.h"
#include "codecs/jpeg/markers.h"

#include <errno.h>
#include <jerror.h>
#include <string.h>

#define NEEDS_VERSION_3 " without libjpeg-turbo 3"

void hbi_jpeg_escape(struct jpeg_error_mgr *manager) {
    longjmp(((hbi_jpeg_failure *)manager)->escape, 1);
}

void hbi_jpeg_meet_damage(struct jpeg_error_mgr *manager, const char *cause) {
    hbi_jpeg_failure *failure = (hbi_jpeg_failure *)manager;
    if (failure->is_cut)
        hbc_fail(failure->error, HBC_ERROR_DATA, HBI_TRUNCATED);
    else
        hbc_fail(failure->error, HBC_ERROR_DATA, "bad JPEG: %s", cause);
    if (!failure->decoder || !hbi_salvage(failure->decoder, failure->error))
        hbi_jpeg_escape(manager);
}

/* Names a valid kind of file that libjpeg does not decode, if that is the error. */
static const char *refusal_for(const struct jpeg_error_mgr *manager) {
    int detail = manager->msg_parm.i[0];
    switch (manager->msg_code) {
    case JERR_BAD_PRECISION:
        return detail == 12 ? "12-bit JPEG cannot be read" NEEDS_VERSION_3 : NULL;
    case JERR_SOF_UNSUPPORTED:
        return detail == LOSSLESS_FRAME || detail == LOSSLESS_ARITHMETIC_FRAME
                   ? "lossless JPEG cannot be read" NEEDS_VERSION_3
                   : "hierarchical JPEG cannot be read";
    case JERR_EMPTY_IMAGE: return "JPEG with no size in its header (DNL) cannot be read";
    case JERR_FRACT_SAMPLE_NOTIMPL: return "JPEG with fractional subsampling cannot be read";
    default: return NULL;
    }
}

static void on_error(j_common_ptr jpeg) {
    hbc_error *error = ((hbi_jpeg_failure *)jpeg->err)->error;
    const char *refusal = refusal_for(jpeg->err);
    if (refusal) {
        hbc_fail(error, HBC_ERROR_DATA, "%s", refusal);
    } else if (jpeg->err->msg_code == JERR_FILE_WRITE) {
        hbc_fail(error, HBC_ERROR_SYSTEM, "%s", strerror(errno));
    } else if (jpeg->err->msg_code == JERR_OUT_OF_MEMORY) {
        hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    } else {
        char text[JMSG_LENGTH_MAX];
        jpeg->err->format_message(jpeg, text);
        hbc_fail(error, HBC_ERROR_DATA, "bad JPEG: %s", text);
    }
    hbi_jpeg_escape(jpeg->err);
}

/* Some webcams pad every interval. libjpeg may report the sum over several, so only the first
 * count tells padding from damage. */
static const char *note_for_stray_bytes(hbi_jpeg_failure *failure) {
    int count = failure->manager.msg_parm.i[0], marker = failure->manager.msg_parm.i[1];
    if (!hbi_jpeg_is_restart(marker)) {
        failure->has_gap = failure->has_gap || count > HBI_JPEG_STRAY_BYTES_ALLOWED;
        return "stray bytes before a marker";
    }
    failure->pads_restarts = failure->pads_restarts || count <= HBI_JPEG_STRAY_BYTES_ALLOWED;
    return failure->pads_restarts ? "stray bytes before a restart marker" : NULL;
}

/* Cameras and editors write these oddities into files whose pixels are whole. NULL for damage. */
static const char *note_for_warning(hbi_jpeg_failure *failure) {
    switch (failure->manager.msg_code) {
    case JWRN_EXTRANEOUS_DATA: return note_for_stray_bytes(failure);
    case JWRN_JFIF_MAJOR: return "an unknown JFIF version";
    case JWRN_ADOBE_XFORM: return "an unknown Adobe colour transform";
    case JWRN_NOT_SEQUENTIAL: return "invalid scan parameters";
    default: return NULL;
    }
}

static void on_message(j_common_ptr jpeg, int level) {
    bool is_warning = level < 0;
    if (!is_warning)
        return;
    hbi_jpeg_failure *failure = (hbi_jpeg_failure *)jpeg->err;
    const char *note = note_for_warning(failure);
    if (note) {
        hbi_decoder_note(failure->decoder, "%s", note);
        return;
    }
    char text[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, text);
    hbi_jpeg_meet_damage(jpeg->err, text);
}

struct jpeg_error_mgr *hbi_jpeg_catch(hbi_jpeg_failure *failure, hbi_decoder *decoder,
                                      hbc_error *error) {
    jpeg_std_error(&failure->manager);
    failure->manager.error_exit = on_error;
    failure->manager.emit_message = on_message;
    failure->decoder = decoder;
    failure->error = error;
    return &failure->manager;
}
