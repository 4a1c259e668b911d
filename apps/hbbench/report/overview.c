#include "report.h"

#include <math.h>
#include <string.h>

static void write_fact(FILE *page, const char *name, const char *value) {
    if (value && *value)
        write_html(page, "<div><dt>%s</dt><dd>%s</dd></div>\n", name, value);
}

static void write_machine(FILE *page, const json_t *results) {
    const json_t *machine = json_object_get(results, "machine");
    write_html(page, "<header><h1>hbimage %s benchmarks</h1>\n<dl>", text_at(results, "hbimage"));
    write_fact(page, "Processor", optional_text_at(machine, "processor"));
    write_fact(page, "Family", optional_text_at(machine, "family"));
    write_fact(page, "Model", optional_text_at(machine, "model"));
    write_fact(page, "Architecture", optional_text_at(machine, "architecture"));
    write_fact(page, "Cores", fixed(number_at(machine, "cores"), 0).text);
    write_fact(page, "Memory, GiB", fixed(number_at(machine, "memory_bytes") / (1 << 30), 0).text);
    write_fact(page, "System", optional_text_at(machine, "system"));
    write_fact(page, "Compiler", optional_text_at(results, "compiler"));
    write_fact(page, "Date", optional_text_at(results, "date"));
    fputs("</dl>\n<dl>", page);
    json_t *ceilings = json_object_get(machine, "ceilings"), *unused = NULL;
    const char *name = NULL;
    json_object_foreach(ceilings, name, unused) {
        write_fact(page, name, rounded(number_at(ceilings, name)).text);
    }
    fputs("</dl></header>\n", page);
}

/* NULL if nobody met a peer. A mean over all the cases goes before any one case. */
static const standing *best_of(standings all) {
    const standing *best = NULL;
    for (size_t i = 0; i < all.count; i++) {
        const standing *row = &all.rows[i];
        if (isnan(row->speedup) || (best && row->case_name && !best->case_name))
            continue;
        if (!best || row->speedup > best->speedup)
            best = row;
    }
    return best;
}

static double worst_speedup_of(standings all, const char *contender) {
    double worst = NAN;
    for (size_t i = 0; i < all.count; i++)
        if (strcmp(all.rows[i].contender, contender) == 0)
            worst = fmin(worst, fmin(all.rows[i].speedup, all.rows[i].worst_speedup));
    return worst;
}

static void write_speedup_headline(FILE *page, standings all, const standing *best) {
    double worst = worst_speedup_of(all, best->contender);
    bool is_range = best->case_name && worst < best->speedup;
    write_html(page, "<strong class=\"%s\">",
               is_loss(is_range ? worst : best->speedup) ? "loss" : "gain");
    if (is_range)
        write_html(page, "%s&ndash;", fixed(worst, 2).text);
    write_html(page, "%s&times;</strong><small>%s against %s", fixed(best->speedup, 2).text,
               best->contender, is_range ? "the fastest peer" : peer_label(best));
    if (!best->case_name)
        write_html(page, "; worst case %s&times;", fixed(worst, 2).text);
    fputs("</small>", page);
}

static void write_bytes_headline(FILE *page, standings all) {
    double most = NAN;
    for (size_t i = 0; i < all.count; i++)
        most = fmax(most, all.rows[i].bytes_percent);
    if (isfinite(most))
        write_html(page, "<small>At most %s&#37; of the peer's bytes</small>", fixed(most, 1).text);
}

static bool any_failed(standings all) {
    for (size_t i = 0; i < all.count; i++)
        if (all.rows[i].failed)
            return true;
    return false;
}

static void write_headline(FILE *page, int place, const char *name, const json_t *suite) {
    standings all = standings_of(suite);
    const standing *best = best_of(all);
    write_html(page, "<a class=\"panel\" href=\"#suite%s\"><b>%s</b>", fixed(place, 0).text, name);
    if (best)
        write_speedup_headline(page, all, best);
    else
        fputs("<small>No comparison with a peer</small>", page);
    write_bytes_headline(page, all);
    if (any_failed(all))
        fputs("<small class=\"loss\">A contender failed</small>", page);
    fputs("</a>\n", page);
    standings_free(&all);
}

static void write_speedup_cell(FILE *page, double speedup) {
    write_html(page, "<td class=\"%s\">%s</td>", is_loss(speedup) ? "loss" : "",
               fixed(speedup, 2).text);
}

static void write_standings(FILE *page, const char *name, const json_t *suite) {
    standings all = standings_of(suite);
    for (size_t i = 0; i < all.count; i++) {
        const standing *row = &all.rows[i];
        write_html(page, "<tr><th>%s</th><th>%s</th><th>%s</th><th>%s</th>", name, case_label(row),
                   row->contender, peer_label(row));
        if (row->failed)
            fputs("<td class=\"loss\">failed</td>", page);
        else
            write_speedup_cell(page, row->speedup);
        write_speedup_cell(page, row->worst_speedup);
        write_html(page, "<td>%s</td><td>%s</td><td>%s</td></tr>\n", fixed(row->db, 1).text,
                   fixed(row->peer_db, 1).text, fixed(row->bytes_percent, 1).text);
    }
    standings_free(&all);
}

void write_overview(FILE *page, const json_t *results) {
    write_machine(page, results);
    json_t *suites = json_object_get(results, "suites"), *suite = NULL;
    const char *name = NULL;
    int place = 0;
    fputs("<h2>Summary</h2>\n<p>How many times as fast hbimage's best contender is as the fastest "
          "peer: the geometric mean where the cases are alike, or else their range.</p>\n<nav>\n",
          page);
    json_object_foreach(suites, name, suite) {
        write_headline(page, place++, name, suite);
    }
    fputs(
        "</nav>\n<details class=\"panel\"><summary>Every contender, losses included</summary>"
        "<div class=\"scroll\"><table class=\"standings\">\n<thead><tr><th>Suite</th><th>Case</th>"
        "<th>hbimage</th><th>Against</th><th>Speed-up</th><th>Worst</th><th>dB</th>"
        "<th>Peer's dB</th><th>Bytes, %</th></tr></thead>\n",
        page);
    json_object_foreach(suites, name, suite) {
        write_standings(page, name, suite);
    }
    fputs("</table></div></details>\n", page);
}
