#include "report.h"

#include <math.h>
#include <string.h>

/* What the rows of one chart share. */
typedef struct {
    double least_milliseconds;
    bool has_peak, has_output, has_crop;
} layout;

/* NULL unless it is pure base64, so that it can be nothing but the bytes of a picture. */
static const char *crop_at(const json_t *object, const char *key) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const char *crop = optional_text_at(object, key);
    if (!crop)
        return NULL;
    size_t length = strspn(crop, digits), padding = strspn(crop + length, "=");
    return length > 0 && padding <= 2 && !crop[length + padding] ? crop : NULL;
}

static layout layout_of(const json_t *one_case) {
    layout chart = {INFINITY, any_has(one_case, peak_mebibytes_of),
                    any_has(one_case, output_kilobytes_of),
                    crop_at(one_case, "reference_crop") != NULL};
    size_t index = 0;
    const json_t *measurement = NULL;
    json_array_foreach(json_object_get(one_case, "measurements"), index, measurement) {
        spread time = milliseconds_of(measurement);
        double least = fmin(time.least, time.median);
        if (least > 0)
            chart.least_milliseconds = fmin(chart.least_milliseconds, least);
        chart.has_crop |= crop_at(measurement, "crop") != NULL;
    }
    return chart;
}

/* Bars show speed: by time, one slow contender would shrink all the others to nothing. */
static double percent_for(double milliseconds, layout chart) {
    return milliseconds > 0 ? fmin(100, 100 * chart.least_milliseconds / milliseconds) : 0;
}

static void write_bar(FILE *page, spread time, layout chart) {
    fputs("<td class=\"bar\"><svg height=\"16\">", page);
    if (time.rounds > 0)
        write_html(page, "<title>%s to %s ms</title>", rounded(time.least).text,
                   rounded(time.most).text);
    fprintf(page, "<rect width=\"%.1f%%\" height=\"16\" rx=\"2\"/>",
            percent_for(time.median, chart));
    if (time.rounds > 1)
        fprintf(page, "<line x1=\"%.1f%%\" x2=\"%.1f%%\" y1=\"8\" y2=\"8\"/>",
                percent_for(time.most, chart), percent_for(time.least, chart));
    fputs("</svg></td>", page);
}

static void write_figures(FILE *page, const json_t *measurement, layout chart) {
    spread time = milliseconds_of(measurement);
    write_bar(page, time, chart);
    write_html(page, "<td>%s</td><td>%s</td>", rounded(time.median).text,
               fixed(number_at(measurement, "db"), 1).text);
    if (chart.has_peak)
        write_html(page, "<td>%s</td>", rounded(peak_mebibytes_of(measurement)).text);
    if (chart.has_output)
        write_html(page, "<td>%s</td>", rounded(output_kilobytes_of(measurement)).text);
    double speedup = number_at(measurement, "speedup");
    if (isnan(speedup))
        fputs("<td></td>", page);
    else
        write_html(page, "<td class=\"%s\" title=\"against %s\">%s&times;</td>",
                   is_loss(speedup) ? "loss" : "gain", text_at(measurement, "against"),
                   fixed(speedup, 2).text);
}

static void write_row(FILE *page, const json_t *suite, const json_t *measurement, layout chart) {
    const char *contender = text_at(measurement, "contender");
    const char *note = optional_text_at(measurement, "note");
    write_html(page, "<tr class=\"%s\"><th>%s", is_product(suite, contender) ? "product" : "peer",
               contender);
    if (note)
        write_html(page, "<small>%s</small>", note);
    fputs("</th>", page);
    if (has_failed(measurement))
        write_html(page, "<td class=\"problem loss\" colspan=\"%s\">Failed: %s</td>",
                   fixed(4 + chart.has_peak + chart.has_output, 0).text,
                   text_at(measurement, "problem"));
    else
        write_figures(page, measurement, chart);
    fputs("</tr>\n", page);
}

static void write_crop(FILE *page, const char *crop, const char *caption) {
    if (crop)
        write_html(page,
                   "<figure><img alt=\"Crop from %s\" src=\"data:image/png;base64,%s\">"
                   "<figcaption>%s</figcaption></figure>\n",
                   caption, crop, caption);
}

static void write_crops(FILE *page, const json_t *one_case) {
    fputs("<div class=\"crops\">\n", page);
    write_crop(page, crop_at(one_case, "reference_crop"), "float64");
    size_t index = 0;
    const json_t *measurement = NULL;
    json_array_foreach(json_object_get(one_case, "measurements"), index, measurement) {
        write_crop(page, crop_at(measurement, "crop"), text_at(measurement, "contender"));
    }
    fputs("</div>\n", page);
}

void write_case_chart(FILE *page, const json_t *suite, const json_t *one_case) {
    layout chart = layout_of(one_case);
    write_html(page, "<div class=\"panel%s\"><h3>%s</h3>\n", chart.has_crop ? " wide" : "",
               text_at(one_case, "name"));
    fprintf(page,
            "<table class=\"bars\"><thead><tr><th></th><th class=\"bar\">Speed</th><th>ms</th>"
            "<th>dB</th>%s%s<th>Speed-up</th></tr></thead>\n",
            chart.has_peak ? "<th>MiB</th>" : "", chart.has_output ? "<th>kB</th>" : "");
    size_t index = 0;
    const json_t *measurement = NULL;
    json_array_foreach(json_object_get(one_case, "measurements"), index, measurement) {
        write_row(page, suite, measurement, chart);
    }
    fputs("</table>\n", page);
    if (chart.has_crop)
        write_crops(page, one_case);
    fputs("</div>\n", page);
}
