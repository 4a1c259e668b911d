#include "weights_text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BETWEEN_CELLS " \t,;\""

typedef struct {
    const char *start;
    size_t length; /* 0 at the end of the line */
} Cell;

static Cell cell_from(const char *at) {
    at += strspn(at, BETWEEN_CELLS);
    return (Cell){at, strcspn(at, BETWEEN_CELLS "\n")};
}

static Cell cell_after(Cell cell) {
    return cell_from(cell.start + cell.length);
}

/* The first cell from here on, in whichever line. Its length is 0 at the end of the text. */
static Cell row_from(const char *at) {
    return cell_from(at + strspn(at, BETWEEN_CELLS "\n"));
}

static Cell row_after(Cell cell) {
    return row_from(strchrnul(cell.start, '\n'));
}

static int length_of(Cell cell, Cell (*next)(Cell)) {
    int length = 0;
    for (; cell.length > 0; cell = next(cell))
        length++;
    return length;
}

static void blank_line(char *line) {
    memset(line, ' ', strcspn(line, "\n"));
}

char hbi_take_separator_line(char *text) {
    const char *at = text + strspn(text, " \"");
    if (strncasecmp(at, "sep=", 4) != 0 || !at[4] || !strchr(",;|\t ", at[4]))
        return 0;
    char separator = at[4];
    blank_line(text);
    return separator;
}

/* Titles */

/* A missing value, or a typo of a letter for the digit that it looks like. */
static bool stands_for_number(Cell cell) {
    static const char *const missing[] = {"nan", "inf", "infinity", "na", "n/a", "null", "none"};
    for (size_t i = 0; i < HBC_COUNT(missing); i++)
        if (strlen(missing[i]) == cell.length && !strncasecmp(cell.start, missing[i], cell.length))
            return true;
    return strspn(cell.start, "OoIl0123456789.") == cell.length;
}

static bool is_word(Cell cell) {
    /* In UTF-8, signs such as a quarter come before these, and wide digits after. */
    enum { FIRST_LETTERS = 0xc3, LAST_LETTERS = 0xed };
    unsigned char first = *cell.start;
    return ((isascii(first) && isalpha(first)) ||
            (first >= FIRST_LETTERS && first <= LAST_LETTERS)) &&
           !stands_for_number(cell);
}

static bool is_number(Cell cell) {
    return stands_for_number(cell) || (strspn(cell.start, "0123456789+-.eE/[]") == cell.length &&
                                       strcspn(cell.start, "0123456789") < cell.length);
}

/* Returns the width of the first line from here on that does not start with a word. */
static int width_of_weights(Cell first) {
    while (first.length > 0 && is_word(first))
        first = row_after(first);
    return length_of(first, cell_after);
}

/* A row of weights with a word in it must not pass for one, or the kernel would lose that row. So
 * the numbers of a title such as "Gaussian 3 x 3" have only spaces before them, and make no row
 * either alone or with its one word. */
static bool is_title(Cell first) {
    enum { SHORTEST_OPENING = 3 };
    int words = 0, numbers = 0;
    bool is_phrase = is_word(first) && first.length >= SHORTEST_OPENING;
    const char *gap = first.start;
    for (Cell cell = first; cell.length > 0; cell = cell_after(cell)) {
        words += is_word(cell);
        numbers += is_number(cell);
        is_phrase &= !is_number(cell) || gap + strspn(gap, " ") == cell.start;
        gap = cell.start + cell.length;
    }
    if (words > numbers || !is_phrase)
        return words > numbers;
    int width = width_of_weights(first);
    return numbers < width && (words > 1 || length_of(first, cell_after) != width);
}

bool hbi_take_titles(char *text) {
    bool has_titles = false;
    char *line = text;
    while (*line) {
        Cell first = cell_from(line);
        if (first.length > 0 && !is_title(first))
            break;
        has_titles |= first.length > 0;
        blank_line(line);
        line += strcspn(line, "\n");
        line += *line != '\0';
    }
    return has_titles;
}

/* Numbered rows and columns */

/* Written in digits alone, so that 0.0 can always be a weight. */
static bool is_count(Cell cell, long count) {
    return strspn(cell.start, "0123456789") == cell.length && strtol(cell.start, NULL, 10) == count;
}

static bool counts_up(Cell cell, Cell (*next)(Cell), long from) {
    for (; cell.length > 0; cell = next(cell))
        if (!is_count(cell, from++))
            return false;
    return true;
}

static Cell without_sign(Cell cell) {
    return *cell.start == '-' ? (Cell){cell.start + 1, cell.length - 1} : cell;
}

/* A kernel of one line gets a lone 0. That is suspect only if it spoils a symmetry. */
static bool is_zero_before_symmetry(Cell first, Cell (*next)(Cell)) {
    Cell rest[HBI_LONGEST_KERNEL_LINE];
    size_t count = 0;
    for (Cell cell = next(first); cell.length > 0 && count < HBC_COUNT(rest); cell = next(cell))
        rest[count++] = without_sign(cell);
    bool is_suspect = count >= 3 && is_count(first, 0) && !is_count(rest[0], 0);
    for (size_t i = 0; is_suspect && i < count / 2; i++) {
        Cell mirror = rest[count - 1 - i];
        is_suspect = rest[i].length == mirror.length &&
                     memcmp(rest[i].start, mirror.start, mirror.length) == 0;
    }
    return is_suspect;
}

static bool refuse_numbering(const char *text, Cell first, const char *what, hbc_error *error) {
    int line = 1;
    for (; text < first.start; text++)
        line += *text == '\n';
    return hbc_fail(error, HBC_ERROR_DATA,
                    "line %d %s, so the file is ambiguous; take that out (in pandas, header=False "
                    "and index=False), or write its %c as %c.0 if it is a weight",
                    line, what, *first.start, *first.start);
}

static bool adds_up_to_zero(const char *text) {
    double total = 0;
    for (Cell cell = row_from(text); cell.length > 0; cell = row_from(cell.start + cell.length))
        total += (double)strtol(cell.start, NULL, 10);
    return total == 0;
}

/* Only what is plainly a derivative is let through: a square of whole numbers that add up to 0,
 * such as the diagonal Sobel kernel, which starts 0 1 2. */
bool hbi_check_not_numbered(const char *text, bool had_titles, hbc_error *error) {
    Cell first = row_from(text);
    if (first.length == 0 || strpbrk(text, "[;"))
        return true;
    int rows = length_of(first, row_after), columns = length_of(first, cell_after);
    bool has_header, has_index;
    if (rows == 1 || columns == 1) {
        has_header = is_zero_before_symmetry(first, row_after) && columns == 1;
        has_index = is_zero_before_symmetry(first, cell_after) && rows == 1;
    } else {
        bool is_odd = rows != columns || strpbrk(text, "./") || !adds_up_to_zero(text) ||
                      length_of(row_after(first), cell_after) != columns;
        has_header = is_odd && counts_up(first, cell_after, 0);
        has_index = is_odd && (counts_up(first, row_after, 0) ||
                               (had_titles && counts_up(first, row_after, 1))); /* as in R */
    }
    if (has_header)
        return refuse_numbering(text, first, "looks like a header that numbers the columns", error);
    return !has_index ||
           refuse_numbering(text, first, "starts what looks like an index column", error);
}
