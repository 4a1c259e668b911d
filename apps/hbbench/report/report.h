/* Shows stored results: as Markdown on standard output, or as a web page. */
#ifndef HBBENCH_REPORT_H
#define HBBENCH_REPORT_H

#include "allocation.h"

#include <jansson.h>
#include <stdio.h>

/* command.c is `hbbench report`. `paths` has one file or two, and then NULL. `page_path` may be
 * NULL. It returns the exit status. */
int run_report(char *const *paths, const char *page_path, bool wants_summary, hbc_error *error);

/* tables.c prints a run in Markdown that also reads well in a terminal. */

void print_machine(const json_t *results);
/* Returns whether every contender that ran gave a right answer. */
bool print_suite(const json_t *suite);
/* Prints the whole run as one short table. */
void print_summary(const json_t *results);

/* comparison.c prints what changed between two runs. */
void print_comparison(const json_t *old_results, const json_t *new_results);

/* markdown.c prints tables in which no text from the results can act as markup. */

/* Cells go in row by row, headings first. */
typedef struct {
    const char *alignments; /* 'l' or 'r' for each column */
    string_list cells;
} markdown_table;

/* `texts` ends with NULL. */
void add_cells(markdown_table *table, const char *const *texts);
#define ADD_CELLS(table, ...) add_cells(table, (const char *const[]){__VA_ARGS__, NULL})

/* Lines the columns up, and releases the cells. */
void finish_table(markdown_table *table);
/* Prints the items, if any, under a heading, and releases them. */
void finish_list(const char *heading, string_list *items);

/* page.c writes a whole run as one web page, which needs no script and no other file. */
void write_page(FILE *page, const json_t *results);
/* The top of the page has the machine, the summary, and a headline for each suite. The headlines
 * link to the ids "suite0", "suite1" and so on. */
void write_overview(FILE *page, const json_t *results);
/* Draws a bar for each contender, and then crops of their outputs. */
void write_case_chart(FILE *page, const json_t *suite, const json_t *one_case);
/* Draws a line for each row of a table, across its columns at even steps, or nothing if the table
 * holds no number. */
void write_line_chart(FILE *page, json_t *rows, json_t *columns);
/* Like fprintf, but knows only %s, and escapes each argument for text or a quoted attribute. */
void write_html(FILE *page, const char *markup, ...) HBC_PRINTF(2, 3);

/* fields.c reads stored results. Any key may be absent or of the wrong type, and any object NULL.
 */

/* Where there is no such value, these give NULL, "unknown" and NAN. */
const char *optional_text_at(const json_t *object, const char *key);
const char *text_at(const json_t *object, const char *key);
double number_at(const json_t *object, const char *key);
/* Gives the first entry of a list whose `key` is `name`, or NULL. */
const json_t *entry_named(const json_t *list, const char *key, const char *name);

const json_t *measurement_of(const json_t *one_case, const char *contender);
bool has_failed(const json_t *measurement);
bool is_product(const json_t *suite, const char *contender);
/* Gives an object with a key for each column of any row, in order. The caller releases it. */
json_t *columns_of(json_t *rows);

/* A figure, and the range of the rounds behind it. Each is NAN if unknown. */
typedef struct {
    double median, least, most;
    size_t rounds;
} spread;

spread milliseconds_of(const json_t *measurement);
spread speedup_of(const json_t *measurement, const json_t *one_case);
double peak_mebibytes_of(const json_t *measurement);
double output_kilobytes_of(const json_t *measurement);
/* Says whether any of a case's measurements has that figure. */
bool any_has(const json_t *one_case, double (*figure_of)(const json_t *measurement));

/* It also formats numbers as every report shows them. NAN, for an unknown one, gives no text. */

/* It is returned by value, so that `fixed(x, 2).text` can be an argument. */
typedef struct {
    char text[32];
} figure;

figure fixed(double value, int decimals);
/* Sizes and times get one decimal, and more below 10. */
int decimals_for(double value);
figure rounded(double value);

/* Says whether a speed-up shows as less than 1.00. */
bool is_loss(double speedup);

/* standings.c condenses a suite to how each of hbimage's contenders fared against the peers. */

/* A standing covers all the cases if the suite has a mean for its contender, and otherwise one.
 * Unknown figures are NAN. */
typedef struct {
    const char *contender;
    const char *case_name; /* NULL for all the cases */
    char *peers;           /* that it was set against, parted by commas */
    bool failed;
    double speedup;       /* the geometric mean */
    double worst_speedup; /* only for all the cases */
    double db, peer_db;   /* the lowest */
    double bytes_percent; /* of its outputs, as a share of the peer's; the highest */
} standing;

typedef struct {
    standing *rows;
    size_t count;
} standings;

/* The standings point into the suite. */
standings standings_of(const json_t *suite);
void standings_free(standings *all);

/* These give the text of the columns for the case and the peer. */
const char *case_label(const standing *row);
const char *peer_label(const standing *row);

#endif
