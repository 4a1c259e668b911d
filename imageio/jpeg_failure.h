/* Turns libjpeg's errors, and those of its warnings that mean lost pixels, into an hbc_error and
 * a jump. Every function that enters libjpeg sets `escape` first. */
#ifndef IMAGEIO_JPEG_FAILURE_H
#define IMAGEIO_JPEG_FAILURE_H

#include "decoder.h"

#include <jpeglib.h>
#include <setjmp.h>
#include <stdnoreturn.h>

/* Writers leave a few after coded data. More may mean that damage threw the decoder off. */
enum { HBI_JPEG_STRAY_BYTES_ALLOWED = 32 };

typedef struct {
    struct jpeg_error_mgr manager;
    jmp_buf escape;
    hbc_error *error;
    hbi_decoder *decoder; /* takes the notes; NULL in writing */
    bool pads_restarts;
    bool has_gap; /* more stray bytes than writers leave, zeros included, came before a marker */
    bool is_cut;  /* the file has ended within a scan, so any damage from here on is that */
} hbi_jpeg_failure;

/* Returns the value for the `err` field of libjpeg's object. */
struct jpeg_error_mgr *hbi_jpeg_catch(hbi_jpeg_failure *failure, hbi_decoder *decoder,
                                      hbc_error *error);
/* Leaves libjpeg, for an error that is already recorded. */
noreturn void hbi_jpeg_escape(struct jpeg_error_mgr *manager);
/* For damage that libjpeg can decode past. Returns only if the picture is being salvaged. */
void hbi_jpeg_meet_damage(struct jpeg_error_mgr *manager, const char *cause);

static inline hbi_jpeg_failure *hbi_jpeg_failure_of(j_decompress_ptr jpeg) {
    return (hbi_jpeg_failure *)jpeg->err;
}

static inline bool hbi_jpeg_is_restart(int marker) {
    return marker >= JPEG_RST0 && marker <= JPEG_RST0 + 7;
}

#endif
