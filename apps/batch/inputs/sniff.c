#include "inputs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    item *items;
    const batch_settings *settings;
    const archive_test *archives; /* may be NULL */
    batch_console *console;
} sniffer;

static bool is_named_like_input(const sniffer *all, const char *path) {
    return is_named_like(all->settings->medium, path) ||
           (all->archives && !is_macos_metadata(path) && all->archives->by_name(path));
}

/* A file that the user named is meant as a picture, so its bytes need no name to bear them out. */
static hbi_format format_of(const item *input, const opened_input *file) {
    const char *name = is_macos_metadata(input->path) ? "" : input->path;
    hbi_format format = hbi_format_of_file(name, file->bytes, file->size);
    if (format == HBI_FORMAT_UNKNOWN && !input->met_in_folder)
        hbi_format_of_input(&(hbi_input){.bytes = file->bytes, .size = file->size}, &format,
                            &(hbc_error){0});
    return format;
}

static bool read_signature(item *input, opened_input *file, struct stat *status, hbc_error *error) {
    /* The hash comes first, so that an input which cannot be opened is not overwritten. */
    if (stat_item(input, status) != 0)
        return hbc_fail(error, HBC_ERROR_SYSTEM, "%s", strerror(errno));
    input->file_hash = hash_of_file(identity_of(status));
    file->stream = is_standard_input(input) ? stdin : fopen(input->path, "rbe");
    if (!file->stream)
        return hbc_fail(error, HBC_ERROR_SYSTEM, "%s", strerror(errno));
    if (file->stream != stdin && S_ISREG(status->st_mode)) /* a buffer would cost a system call */
        setbuf(file->stream, NULL);
    file->size = fread(file->bytes, 1, sizeof file->bytes, file->stream);
    if (ferror(file->stream))
        return hbc_fail(error, HBC_ERROR_SYSTEM, "%s", strerror(errno));
    if (file->size == 0)
        return hbc_fail(error, HBC_ERROR_DATA, "the file is empty");
    input->format = format_of(input, file);
    return true;
}

static void set_aside(const sniffer *all, item *input, const hbc_error *error) {
    const batch_settings *settings = all->settings;
    bool fits = hbi_format_holds(input->format, settings->medium);
    /* What could not be read may be a picture, or a whole folder of them. */
    bool is_known_other = !fits && error->status != HBC_ERROR_SYSTEM;
    if (input->met_in_folder &&
        (is_raw_file(input) || (is_known_other && !is_named_like_input(all, input->path)))) {
        input->state = ITEM_PASSED_OVER;
    } else if (settings->advice && !fits && input->format != HBI_FORMAT_UNKNOWN) {
        fail_item(input, "%s; %s", error->message, settings->advice);
    } else {
        fail_item(input, "%s", error->message);
    }
}

static bool check_readable(const sniffer *all, item *input, bool is_pipe, hbc_error *error) {
    hbc_error cause = {0};
    if (hbi_check_readable_as(all->settings->medium, input->format, &cause))
        return true;
    bool may_be_archive = all->archives && !is_macos_metadata(input->path);
    input->is_archive = may_be_archive && !is_pipe &&
                        (all->archives->by_name(input->path) ||
                         (!input->met_in_folder && all->archives->by_bytes(input->path)));
    return input->is_archive ||
           hbc_fail(error, cause.status, "%s%s", cause.message,
                    may_be_archive && is_pipe ? "; an archive cannot come from a pipe" : "");
}

static bool sniff_item(void *shared, size_t index, int thread) {
    (void)thread;
    const sniffer *all = shared;
    item *input = &all->items[index];
    advance(all->console, true);
    if (input->state != ITEM_WAITING)
        return true;
    opened_input file = {0};
    struct stat status = {0};
    hbc_error error = {0};
    bool is_read = read_signature(input, &file, &status, &error);
    bool is_pipe = is_standard_input(input) || !S_ISREG(status.st_mode);
    if (!is_read || !check_readable(all, input, is_pipe, &error)) {
        set_aside(all, input, &error);
    } else if (is_pipe) {
        details_of(input)->pipe = allocated(malloc(sizeof file));
        *input->details->pipe = file;
        return true;
    }
    if (file.stream && file.stream != stdin)
        fclose(file.stream);
    return true;
}

void sniff_items(item_list *list, const batch_settings *settings, const archive_test *archives,
                 batch_console *console) {
    begin_stage(console, STAGE_CHECKING, list->count);
    run_in_parallel(sniff_item, &(sniffer){list->items, settings, archives, console}, list->count,
                    settings->threads);
}
