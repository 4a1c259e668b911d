#include "markdown_text.h"
#include "report.h"

#include <math.h>
#include <string.h>

enum { RANGE_WIDTH = 18, PEAK_WIDTH = 8, OUTPUT_WIDTH = 9 };

typedef struct {
    int of_case, of_contender;
    int of_note; /* 0 leaves that column out */
    bool has_peak, has_output;
} widths;

static void print_ceilings(json_t *ceilings) {
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach(ceilings, name, value) {
        if (json_is_number(value))
            print_markdown("- %s: %s\n", name, rounded(json_number_value(value)).text);
    }
}

void print_machine(const json_t *results) {
    const json_t *machine = json_object_get(results, "machine");
    print_markdown("hbimage %s, built with %s, on %s.\n", text_at(results, "hbimage"),
                   text_at(results, "compiler"), text_at(results, "date"));
    print_markdown(
        "%s (%s, family %s, model %s), cores: %s, memory: %s GiB, %s.\n",
        text_at(machine, "processor"), text_at(machine, "architecture"), text_at(machine, "family"),
        text_at(machine, "model"), fixed(number_at(machine, "cores"), 0).text,
        fixed(number_at(machine, "memory_bytes") / (1 << 30), 0).text, text_at(machine, "system"));
    print_ceilings(json_object_get(machine, "ceilings"));
}

static int widened(int width, const char *text) {
    int length = text ? markdown_width(text) : 0;
    return length > width ? length : width;
}

static int column_width(const json_t *list, const char *key, int width) {
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach(list, index, entry) {
        width = widened(width, optional_text_at(entry, key));
    }
    return width;
}

static widths measure_columns(const json_t *cases, const json_t *contenders) {
    int of_note = 0;
    bool has_peak = false, has_output = false;
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach(cases, index, entry) {
        of_note = column_width(json_object_get(entry, "measurements"), "note", of_note);
        has_peak |= any_has(entry, peak_mebibytes_of);
        has_output |= any_has(entry, output_kilobytes_of);
    }
    return (widths){widened(column_width(cases, "name", 0), "Case"),
                    widened(column_width(contenders, "name", 0), "Contender"),
                    of_note ? widened(of_note, "Note") : 0, has_peak, has_output};
}

static void print_optional_cells(const char *peak, const char *output, const char *note,
                                 widths width) {
    if (width.has_peak)
        printf(" %*s |", PEAK_WIDTH, peak);
    if (width.has_output)
        printf(" %*s |", OUTPUT_WIDTH, output);
    if (width.of_note)
        print_markdown_cell(-width.of_note, note ? note : "");
}

static void print_rule(int width, const char *end) {
    for (int i = 0; i <= width; i++)
        putchar('-');
    printf("%s", end);
}

static void print_heading(widths width) {
    printf("| %-*s | %-*s | %9s | %*s | %5s |", width.of_case, "Case", width.of_contender,
           "Contender", "Median ms", RANGE_WIDTH, "Range", "dB");
    print_optional_cells("Peak MiB", "Output kB", "Note", width);
    printf(" Speed-up\n|");
    print_rule(width.of_case, "-|");
    print_rule(width.of_contender, "-|");
    print_rule(9, ":|");
    print_rule(RANGE_WIDTH, ":|");
    print_rule(5, ":|");
    if (width.has_peak)
        print_rule(PEAK_WIDTH, ":|");
    if (width.has_output)
        print_rule(OUTPUT_WIDTH, ":|");
    if (width.of_note)
        print_rule(width.of_note, "-|");
    print_rule(8, "\n");
}

static void print_figures(const json_t *measurement, widths width) {
    spread time = milliseconds_of(measurement);
    int decimals = decimals_for(time.median);
    char range[3 * sizeof(figure)] = "";
    if (time.rounds > 0)
        snprintf(range, sizeof range, "%s to %s", fixed(time.least, decimals).text,
                 fixed(time.most, decimals).text);
    printf(" %9s | %*s | %5s |", rounded(time.median).text, RANGE_WIDTH, range,
           fixed(number_at(measurement, "db"), 1).text);
    print_optional_cells(rounded(peak_mebibytes_of(measurement)).text,
                         rounded(output_kilobytes_of(measurement)).text,
                         optional_text_at(measurement, "note"), width);
    if (!isnan(number_at(measurement, "speedup")))
        print_markdown(" %s x %s", fixed(number_at(measurement, "speedup"), 2).text,
                       text_at(measurement, "against"));
}

