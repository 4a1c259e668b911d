/* Another library, in a process of its own that times its own calls.
 *
 * The process prints its version on a line, and then answers each line on its standard input with
 * one on its standard output. Pixels follow their line, dense. A reply that starts with "error: "
 * is a failure, and says why. protocol.py is the other side, and docs/benchmarks.md lists the
 * requests:
 *
 *     load 640 480 3, and the pixels   ->  loaded
 *     blur 2 default                   ->  921600, and the pixels
 *     time-blur 2 default 4            ->  0.0012
 */
#ifndef CHECK_PEER_H
#define CHECK_PEER_H

#include "hbimage_pipelines.h"

typedef struct Peer Peer;

/* `command` ends with NULL. From here on SIGPIPE is ignored, so that a peer's death is an error. */
Peer *peer_start(char *const *command, hbc_error *error);
void peer_stop(Peer *peer);
const char *peer_version(const Peer *peer);

/* Sets the input of the requests that follow. */
bool peer_load(Peer *peer, const hbi_image *in, hbc_error *error);

/* Each of these sends a request that is formatted as by printf. */

/* The reply lasts until the next request. */
const char *peer_ask(Peer *peer, hbc_error *error, const char *format, ...) HBC_PRINTF(3, 4);
/* The number must be positive. */
bool peer_ask_number(Peer *peer, double *number, hbc_error *error, const char *format, ...)
    HBC_PRINTF(4, 5);
/* The pixels must fill `out` exactly. */
bool peer_ask_pixels(Peer *peer, const hbi_image *out, hbc_error *error, const char *format, ...)
    HBC_PRINTF(4, 5);

#endif
