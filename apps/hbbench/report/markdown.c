#include "markdown_text.h"
#include "report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_row(char *const *cells, const char *alignments, const int *widths) {
    putchar('|');
    for (size_t i = 0; alignments[i]; i++)
        print_markdown_cell(alignments[i] == 'r' ? widths[i] : -widths[i], cells[i]);
    putchar('\n');
}

static void print_rule(const char *alignments, const int *widths) {
    for (size_t i = 0; alignments[i]; i++) {
        putchar('|');
        for (int dash = 0; dash <= widths[i]; dash++)
            putchar('-');
        putchar(alignments[i] == 'r' ? ':' : '-');
    }
    puts("|");
}

void add_cells(markdown_table *table, const char *const *texts) {
    for (; *texts; texts++)
        list_add(&table->cells, "%s", *texts);
}

void finish_table(markdown_table *table) {
    size_t columns = strlen(table->alignments);
    int *widths = allocated(calloc(columns, sizeof *widths));
    for (size_t i = 0; i < table->cells.count; i++) {
        int width = markdown_width(table->cells.items[i]);
        if (width > widths[i % columns])
            widths[i % columns] = width;
    }
    for (size_t i = 0; i < table->cells.count; i += columns) {
        print_row(table->cells.items + i, table->alignments, widths);
        if (i == 0)
            print_rule(table->alignments, widths);
    }
    free(widths);
    list_free(&table->cells);
}

void finish_list(const char *heading, string_list *items) {
    if (items->count > 0)
        printf("\n## %s\n\n", heading);
    for (size_t i = 0; i < items->count; i++)
        print_markdown("- %s\n", items->items[i]);
    list_free(items);
}
