/* The second pass through archives, which hands members to the threads that work on them.
 *
 * An archive is read from start to end, so a sample can take only the entries that lie between
 * those of the sample before it and the next picture. Any other is a stray: a caption that tar put
 * far from its picture, or the target of a hard link. An extra pass first copies the strays to a
 * temporary file, so that memory holds only the samples in hand. */
#ifndef BATCH_ARCHIVE_CURSOR_H
#define BATCH_ARCHIVE_CURSOR_H

#include "items.h"

#include <pthread.h>

typedef struct {
    uint32_t entry;
    int64_t offset, size; /* in the temporary file; the size is negative until it is there */
    char *problem;        /* may be NULL */
} stray_entry;

typedef struct {
    const char *path;
    void *archive;
    uint32_t entries_read;
    stray_entry *strays; /* in order */
    size_t stray_count;
    FILE *copies; /* may be NULL */
} open_archive;

typedef struct {
    const batch_settings *settings;
    const attachment_list *attachments;
    member **wanted; /* in order; not the items, which other threads write to */
    size_t count;

    pthread_mutex_t lock;
    size_t next; /* those before it have been read */
    open_archive current;
} archive_cursor;

/* For the members that are waiting. */
void open_cursor(archive_cursor *cursor, const batch_settings *settings, const item_list *list);
/* An archive cannot go back, so this reads the earlier members too. They wait only for threads
 * that have them in hand, since items are handed out in order. */
contents take_member(archive_cursor *cursor, const item *input);
/* One that is zeroed may be closed too. */
void close_cursor(archive_cursor *cursor);

#endif
