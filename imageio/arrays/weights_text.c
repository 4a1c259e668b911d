/* The text is first tidied, so that each character has one meaning. What its commas and semicolons
 * mean is then settled for the whole file, and only then are the numbers read. */
#include "weights_text.h"

#include <ctype.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define IN_NUMBER "0123456789+-.eE/"
#define DIGITS "0123456789"
#define BLANKS " \t"
#define SEPARATORS BLANKS ",;[]\n"

enum { MOST_WEIGHTS = HBI_LARGEST_KERNEL_SIDE * HBI_LARGEST_KERNEL_SIDE };

/* What word processors and Windows put in, and what it stands for. */
static const struct {
    const char *bytes;
    char plain;
} stand_ins[] = {{"\xef\xbb\xbf", ' '},
                 {"\xc2\xa0", ' '},
                 {"\xe2\x88\x92", '-'},
                 {"\xe2\x80\x93", '-'},
                 {"\r\n", '\n'},
                 {"\r", '\n'},
                 {"{", '['},
                 {"(", '['},
                 {"}", ']'},
                 {")", ']'}};

static char take_plain(const char **from) {
    for (size_t i = 0; i < HBC_COUNT(stand_ins); i++)
        if (strncmp(*from, stand_ins[i].bytes, strlen(stand_ins[i].bytes)) == 0) {
            *from += strlen(stand_ins[i].bytes);
            return stand_ins[i].plain;
        }
    return *(*from)++;
}

