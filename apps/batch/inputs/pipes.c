/* Inputs that can be read only once. */
#include "inputs.h"

#include <errno.h>
#include <stdlib.h>

/* Returns the cause of a failure, or NULL. */
static const char *read_rest(opened_input *pipe, int64_t most) {
    size_t room = 1 << 16;
    pipe->whole = memcpy(allocated(malloc(room)), pipe->bytes, pipe->size);
    for (;;) {
        pipe->size += fread(pipe->whole + pipe->size, 1, room - pipe->size, pipe->stream);
        if ((int64_t)pipe->size > most)
            return "holding it needs more than the limit (--max-memory)";
        if (pipe->size < room)
            return ferror(pipe->stream) ? strerror(errno) : NULL;
        room += room / 4;
        pipe->whole = allocated(realloc(pipe->whole, room));
    }
}

void hold_pipes(item_list *list, int64_t most) {
    for (item *input = list->items; input < list->items + list->count; input++) {
        if (input->state != ITEM_WAITING || !input->details || !input->details->pipe)
            continue;
        const char *cause = read_rest(input->details->pipe, most);
        if (cause)
            fail_item(input, "%s", cause);
    }
}

hbi_input input_of_item(const item *input) {
    const opened_input *pipe = input->details ? input->details->pipe : NULL;
    if (!pipe)
        return (hbi_input){.path = input->path};
    if (pipe->whole)
        return (hbi_input){.bytes = pipe->whole, .size = pipe->size};
    return (hbi_input){.bytes = pipe->bytes, .size = pipe->size, .stream = pipe->stream};
}
