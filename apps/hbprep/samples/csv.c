#include "samples.h"

#include <stdlib.h>

typedef struct {
    char *bytes;
    size_t size, capacity;
} growing_text;

static void append(growing_text *text, int byte) {
    text->bytes = with_room(text->bytes, text->size, &text->capacity, sizeof *text->bytes);
    text->bytes[text->size++] = (char)byte;
}

/* Each of CRLF, CR and LF comes as a newline. */
static int next_byte(csv_reader *reader) {
    int byte = getc_unlocked(reader->stream);
    if (byte == '\r') {
        int next = getc_unlocked(reader->stream);
        if (next != '\n')
            ungetc(next, reader->stream);
        byte = '\n';
    }
    reader->line += byte == '\n';
    return byte;
}

/* Reads on from the opening quote, and returns the byte that follows the closing one. */
static int read_quoted(csv_reader *reader, growing_text *text, hbc_error *error) {
    for (int byte = next_byte(reader); byte != EOF; byte = next_byte(reader)) {
        if (byte == '"') {
            byte = next_byte(reader);
            if (byte != '"')
                return byte;
        }
        append(text, byte);
    }
    hbc_fail(error, HBC_ERROR_DATA, "a quote is never closed");
    return EOF;
}

/* Spaces around a field are padding, unless they are within its quotes. Returns the byte that ends
 * the field. */
static int read_field(csv_reader *reader, growing_text *text, hbc_error *error) {
    int byte = next_byte(reader);
    while (byte == ' ')
        byte = next_byte(reader);
    if (byte == '"')
        byte = read_quoted(reader, text, error);
    size_t kept = text->size;
    for (; byte != EOF && byte != '\n' && byte != reader->separator; byte = next_byte(reader)) {
        append(text, byte);
        kept = byte == ' ' ? kept : text->size;
    }
    text->size = kept;
    append(text, '\0');
    return byte;
}

bool read_csv_record(csv_reader *reader, string_list *fields, hbc_error *error) {
    growing_text text = {0};
    int end = 0;
    do {
        text.size = 0;
        end = read_field(reader, &text, error);
        list_add(fields, "%s", text.bytes);
    } while (end == reader->separator);
    bool is_record = end != EOF || fields->count > 1 || text.size > 1;
    free(text.bytes);
    return is_record && error->status == HBC_OK;
}
