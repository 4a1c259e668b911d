/* Files with a JSON object on each line. */
#ifndef BATCH_JSON_LINES_H
#define BATCH_JSON_LINES_H

#include <jansson.h>
#include <stdbool.h>

/* The line goes in one write, so threads and processes may append to one file. Returns an errno,
 * or 0. */
int write_line(int file, const char *line);
/* Likewise. Takes the object. */
int write_json_line(int file, json_t *object);

/* JSON holds only Unicode, so each byte that is not UTF-8 becomes U+FFFD. */
json_t *json_of_text(const char *text);
/* Sets `key`, and if the path is not UTF-8 also KEY_hex, which has its true bytes. */
void set_json_path(json_t *object, const char *key, const char *path);

#endif
