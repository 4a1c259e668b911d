/* Records of comma-separated values, quoted as in RFC 4180. */
#ifndef BATCH_CSV_H
#define BATCH_CSV_H

#include "allocation.h"

#include <stdio.h>

typedef struct {
    FILE *stream;
    char separator;
    size_t line; /* the count of line ends that have been read */
} csv_reader;

/* Adds the next record's fields to the list. Returns false at the end, or on an error. */
bool read_csv_record(csv_reader *reader, string_list *fields, hbc_error *error);

#endif
