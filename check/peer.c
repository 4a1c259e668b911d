#include "peer.h"

#include "system.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LINE_SIZE = 1024 };

struct Peer {
    pid_t process;
    FILE *requests, *replies;
    char version[LINE_SIZE], reply[LINE_SIZE];
};

static bool stopped_answering(hbc_error *error) {
    return hbc_fail(error, HBC_ERROR_SYSTEM, "its process ended without an answer");
}

static bool read_line(Peer *peer, char line[LINE_SIZE], hbc_error *error) {
    static const char failure[] = "error: ";
    if (fflush(peer->requests) != 0 || !fgets(line, LINE_SIZE, peer->replies))
        return stopped_answering(error);
    line[strcspn(line, "\n")] = '\0';
    return strncmp(line, failure, strlen(failure)) != 0 ||
           hbc_fail(error, HBC_ERROR_SYSTEM, "%s", line + strlen(failure));
}

Peer *peer_start(char *const *command, hbc_error *error) {
    enum { READ, WRITE };
    int requests[2], replies[2];
    if (pipe2(requests, O_CLOEXEC) != 0 || pipe2(replies, O_CLOEXEC) != 0) {
        hbc_fail(error, HBC_ERROR_SYSTEM, "cannot make a pipe: %s", strerror(errno));
        return NULL;
    }
    signal(SIGPIPE, SIG_IGN);
    Peer *peer = allocated(calloc(1, sizeof *peer));
    peer->requests = allocated(fdopen(requests[WRITE], "w"));
    peer->replies = allocated(fdopen(replies[READ], "r"));
    Streams streams = {requests[READ], replies[WRITE], STDERR_FILENO};
    bool started = start_process(command, streams, &peer->process, error);
    close(requests[READ]);
    close(replies[WRITE]);
    if (started && read_line(peer, peer->version, error))
        return peer;
    peer_stop(peer);
    return NULL;
}

void peer_stop(Peer *peer) {
    fclose(peer->requests);
    fclose(peer->replies);
    if (peer->process > 0)
        waitpid(peer->process, NULL, 0);
    free(peer);
}

const char *peer_version(const Peer *peer) {
    return peer->version;
}

bool peer_load(Peer *peer, const hbi_image *in, hbc_error *error) {
    fprintf(peer->requests, "load %d %d %d\n", in->width, in->height, in->channels);
    fwrite(in->pixels, in->stride, in->height, peer->requests);
    return read_line(peer, peer->reply, error);
}

HBC_PRINTF(3, 0) static bool ask(Peer *peer, hbc_error *error, const char *format, va_list values) {
    vfprintf(peer->requests, format, values);
    putc('\n', peer->requests);
    return read_line(peer, peer->reply, error);
}

const char *peer_ask(Peer *peer, hbc_error *error, const char *format, ...) {
    va_list values;
    va_start(values, format);
    bool answered = ask(peer, error, format, values);
    va_end(values);
    return answered ? peer->reply : NULL;
}

static bool parse_reply(const Peer *peer, double *number, hbc_error *error) {
    char *end = NULL;
    *number = strtod(peer->reply, &end);
    return (!*end && *number > 0 && isfinite(*number)) ||
           hbc_fail(error, HBC_ERROR_DATA, "it answered '%s', not a positive number", peer->reply);
}

bool peer_ask_number(Peer *peer, double *number, hbc_error *error, const char *format, ...) {
    va_list values;
    va_start(values, format);
    bool answered = ask(peer, error, format, values);
    va_end(values);
    return answered && parse_reply(peer, number, error);
}

bool peer_ask_pixels(Peer *peer, const hbi_image *out, hbc_error *error, const char *format, ...) {
    va_list values;
    va_start(values, format);
    bool answered = ask(peer, error, format, values);
    va_end(values);
    size_t size = (size_t)out->stride * out->height;
    double sent = 0;
    if (!answered || !parse_reply(peer, &sent, error))
        return false;
    if (sent == (double)size)
        return fread(out->pixels, 1, size, peer->replies) == size || stopped_answering(error);
    /* Skipping the bytes keeps the conversation in step for the next case. */
    for (size_t skipped = 0; (double)skipped < sent; skipped++)
        if (getc(peer->replies) == EOF)
            break;
    return hbc_fail(error, HBC_ERROR_DATA, "wrong output: %.0f bytes, not %zu", sent, size);
}
