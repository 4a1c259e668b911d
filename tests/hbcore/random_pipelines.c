#include "random_pipelines.h"
#include "files.h"
#include "hbcore.h"

static const char *any_text(rng *random, const char *const *texts, size_t count) {
    return texts[random_between(random, 0, (int)count - 1)];
}

#define ANY(random, ...)                                                                           \
    any_text(random, (const char *const[]){__VA_ARGS__},                                           \
             HBC_COUNT(((const char *const[]){__VA_ARGS__})))

/* The scan runs along t, has a state k, and treats each c apart. They come in this order. */
static const char *scan_at(int order, const char *t, const char *k, const char *c) {
    const char *indices[] = {t, k, c};
    int first = order % 3, second = (first + 1 + order / 3) % 3;
    return text_of("s(%s, %s, %s)", indices[first], indices[second], indices[3 - first - second]);
}

static const char *earlier_value(rng *random, int order, int nearest) {
    const char *t = text_of("t - %d", nearest + random_between(random, 0, 1) * 3);
    const char *k = ANY(random, "k", "k", "k", "0", "2", "-1", "(k + 1) % 3", "in(c, t) & 1");
    return scan_at(order, t, k, "c");
}

static const char *any_step(rng *random, int order) {
    static const int distances[] = {1, 1, 2, 4, 5, 16};
    int nearest = distances[random_between(random, 0, HBC_COUNT(distances) - 1)];
    const char *first = earlier_value(random, order, nearest);
    const char *second = earlier_value(random, order, nearest);
    switch (random_between(random, 0, 3)) {
    case 0: return text_of("%s * 3 + (%s >> 1) + push(c, t)", first, second);
    case 1: return text_of("max(%s - push(c, t - k), %s ^ push(c, t + 2))", first, second);
    case 2: return text_of("%s + sum(r < 6: push(c, t - r) * push(k, r))", first);
    default:
        return text_of("push(c, t) + sum(r < 2: push(k, r) * %s)",
                       scan_at(order, text_of("t - %d", nearest), "r", "c"));
    }
}

const char *random_scan(rng *random) {
    int order = random_between(random, 0, 5);
    const char *type = ANY(random, "i32", "i32", "i16", "u8");
    const char *start = ANY(random, "7", "t * 5 + k", "push(c, -t)", "sum(r0 < 3: push(c, r0))");
    const char *step = any_step(random, order);
    const char *t = ANY(random, "x", "x", "x - 9", "w - 1 - x", "x / 3", "2 * x + 1", "-1 - x");
    const char *k = ANY(random, "0", "1", "x % 2", "y % 3 - 1");
    return text_of("input in: u8[h, w]\npush(c, t) = %s(in(c, t))\n"
                   "%s = scan(t: %s(%s), %s)\noutput out(y < h, x < w) = %s\n",
                   type, scan_at(order, "t", "k", "c"), type, start, step,
                   scan_at(order, t, k, "y"));
}

static const char *any_clamp(rng *random, const char *variable, const char *size) {
    const char *scaled = ANY(random, "", "", "", "2 * ", "-");
    const char *index = text_of("%s%s + %d", scaled, variable, random_between(random, -6, 6));
    switch (random_between(random, 0, 7)) {
    case 0: return text_of("min(%s, %s - 2)", index, size);
    case 1: return text_of("max(3, %s)", index);
    case 2: return text_of("clamp(max(%s, -1 - (%s)), 0, %s - 1)", index, index, size);
    case 3: return text_of("min(%s, 2 * %s - 1 - (%s))", index, size, index);
    case 4: return text_of("clamp((%s) / 3, 0, %s - 1) * 3 + %s %% 3", index, size, variable);
    case 5: return text_of("min(%s, y + x / 2)", index);
    case 6: return text_of("clamp(%s, i64(margin), %s - 1 - i64(margin))", index, size);
    default: return text_of("clamp(%s, 0, %s - 1)", index, size);
    }
}

static const char *clamped_read(rng *random, const char *name, const char *x) {
    const char *row = random_between(random, 0, 1) ? any_clamp(random, "y", "h") : "y";
    return text_of("%s(%s, %s)", name, row, any_clamp(random, x, "w"));
}

const char *random_clamps(rng *random) {
    const char *edge = clamped_read(random, "in", "x");
    const char *term = clamped_read(random, ANY(random, "in", "edge"), "(x + r)");
    const char *taps = ANY(random, "5", "8", "n");
    return text_of("input in: u8[h, w]\ninput margin: i32 in -2..5\ninput taps: i8[n]\n"
                   "edge(y, x) = %s\nwide(y, x) = sum(r < %s: i32(%s) * i32(taps(r)))\n"
                   "output out(y < h, x < w) = u8(clamp(%s >> 7, 0, 255)) ^ edge(y, x)\n",
                   edge, taps, term, clamped_read(random, "wide", "x"));
}

static const char *any_sample(rng *random) {
    const char *at = ANY(random, "x", "x", "x + 1", "x / 2", "(x + 1) / 2", "2 * x");
    return text_of(
        ANY(random, "i32(a(y, %s))", "i32(b(y, %s))", "(i32(a(y, %s)) - 128)", "i32(d(y, %s))"),
        at);
}

static const char *any_fixed_point(rng *random) {
    int shift = random_between(random, 1, 20), largest = 2 << shift;
    int half = random_between(random, 0, 2) ? 1 << shift >> 1 : random_between(random, 0, largest);
    const char *total = text_of("%d", half);
    for (int terms = random_between(random, 1, 3); terms > 0; terms--) {
        const char *sign = ANY(random, "+", "-");
        int factor = random_between(random, 1, largest);
        total = text_of("%s %s %d * %s", total, sign, factor, any_sample(random));
    }
    return text_of("((%s) >> %d)", total, shift);
}

const char *random_channels(rng *random, int channels) {
    const char *value = any_fixed_point(random);
    for (int c = channels - 2; c >= 0; c--)
        value = text_of("select(c == %d, %s, %s)", c, any_fixed_point(random), value);
    value = text_of("%s + %s", any_sample(random), value);
    value =
        text_of(ANY(random, "u8(clamp(%s, 0, 255))", "u8(clamp(%s, 0, 255))", "i16(%s)"), value);
    return text_of("input a: u8[h, w]\ninput b: i8[h, w]\ninput d: i16[h, w] in -700..900\n"
                   "output out(y < h, x < w, c < %d) = %s\n",
                   channels, value);
}

const char *random_sum_of_selects(rng *random, int channels) {
    const char *term = any_sample(random);
    for (int arms = random_between(random, 1, 2); arms > 0; arms--) {
        const char *condition = ANY(random, "x % 2 == 0", "c == 0", "(x + y) % 2 == 0", "c < y");
        const char *arm =
            random_between(random, 0, 1) ? any_fixed_point(random) : any_sample(random);
        term = text_of("select(%s, %s, %s)", condition, arm, term);
    }
    term = text_of(ANY(random, "%s", "f32(%s)", "i32(u8(clamp(%s, 0, 255)))"), term);
    return text_of("input a: u8[h, w]\ninput b: i8[h, w]\ninput d: i16[h, w] in -700..900\n"
                   "output out(x < w, c < %d) = sum(y < 4: %s)\n",
                   channels, term);
}