static bool print_case(const json_t *one_case, widths width) {
    bool sound = true;
    size_t index = 0;
    const json_t *measurement = NULL;
    json_array_foreach(json_object_get(one_case, "measurements"), index, measurement) {
        putchar('|');
        print_markdown_cell(-width.of_case, index == 0 ? text_at(one_case, "name") : "");
        print_markdown_cell(-width.of_contender, text_at(measurement, "contender"));
        if (has_failed(measurement)) {
            printf(" %9s | %*s | %5s |", "failed", RANGE_WIDTH, "", "");
            print_optional_cells("", "", NULL, width);
            print_markdown(" %s", text_at(measurement, "problem"));
            sound = false;
        } else {
            print_figures(measurement, width);
        }
        putchar('\n');
    }
    return sound;
}

static int cell_width(const char *column) {
    return widened(strlen("00.00"), column);
}

static void print_table_heading(const char *title, int first_width, json_t *columns) {
    const char *column = NULL;
    const json_t *unused = NULL;
    printf("\n|");
    print_markdown_cell(-first_width, title);
    json_object_foreach(columns, column, unused) {
        print_markdown_cell(cell_width(column), column);
    }
    printf("\n|");
    print_rule(first_width, "-|");
    json_object_foreach(columns, column, unused) {
        print_rule(cell_width(column), ":|");
    }
    putchar('\n');
}

static void print_cells(const json_t *cells, json_t *columns) {
    const char *column = NULL;
    const json_t *unused = NULL;
    json_object_foreach(columns, column, unused) {
        printf(" %*s |", cell_width(column), fixed(number_at(cells, column), 2).text);
    }
    putchar('\n');
}

static void print_table(const char *title, json_t *rows) {
    const char *row = NULL;
    json_t *cells = NULL, *columns = columns_of(rows);
    int first_width = widened(0, title);
    json_object_foreach(rows, row, cells) {
        first_width = widened(first_width, row);
    }
    print_table_heading(title, first_width, columns);
    json_object_foreach(rows, row, cells) {
        putchar('|');
        print_markdown_cell(-first_width, row);
        print_cells(cells, columns);
    }
    json_decref(columns);
}

static void print_contender(const json_t *contender) {
    if (json_object_get(contender, "missing"))
        print_markdown("- %s is missing: %s\n", text_at(contender, "name"),
                       text_at(contender, "missing"));
    else
        print_markdown("- %s: %s\n", text_at(contender, "name"), text_at(contender, "version"));
}

bool print_suite(const json_t *suite) {
    const json_t *contenders = json_object_get(suite, "contenders");
    const json_t *cases = json_object_get(suite, "cases");
    size_t index = 0;
    const json_t *entry = NULL;

    print_markdown("\n## %s\n\n", text_at(suite, "title"));
    json_array_foreach(contenders, index, entry) {
        print_contender(entry);
    }
    widths width = measure_columns(cases, contenders);
    if (json_array_size(cases) > 0) {
        putchar('\n');
        print_heading(width);
    }
    bool sound = true;
    json_array_foreach(cases, index, entry) {
        sound &= print_case(entry, width);
    }
    json_array_foreach(json_object_get(suite, "summary"), index, entry) {
        if (index == 0)
            putchar('\n');
        print_markdown("- %s: %s times the fastest peer (geometric mean; %s in its worst case)\n",
                       text_at(entry, "contender"), fixed(number_at(entry, "mean_speedup"), 2).text,
                       fixed(number_at(entry, "least_speedup"), 2).text);
    }
    const char *title = NULL;
    json_t *rows = NULL;
    json_object_foreach(json_object_get(suite, "tables"), title, rows) {
        print_table(title, rows);
    }
    return sound;
}

static void add_suite(markdown_table *table, const char *name, const json_t *suite) {
    standings all = standings_of(suite);
    for (size_t i = 0; i < all.count; i++) {
        const standing *row = &all.rows[i];
        ADD_CELLS(table, name, case_label(row), row->contender, peer_label(row),
                  row->failed ? "failed" : fixed(row->speedup, 2).text,
                  fixed(row->worst_speedup, 2).text, fixed(row->db, 1).text,
                  fixed(row->peer_db, 1).text, fixed(row->bytes_percent, 1).text);
    }
    standings_free(&all);
}

void print_summary(const json_t *results) {
    markdown_table table = {"llllrrrrr"};
    ADD_CELLS(&table, "Suite", "Case", "hbimage", "Against", "Speed-up", "Worst", "dB", "Peer's dB",
              "Bytes, %");
    const char *name = NULL;
    const json_t *suite = NULL;
    json_object_foreach(json_object_get(results, "suites"), name, suite) {
        add_suite(&table, name, suite);
    }
    finish_table(&table);
}
