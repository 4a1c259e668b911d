#include "report.h"

#include <math.h>

enum { WIDTH = 480, HEIGHT = 250, LEFT = 48, RIGHT = 472, TOP = 10, BOTTOM = 222 };
enum { COLOURS = 8 }; /* series0 and so on, in page.css */
enum { MOST_STEPS = 6, MOST_LINEAR_RATIO = 50, MOST_LABELS = 7 };

/* If it is logarithmic, `low` and `step` are powers of ten. */
typedef struct {
    bool is_logarithmic;
    double low, step;
    int steps; /* 0 if there is nothing to draw */
} axis;

static double round_step_above(double step) {
    double power = pow(10, floor(log10(step)));
    if (step <= 2 * power)
        return step <= power ? power : 2 * power;
    return step <= 5 * power ? 5 * power : 10 * power;
}

static axis axis_between(double least, double most) {
    bool is_logarithmic = least > 0 && most > least * MOST_LINEAR_RATIO;
    double low = is_logarithmic ? log10(least) : fmin(least, 0);
    double high = is_logarithmic ? log10(most) : most;
    double step = round_step_above(high > low ? (high - low) / MOST_STEPS : 1);
    if (is_logarithmic)
        step = ceil(step);
    low = floor(low / step) * step;
    double steps = ceil((high - low) / step);
    return (axis){is_logarithmic, low, step, isfinite(steps) ? (int)fmax(steps, 1) : 0};
}

static axis axis_for(json_t *rows) {
    double least = NAN, most = NAN;
    const char *row = NULL, *column = NULL;
    json_t *cells = NULL, *unused = NULL;
    json_object_foreach(rows, row, cells) {
        json_object_foreach(cells, column, unused) {
            least = fmin(least, number_at(cells, column));
            most = fmax(most, number_at(cells, column));
        }
    }
    return axis_between(least, most);
}

static double y_of(double value, axis scale) {
    double level = scale.is_logarithmic ? log10(value) : value;
    return BOTTOM - (level - scale.low) / scale.step / scale.steps * (BOTTOM - TOP);
}

static double x_of(size_t place, const json_t *columns) {
    return LEFT + ((double)place + 0.5) / (double)json_object_size(columns) * (RIGHT - LEFT);
}

static void write_grid(FILE *page, axis scale) {
    for (int i = 0; i <= scale.steps; i++) {
        double level = scale.low + i * scale.step;
        double value = scale.is_logarithmic ? pow(10, level) : level, y = y_of(value, scale);
        fprintf(page, "<path class=\"grid\" d=\"M%d %.1fH%d\"/>", LEFT, y, RIGHT);
        fprintf(page, "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%g</text>\n", LEFT - 6, y + 4,
                value);
    }
}

static void write_column_labels(FILE *page, json_t *columns) {
    size_t place = 0, stride = json_object_size(columns) / (MOST_LABELS + 1) + 1;
    const char *column = NULL;
    const json_t *unused = NULL;
    json_object_foreach(columns, column, unused) {
        if (place % stride == 0)
            write_html(page, "<text x=\"%s\" y=\"%s\" text-anchor=\"middle\">%s</text>\n",
                       fixed(x_of(place, columns), 1).text, fixed(BOTTOM + 20, 0).text, column);
        place++;
    }
}

/* A missing cell leaves a gap. */
static void write_series(FILE *page, const json_t *cells, json_t *columns, axis scale) {
    size_t place = 0;
    double last_y = NAN;
    const char *column = NULL;
    const json_t *unused = NULL;
    json_object_foreach(columns, column, unused) {
        double x = x_of(place, columns), y = y_of(number_at(cells, column), scale);
        if (isfinite(y) && isfinite(last_y))
            fprintf(page, "<path d=\"M%.1f %.1fL%.1f %.1f\"/>", x_of(place - 1, columns), last_y, x,
                    y);
        if (isfinite(y))
            fprintf(page, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3.5\"/>", x, y);
        last_y = y;
        place++;
    }
}

static void write_legend(FILE *page, json_t *rows, axis scale) {
    fputs("<p class=\"legend\">", page);
    int series = 0;
    const char *row = NULL;
    const json_t *unused = NULL;
    json_object_foreach(rows, row, unused) {
        write_html(page, "<span><i class=\"series%s\"></i>%s</span> ",
                   fixed(series++ % COLOURS, 0).text, row);
    }
    fprintf(page, "%s</p>\n", scale.is_logarithmic ? "<span>(logarithmic scale)</span>" : "");
}

void write_line_chart(FILE *page, json_t *rows, json_t *columns) {
    axis scale = axis_for(rows);
    if (scale.steps == 0)
        return;
    fprintf(page, "<svg class=\"lines\" viewBox=\"0 0 %d %d\">\n", WIDTH, HEIGHT);
    write_grid(page, scale);
    write_column_labels(page, columns);
    int series = 0;
    const char *row = NULL;
    const json_t *cells = NULL;
    json_object_foreach(rows, row, cells) {
        fprintf(page, "<g class=\"series%d\">", series++ % COLOURS);
        write_html(page, "<title>%s</title>", row);
        write_series(page, cells, columns, scale);
        fputs("</g>\n", page);
    }
    fputs("</svg>\n", page);
    write_legend(page, rows, scale);
}
