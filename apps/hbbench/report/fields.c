#include "report.h"

#include <math.h>
#include <string.h>

const char *optional_text_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

const char *text_at(const json_t *object, const char *key) {
    const char *text = optional_text_at(object, key);
    return text ? text : "unknown";
}

static double number_in(const json_t *value) {
    return json_is_number(value) ? json_number_value(value) : NAN;
}

double number_at(const json_t *object, const char *key) {
    return number_in(json_object_get(object, key));
}

const json_t *entry_named(const json_t *list, const char *key, const char *name) {
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach(list, index, entry) {
        if (strcmp(text_at(entry, key), name) == 0)
            return entry;
    }
    return NULL;
}

const json_t *measurement_of(const json_t *one_case, const char *contender) {
    return entry_named(json_object_get(one_case, "measurements"), "contender", contender);
}

bool has_failed(const json_t *measurement) {
    return json_object_get(measurement, "problem") != NULL;
}

bool is_product(const json_t *suite, const char *contender) {
    const json_t *entry = entry_named(json_object_get(suite, "contenders"), "name", contender);
    return strcmp(text_at(entry, "role"), "product") == 0;
}

json_t *columns_of(json_t *rows) {
    const char *row = NULL;
    json_t *cells = NULL, *columns = allocated(json_object());
    json_object_foreach(rows, row, cells) {
        json_object_update(columns, cells);
    }
    return columns;
}

static void add_round(spread *range, double value) {
    if (!isfinite(value))
        return;
    range->least = fmin(range->least, value);
    range->most = fmax(range->most, value);
    range->rounds++;
}

spread milliseconds_of(const json_t *measurement) {
    spread range = {number_at(measurement, "median_seconds") * 1e3, NAN, NAN};
    size_t round = 0;
    const json_t *seconds = NULL;
    json_array_foreach(json_object_get(measurement, "seconds"), round, seconds) {
        add_round(&range, number_in(seconds) * 1e3);
    }
    return range;
}

spread speedup_of(const json_t *measurement, const json_t *one_case) {
    const json_t *peer = measurement_of(one_case, text_at(measurement, "against"));
    const json_t *theirs = json_object_get(peer, "seconds"), *ours = NULL;
    spread range = {number_at(measurement, "speedup"), NAN, NAN};
    size_t round = 0;
    json_array_foreach(json_object_get(measurement, "seconds"), round, ours) {
        add_round(&range, number_in(json_array_get(theirs, round)) / number_in(ours));
    }
    return range;
}

double peak_mebibytes_of(const json_t *measurement) {
    return number_at(measurement, "peak_bytes") / (1 << 20);
}

double output_kilobytes_of(const json_t *measurement) {
    return number_at(measurement, "output_bytes") / 1e3;
}

bool any_has(const json_t *one_case, double (*figure_of)(const json_t *measurement)) {
    size_t index = 0;
    const json_t *measurement = NULL;
    json_array_foreach(json_object_get(one_case, "measurements"), index, measurement) {
        if (!isnan(figure_of(measurement)))
            return true;
    }
    return false;
}

figure fixed(double value, int decimals) {
    figure shown = {""};
    if (isfinite(value))
        snprintf(shown.text, sizeof shown.text, fabs(value) < 1e15 ? "%.*f" : "%.*e", decimals,
                 value);
    return shown;
}

int decimals_for(double value) {
    return 1 + (value < 10) + (value < 1);
}

figure rounded(double value) {
    return fixed(value, decimals_for(value));
}

bool is_loss(double speedup) {
    return speedup < 0.995;
}
