#include "printable.h"

#include "allocation.h"

#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

static bool is_control(wchar_t character) {
    return character < 0x20 || (character >= 0x7f && character <= 0x9f);
}

/* Unicode's Bidi_Control characters, and the line and paragraph separators that lie among them. */
static bool reorders_text(wchar_t character) {
    return character == 0x061c || character == 0x200e || character == 0x200f ||
           (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

/* Returns the count of bytes that it took. */
static size_t write_next(FILE *copy, const char *text, size_t left, line_policy lines) {
    size_t plain = 0;
    while (text[plain] >= ' ' && text[plain] <= '~')
        plain++;
    if (plain > 0) {
        fwrite(text, 1, plain, copy);
        return plain;
    }
    wchar_t character = 0;
    size_t length = mbrtowc(&character, text, left, &(mbstate_t){0});
    if (length > left) {
        fprintf(copy, "\\x%02x", (unsigned char)*text);
        return 1;
    }
    bool is_layout = lines == KEEPING_LINES && (character == '\n' || character == '\t');
    if (is_layout || !(is_control(character) || reorders_text(character)))
        fwrite(text, 1, length, copy);
    else
        fprintf(copy, character < ' ' ? "\\x%02x" : "\\u%04x", (unsigned)character);
    return length;
}

static locale_t utf8;

/* The first conversion loads the locale's converter, which threads must not race to do. */
static void load_utf8(void) {
    utf8 = allocated(newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL));
    locale_t earlier = uselocale(utf8);
    mbrtowc(NULL, "", 1, &(mbstate_t){0});
    uselocale(earlier);
}

char *printable(const char *text, line_policy lines) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_utf8);
    locale_t earlier = uselocale(utf8);
    char *result = NULL;
    size_t size = 0;
    FILE *copy = allocated(open_memstream(&result, &size));
    for (const char *end = text + strlen(text); text < end;)
        text += write_next(copy, text, (size_t)(end - text), lines);
    fclose(copy);
    uselocale(earlier);
    return allocated(result);
}

void print_error(const char *program, const hbc_error *error) {
    char *message = printable(error->message, KEEPING_LINES);
    fprintf(stderr, "%s: %s\n", program, message);
    free(message);
}

void print_notice(const char *message, void *program) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static void *printed;
    pthread_mutex_lock(&lock);
    if (add_to_set(&printed, message)) {
        char *line = printable(message, ONE_LINE);
        fprintf(stderr, "%s%s: %s\n", isatty(STDERR_FILENO) ? "\r\033[K" : "", (char *)program,
                line);
        free(line);
    }
    pthread_mutex_unlock(&lock);
}
