/* The coded bytes of a scan, a window at a time. A file follows each 0xFF of them with a zero, and
 * follows 0xFF with anything else to make a marker. The next restart marker in order becomes a
 * barrier, and any other marker ends the scan. */
#include "codecs/jpeg/entropy/parts.h"

#include <string.h>
#include <sys/param.h>

enum { PREFIX = 0xFF, FIRST_RESTART = 0xD0, RESTART_NUMBERS = 8 };

void hbi_scan_window_begin(hbi_scan_window *window, hbi_source *source, int64_t restart_count) {
    window->source = source;
    window->restarts_read = 0;
    window->restart_count = restart_count;
    window->is_last = false;
    window->size = window->restarts = 0;
}

static void drop(hbi_scan_window *window, size_t bytes, uint32_t restarts) {
    window->size -= bytes;
    memmove(window->bytes, window->bytes + bytes, window->size);
    window->restarts -= restarts;
    for (uint32_t i = 0; i < window->restarts; i++)
        window->barriers[i] = window->barriers[i + restarts] - 8 * bytes;
}

static void consume(hbi_source *source, size_t count) {
    source->next += count;
    source->available -= count;
}

/* Returns whether it stopped at a prefix, which it then consumes. */
static bool copy_plain_bytes(hbi_scan_window *window, size_t most) {
    hbi_source *source = window->source;
    size_t count = MIN(most, source->available);
    const uint8_t *prefix = memchr(source->next, PREFIX, count);
    if (prefix)
        count = prefix - source->next;
    memcpy(window->bytes + window->size, source->next, count);
    window->size += count;
    consume(source, count + (prefix != NULL));
    return prefix;
}

static void read_after_prefix(hbi_scan_window *window) {
    uint8_t byte = *window->source->next;
    if (byte == 0) {
        window->bytes[window->size++] = PREFIX;
    } else if (window->restarts_read < window->restart_count &&
               byte == FIRST_RESTART + window->restarts_read % RESTART_NUMBERS) {
        window->restarts_read++;
        window->barriers[window->restarts++] = 8 * window->size;
        memset(window->bytes + window->size, 0xFF, BARRIER_SIZE);
        window->size += BARRIER_SIZE;
    } else {
        window->is_last = true;
        window->marker = byte;
        return;
    }
    consume(window->source, 1);
}

/* The end of the file may end the scan, but not half a marker or a failure to read. */
static bool refill(hbi_scan_window *window, bool met_prefix) {
    hbc_error error = {0};
    if (hbi_source_refill(window->source, &error))
        return true;
    window->is_last = true;
    window->marker = EOF;
    return error.status == HBC_ERROR_DATA && !met_prefix;
}

bool hbi_scan_window_slide(hbi_scan_window *window, size_t bytes, uint32_t restarts, size_t size) {
    drop(window, bytes, restarts);
    while (window->size < size && !window->is_last) {
        bool met_prefix = copy_plain_bytes(window, size - window->size);
        if (window->source->available == 0 && !refill(window, met_prefix))
            return false;
        if (met_prefix)
            read_after_prefix(window);
    }
    window->barriers[window->restarts] = 8 * window->size;
    memset(window->bytes + window->size, 0xFF, 2 * BARRIER_SIZE);
    return true;
}

bool hbi_scan_window_finish(hbi_scan_window *window) {
    hbi_source *source = window->source;
    if (!window->is_last || window->marker == PREFIX)
        return false;
    if (window->marker == EOF)
        return true;
    if (source->next == source->buffer) /* the prefix was the last byte of the buffer before */
        return hbi_source_return(source, hbi_source_place(source) - 1);
    source->next--;
    source->available++;
    return true;
}