/* Such as #N/A or #DIV/0!, which as a comment would take its row with it. */
static bool is_spreadsheet_error(const char *hash) {
    size_t length = 1 + strspn(hash + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    return strncmp(hash, "#N/A", 4) == 0 ||
           (length > 1 && (hash[length] == '!' || hash[length] == '?'));
}

static bool starts_comment(const char *at, char before) {
    return (*at == '#' && !is_spreadsheet_error(at)) ||
           (*at == '%' && !isdigit((unsigned char)before)) || strncmp(at, "//", 2) == 0 ||
           strncmp(at, "```", 3) == 0;
}

static void tidy(char *text) {
    char *to = text, last = '\n';
    for (const char *from = text; *from;)
        if (starts_comment(from, last))
            from += strcspn(from, "\r\n");
        else
            *to++ = last = take_plain(&from);
    *to = '\0';
}

static int line_of(const char *text, const char *at) {
    int line = 1;
    for (; text < at; text++)
        line += *text == '\n';
    return line;
}

static bool is_tight_comma(const char *text, const char *at) {
    return *at == ',' && at > text && isdigit((unsigned char)at[-1]) &&
           isdigit((unsigned char)at[1]);
}

/* A comma may mark thousands in 1,296, but not in 0,125 or 1,5. */
static bool may_mark_thousands(const char *text, const char *comma) {
    const char *start = comma;
    while (start > text && isdigit((unsigned char)start[-1]))
        start--;
    return *start != '0' && comma - start <= 3 && strspn(comma + 1, DIGITS) == 3;
}

/* Turns decimal commas into points, and quotes into spaces. Spreadsheets quote a number that has a
 * comma, where commas also part the cells. */
static bool make_points(char *text, bool only_in_quotes, hbc_error *error) {
    const char *first = NULL;
    bool is_quoted = false, may_be_thousands = true;
    for (char *at = text; *at; at++) {
        is_quoted = *at != '\n' && is_quoted != (*at == '"');
        if (*at == '"') {
            *at = ' ';
        } else if (is_tight_comma(text, at) && (is_quoted || !only_in_quotes)) {
            first = first ? first : at;
            may_be_thousands &= may_mark_thousands(text, at);
            *at = '.';
        }
    }
    return !first || !may_be_thousands ||
           hbc_fail(error, HBC_ERROR_DATA,
                    "line %d: a comma could mark thousands or be a decimal point; leave it out, or "
                    "use a point",
                    line_of(text, first));
}

typedef struct {
    bool has_brackets, has_points;
    bool parts_by_space, parts_by_semicolon; /* somewhere, and with no comma's help */
    bool parts_by_comma;      /* surely: one is not between two digits, or there is a 1,2,3 */
    const char *tight_comma;  /* the first that is between two digits */
    int lines;                /* that have numbers */
    int fractions;            /* lines like 0,25 */
    bool has_signed_fraction; /* -0,25, which nobody writes for 0 and 25 */
} Signs;

static bool is_like_fraction(const char *number, size_t length) {
    size_t sign = *number == '-';
    return strncmp(number + sign, "0,", 2) == 0 && length > sign + 2 &&
           strspn(number + sign + 2, DIGITS) == length - sign - 2;
}

static void note_gap(const char *line, const char *gap, size_t length, Signs *signs) {
    if (is_tight_comma(line, gap)) {
        signs->tight_comma = signs->tight_comma ? signs->tight_comma : gap;
        signs->parts_by_comma |= is_tight_comma(line, gap + 1 + strspn(gap + 1, DIGITS));
    } else {
        signs->parts_by_comma |= memchr(gap, ',', length) != NULL;
    }
    signs->parts_by_semicolon |= memchr(gap, ';', length) != NULL;
    signs->parts_by_space |= strspn(gap, BLANKS) == length;
}

static void note_line(const char *line, Signs *signs) {
    const char *first = line + strcspn(line, IN_NUMBER "\n"), *at = first, *end = first;
    while (*at && *at != '\n') {
        end = at + strspn(at, IN_NUMBER);
        at = end + strcspn(end, IN_NUMBER "\n");
        if (*at && *at != '\n')
            note_gap(line, end, at - end, signs);
    }
    bool is_fraction = is_like_fraction(first, end - first);
    signs->lines += end > first;
    signs->fractions += is_fraction;
    signs->has_signed_fraction |= is_fraction && *first == '-';
}

static Signs signs_of(const char *text) {
    Signs signs = {strchr(text, '[') != NULL, strchr(text, '.') != NULL};
    for (const char *line = text; *line; line += strcspn(line, "\n"), line += *line != '\0')
        note_line(line, &signs);
    return signs;
}

/* Leaves commas between numbers and semicolons between rows. */
static bool settle_separators(char *text, hbc_error *error) {
    Signs signs = signs_of(text);
    bool may_be_decimal = signs.tight_comma && !signs.parts_by_comma && !signs.has_brackets;
    bool has_other_separator = signs.parts_by_space || signs.parts_by_semicolon;
    bool is_unclear = has_other_separator
                          ? signs.has_points || (signs.lines == 1 && !signs.parts_by_space)
                          : signs.fractions == signs.lines || signs.has_signed_fraction;
    if (may_be_decimal && is_unclear)
        return hbc_fail(error, HBC_ERROR_DATA,
                        "line %d: a comma could part two numbers or be a decimal point; use "
                        "points, or put a space after each comma",
                        line_of(text, signs.tight_comma));
    bool is_decimal = may_be_decimal && has_other_separator;
    if (is_decimal && !make_points(text, false, error))
        return false;
    bool ends_rows = signs.has_brackets || signs.parts_by_space || signs.parts_by_comma ||
                     (signs.tight_comma && !is_decimal);
    for (char *at = text; !ends_rows && (at = strchr(at, ';'));)
        *at = ',';
    return true;
}

/* The same, for a file that names its separator. */
static bool use_separator(char *text, char separator, hbc_error *error) {
    if (separator == ',')
        return true;
    if (!make_points(text, false, error))
        return false;
    for (char *at = text; !strchr(BLANKS, separator) && (at = strchr(at, separator));)
        *at = ',';
    return true;
}

/* Leaves only numbers and what parts them. */
static bool settle_text(char *text, hbc_error *error) {
    tidy(text);
    char separator = hbi_take_separator_line(text);
    bool had_titles = hbi_take_titles(text);
    return make_points(text, true, error) &&
           (separator ? use_separator(text, separator, error) : settle_separators(text, error)) &&
           hbi_check_not_numbered(text, had_titles, error);
}

typedef struct {
    const char *text, *at;
    locale_t plain; /* has a decimal point, whatever the host program's locale */
    hbi_weights *kernel;
    int count, in_row, first_line;
    int commas, tabs; /* since the last number, or the row's start */
    int indent;       /* the tabs before the first row */
    int depth;        /* of brackets; a row that has its own may run over several lines */
    const char *outermost_bracket;
    bool tabs_part_cells; /* since nothing else does, as in text pasted from a spreadsheet */
    hbc_error *error;
} Reader;

static bool end_row(Reader *reader) {
    hbi_weights *kernel = reader->kernel;
    int count = reader->in_row;
    reader->in_row = reader->commas = reader->tabs = 0;
    if (count == 0)
        return true;
    int line = line_of(reader->text, reader->at);
    if (kernel->rows++ == 0) {
        kernel->columns = count;
        reader->first_line = line;
    }
    return count == kernel->columns ||
           hbc_fail(reader->error, HBC_ERROR_DATA,
                    "line %d: a row has %d number%s, but that of line %d has %d", line, count,
                    count == 1 ? "" : "s", reader->first_line, kernel->columns);
}

static bool follows_empty_cell(const Reader *reader) {
    bool starts_row = reader->in_row == 0;
    return reader->commas > !starts_row ||
           (reader->tabs_part_cells && reader->tabs > (starts_row ? reader->indent : 1));
}

/* Returns what is wrong with the number, or NULL. */
static const char *fault_of(const Reader *reader, double number) {
    if (isnan(number))
        return "is not a number; start a line of text with '# '";
    if (fabs(number) > 1e30)
        return "is too large; weights are from -1e30 to 1e30";
    if (follows_empty_cell(reader))
        return "follows an empty cell; write 0 there";
    if (reader->tabs_part_cells && reader->in_row == 0 && reader->tabs < reader->indent)
        return "is below an empty cell; write 0 there";
    return reader->count == MOST_WEIGHTS ? "is one number more than the largest kernel has" : NULL;
}

/* Such as -1, 2.5e-3 or 1/9. NAN if it is none. */
static double number_in(const char *word, size_t length, locale_t plain) {
    char *end = NULL;
    double number = strtod_l(word, &end, plain);
    if (end > word && *end == '/') {
        double divisor = strtod_l(end + 1, &end, plain);
        number = divisor == 0 ? NAN : number / divisor;
    }
    return end == word + length && strspn(word, IN_NUMBER) == length ? number : NAN;
}

static bool read_number(Reader *reader) {
    enum { MOST_SHOWN = 40 };
    size_t length = strcspn(reader->at, SEPARATORS);
    double number = number_in(reader->at, length, reader->plain);
    if (reader->count == 0)
        reader->indent = reader->tabs;
    const char *fault = fault_of(reader, number);
    if (fault)
        return hbc_fail(reader->error, HBC_ERROR_DATA, "line %d: '%.*s' %s",
                        line_of(reader->text, reader->at),
                        length < MOST_SHOWN ? (int)length : MOST_SHOWN, reader->at, fault);
    reader->kernel->weights[reader->count++] = (float)number;
    reader->in_row++;
    reader->commas = reader->tabs = 0;
    reader->at += length;
    return true;
}

static bool refuse_bracket(const Reader *reader, const char *bracket, const char *fault) {
    return hbc_fail(reader->error, HBC_ERROR_DATA, "line %d: a bracket %s",
                    line_of(reader->text, bracket), fault);
}

static bool open_bracket(Reader *reader) {
    if (reader->depth++ == 0)
        reader->outermost_bracket = reader->at;
    reader->commas = 0;
    return reader->in_row == 0 ||
           refuse_bracket(reader, reader->at,
                          "opens within a row; write each weight as a plain number");
}

static bool read_separator(Reader *reader) {
    switch (*reader->at) {
    case ',': reader->commas++; return true;
    case '\t': reader->tabs++; return true;
    case ';': return end_row(reader);
    case '\n': return reader->depth >= 2 || end_row(reader);
    case '[': return open_bracket(reader);
    case ']':
        return reader->depth-- > 0 ? end_row(reader)
                                   : refuse_bracket(reader, reader->at, "was never opened");
    default: return true;
    }
}

static bool read_rows(Reader *reader) {
    while (*reader->at) {
        bool is_separator = strchr(SEPARATORS, *reader->at) != NULL;
        if (!(is_separator ? read_separator : read_number)(reader))
            return false;
        reader->at += is_separator;
    }
    if (reader->depth > 0)
        return refuse_bracket(reader, reader->outermost_bracket, "is never closed");
    return end_row(reader) &&
           (reader->count > 0 || hbc_fail(reader->error, HBC_ERROR_DATA, "it has no numbers"));
}

bool hbi_parse_weights(char *text, hbi_weights *kernel, hbc_error *error) {
    *kernel = (hbi_weights){malloc(MOST_WEIGHTS * sizeof(float))};
    Reader reader = {text, text, newlocale(LC_ALL_MASK, "C", (locale_t)0), kernel, .error = error};
    bool done = kernel->weights && reader.plain;
    if (!done)
        hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    done = done && settle_text(text, error);
    reader.tabs_part_cells = !strpbrk(text, ",[");
    done = done && read_rows(&reader);
    if (reader.plain)
        freelocale(reader.plain);
    if (!done) {
        free(kernel->weights);
        *kernel = (hbi_weights){0};
    }
    return done;
}
