#include "peer.h"
#include "peers.h"

#include <math.h>

static bool time_case(Peer *peer, CaseResults *results, hbc_error *error) {
    const int *size = results->sizes->sizes;
    return !results->is_timed ||
           peer_ask_number(peer, &results->pytorch_seconds, error, "time-case %d %d %d %d %d %d",
                           size[0], size[1], size[2], size[3], size[4], size[5]);
}

char *time_pytorch(const Workload *workload, CaseResults *cases, size_t count, hbc_error *error) {
    char *command[] = {"/usr/bin/env", "python3", "-B", PYTORCH_PEER, (char *)workload->name, NULL};
    Peer *peer = peer_start(command, error);
    if (!peer)
        return NULL;
    bool answered = true;
    for (size_t i = 0; answered && i < count; i++)
        answered = time_case(peer, &cases[i], error);
    for (size_t i = 0; !answered && i < count; i++)
        cases[i].pytorch_seconds = NAN;
    char *description = answered ? formatted("%s", peer_version(peer)) : NULL;
    peer_stop(peer);
    return description;
}
