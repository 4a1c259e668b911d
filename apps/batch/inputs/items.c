#include "inputs.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* Names lie end to end, since malloc would add half as much again to a short one. */
struct name_block {
    name_block *previous;
    size_t used, size;
    _Alignas(void *) char text[];
};

uint32_t hash_of_file(file_identity file) {
    uint64_t digest = digest_number(digest_number(EMPTY_DIGEST, file.device), file.inode);
    return (uint32_t)(digest % 0xffffff) + 1;
}

void *keep_bytes(item_list *list, size_t needed, size_t alignment) {
    enum { BLOCK_SIZE = 1 << 16 };
    name_block *block = list->names;
    if (!block || roundup(block->used, alignment) + needed > block->size) {
        size_t size = MAX(needed, BLOCK_SIZE);
        block = allocated(malloc(sizeof *block + size));
        *block = (name_block){.previous = list->names, .size = size};
        list->names = block;
    }
    size_t start = roundup(block->used, alignment);
    block->used = start + needed;
    return block->text + start;
}

const char *keep_path(item_list *list, const char *start, const char *end) {
    char *path = keep_bytes(list, strlen(start) + strlen(end) + 1, 1);
    stpcpy(stpcpy(path, start), end);
    return path;
}

item *add_item(item_list *list, const char *path) {
    if (list->count == INT32_MAX) /* an item_table numbers them in 32 bits */
        errx(EXIT_FAILURE, "there are too many inputs");
    list->items = with_room(list->items, list->count, &list->capacity, sizeof *list->items);
    item *added = &list->items[list->count++];
    /* A path too long for the field is too long to be opened. */
    *added = (item){.path = path, .mirrored_from = (uint16_t)(basename(path) - path)};
    return added;
}

size_t count_items(const item_list *list, item_state state) {
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++)
        count += list->items[i].state == state;
    return count;
}

size_t count_inputs(const item_list *list) {
    return list->count - count_items(list, ITEM_PASSED_OVER);
}

bool works_in_place(const item_list *list) {
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].is_in_place)
            return true;
    return false;
}

void free_items(item_list *list) {
    for (size_t i = 0; i < list->count; i++)
        drop_details(&list->items[i]);
    free(list->items);
    while (list->names) {
        name_block *last = list->names;
        list->names = last->previous;
        free(last);
    }
    list_free(&list->marked_folders);
    list_free(&list->top_folders);
    list_free(&list->around_outputs);
}

item_details *details_of(item *input) {
    if (!input->details)
        input->details = allocated(calloc(1, sizeof *input->details));
    return input->details;
}

void drop_details(item *input) {
    item_details *details = input->details;
    if (!details)
        return;
    if (details->pipe) {
        fclose(details->pipe->stream);
        free(details->pipe->whole);
    }
    if (details->held_output)
        details->free_held_output(details->held_output);
    free(details->pipe);
    free(details->message);
    free(details->sizes);
    free(details);
    input->details = NULL;
}

HBC_PRINTF(3, 0)
static void settle_item(item *input, item_state state, const char *format, va_list arguments) {
    item_details *details = details_of(input);
    free(details->message);
    details->message = formatted_from(format, arguments);
    input->state = state;
}

void fail_item(item *failed, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    settle_item(failed, ITEM_FAILED, format, arguments);
    va_end(arguments);
}

void filter_out(item *dropped, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    settle_item(dropped, ITEM_PASSED_OVER, format, arguments);
    va_end(arguments);
}

bool is_filtered_out(const item *input) {
    return input->state == ITEM_PASSED_OVER && input->details && input->details->message;
}

bool is_standard_input(const item *input) {
    return strcmp(input->path, "-") == 0;
}

bool is_plain_file(const item *input) {
    return !input->is_member && !(input->details && input->details->pipe);
}

const char *item_name(const item *input) {
    return is_standard_input(input) ? "standard input" : input->path;
}

static const member_origin *origin_of(const item *input) {
    return (const member_origin *)input->path - 1;
}

const char *mirrored_part(const item *input) {
    if (input->is_member)
        return origin_of(input)->mirrored;
    return is_standard_input(input) ? "stdin" : input->path + input->mirrored_from;
}

int stat_item(const item *input, struct stat *status) {
    if (input->is_member)
        return stat(origin_of(input)->archive, status);
    return is_standard_input(input) ? fstat(STDIN_FILENO, status) : stat(input->path, status);
}

bool item_is_file(const item *input, file_identity file) {
    struct stat status;
    return input->file_hash == hash_of_file(file) && stat_item(input, &status) == 0 &&
           is_same_file(identity_of(&status), file);
}

bool is_macos_metadata(const char *path) {
    return strncmp(basename(path), "._", 2) == 0;
}

bool is_named_like(hbi_medium medium, const char *path) {
    hbi_format format = hbi_format_of_path(path);
    return hbi_format_holds(format, medium) && format != HBI_FORMAT_CAMERA_RAW &&
           !is_macos_metadata(path);
}

/* The dot that starts a hidden file's name starts no extension. */
size_t length_without_extension(const char *path) {
    const char *name = basename(path);
    const char *dot = strrchr(name, '.');
    return dot && dot != name ? (size_t)(dot - path) : strlen(path);
}
