#include "report.h"

#include <string.h>

enum { MOST_COLUMNS_AT_HALF_WIDTH = 5 };

static const unsigned char style[] = {
#include "page.css.inc"
    0};

/* The policy is a second guard, after escaping: the browser runs nothing and fetches nothing. */
static void write_head(FILE *page, const json_t *results) {
    write_html(page,
               "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
               "<meta http-equiv=\"Content-Security-Policy\" "
               "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n"
               "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
               "<title>hbimage benchmarks: %s</title>\n",
               text_at(json_object_get(results, "machine"), "processor"));
    fprintf(page, "<style>\n%s</style></head>\n", (const char *)style);
}

static void write_contenders(FILE *page, const json_t *suite) {
    const json_t *contenders = json_object_get(suite, "contenders"), *contender = NULL;
    size_t index = 0;
    fputs("<p class=\"legend\">", page);
    json_array_foreach(contenders, index, contender) {
        const char *name = text_at(contender, "name");
        if (!json_object_get(contender, "missing"))
            write_html(page, "<span><i class=\"%s\"></i><b>%s</b> %s</span>\n",
                       is_product(suite, name) ? "product" : "peer", name,
                       text_at(contender, "version"));
    }
    fputs("</p>\n<ul class=\"missing\">", page);
    json_array_foreach(contenders, index, contender) {
        if (json_object_get(contender, "missing"))
            write_html(page, "<li><b>%s</b> is missing: %s</li>\n", text_at(contender, "name"),
                       text_at(contender, "missing"));
    }
    fputs("</ul>\n", page);
}

static void write_cells(FILE *page, json_t *rows, json_t *columns) {
    const char *row = NULL, *column = NULL;
    const json_t *cells = NULL, *unused = NULL;
    fputs("<div class=\"scroll\"><table><thead><tr><th></th>", page);
    json_object_foreach(columns, column, unused) {
        write_html(page, "<th>%s</th>", column);
    }
    fputs("</tr></thead>\n", page);
    json_object_foreach(rows, row, cells) {
        write_html(page, "<tr><th>%s</th>", row);
        json_object_foreach(columns, column, unused) {
            write_html(page, "<td>%s</td>", fixed(number_at(cells, column), 2).text);
        }
        fputs("</tr>\n", page);
    }
    fputs("</table></div>", page);
}

static void write_table(FILE *page, const char *title, json_t *rows) {
    json_t *columns = columns_of(rows);
    bool is_scaling = strncmp(title, "Scaling", strlen("Scaling")) == 0;
    bool is_wide = !is_scaling && json_object_size(columns) > MOST_COLUMNS_AT_HALF_WIDTH;
    write_html(page, "<div class=\"panel%s\"><h3>%s</h3>\n", is_wide ? " wide" : "", title);
    if (is_scaling)
        write_line_chart(page, rows, columns);
    write_cells(page, rows, columns);
    fputs("</div>\n", page);
    json_decref(columns);
}

static void write_suite(FILE *page, int place, const char *name, const json_t *suite) {
    const char *title = optional_text_at(suite, "title");
    write_html(page, "<section id=\"suite%s\"><h2>%s</h2>\n", fixed(place, 0).text,
               title ? title : name);
    write_contenders(page, suite);
    fputs("<div class=\"panels\">\n", page);
    size_t index = 0;
    json_t *entry = NULL;
    json_array_foreach(json_object_get(suite, "cases"), index, entry) {
        write_case_chart(page, suite, entry);
    }
    fputs("</div>\n<div class=\"panels\">\n", page);
    json_object_foreach(json_object_get(suite, "tables"), title, entry) {
        write_table(page, title, entry);
    }
    fputs("</div></section>\n", page);
}

void write_page(FILE *page, const json_t *results) {
    write_head(page, results);
    fputs("<body>\n", page);
    write_overview(page, results);
    fputs("<p>In the charts a longer bar is faster. It ends at the median, and its line runs from "
          "the slowest round to the fastest. dB is quality, where more is better, MiB is the "
          "peak memory of one call, and kB is the size of the outputs. Speed-up is against the "
          "fastest peer of enough quality.</p>\n",
          page);
    int place = 0;
    const char *name = NULL;
    const json_t *suite = NULL;
    json_object_foreach(json_object_get(results, "suites"), name, suite) {
        write_suite(page, place++, name, suite);
    }
    fputs("</body></html>\n", page);
}
