/* `hbbench report` on stored files. Nothing is timed. */
#include "bench.h"
#include "hbcore.h"
#include "suite.h"

#include <jansson.h>
#include <stdlib.h>
#include <unistd.h>

#define REPORT(...) RUN_APP("hbbench", "report", __VA_ARGS__)
#define ASSERT_LACKS(text, part) ck_assert_msg(!strstr((text), (part)), "found \"%s\"", (part))

static const char fixture[] = HERE "/every-key.json";

static int count_of(const char *text, const char *part) {
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static const char *replaced(const char *text, const char *part, const char *replacement) {
    const char *found = strstr(text, part);
    if (!found)
        return text;
    return text_of("%.*s%s%s", (int)(found - text), text, replacement,
                   replaced(found + strlen(part), part, replacement));
}

/* Enters a folder whose edited.json is the fixture with every `part` replaced. */
static void edit_fixture(const char *part, const char *replacement) {
    const char *text = read_file(fixture, NULL);
    ASSERT_CONTAINS(text, part);
    enter_temporary_folder();
    write_text("edited.json", replaced(text, part, replacement));
}

/* Without the padding of its tables. */
static const char *printed(outcome result) {
    ASSERT_STATUS(result, 0);
    char *text = text_of("%s", result.out), *end = text;
    for (const char *next = result.out; *next; next++)
        if (next[0] != ' ' || next[1] != ' ')
            *end++ = *next;
    *end = '\0';
    return text;
}

static const char *page_of(const char *path) {
    ck_assert_str_eq(printed(REPORT(path, "--html=page.html")), "");
    return read_file("page.html", NULL);
}

START_TEST(the_text_has_peaks_sizes_and_ceilings_only_where_they_are_stored) {
    const char *text = printed(REPORT(fixture));
    ASSERT_CONTAINS(text, "- Copy, GB/s: 38.5\n");
    ASSERT_CONTAINS(text, "| large | ours | 2.00 | 1.00 to 4.00 | 58.0 | 3.00 | | 4.00 x theirs");
    ck_assert_int_eq(count_of(text, "Peak MiB"), 1);
    ASSERT_CONTAINS(text, "| 55.0 | 18.0 | 0.50 x pillow");
    ck_assert_int_eq(count_of(text, "Output kB"), 1);
}

static const char *const parts_of_the_page[] = {
    "<dd>Made-up processor</dd>",
    "<dt>Copy, GB/s</dt><dd>38.5</dd>",
    "1.00&times;</strong><small>ours against theirs; worst case 0.25&times;",
    "<strong class=\"loss\">0.50&times;",
    "A contender failed",
    "<b>theirs</b> 8.1",
    "<b>absent</b> is missing: not installed",
    /* Against the fastest round, 1 ms: a median of 2, and a slowest of 4. */
    "<rect width=\"50.0%\" height=\"16\" rx=\"2\"/><line x1=\"25.0%\" x2=\"100.0%\"",
    "<td>2.00</td><td>58.0</td><td>3.00</td>",
    "<td>200.0</td><td>55.0</td><td>18.0</td>",
    "At most 90.0&#37; of the peer's bytes",
    "<small>boxes:2</small>",
    "Failed: wrong output",
    "base64,Reference+/=\"><figcaption>float64<",
    "base64,OursAA==\"><figcaption>ours<",
    "image-rendering: pixelated",
    "<th>ours, dB</th><td>31.25</td>",
};

START_TEST(the_page_shows_the_whole_run) {
    enter_temporary_folder();
    const char *page = page_of(fixture);
    for (size_t i = 0; i < HBC_COUNT(parts_of_the_page); i++)
        ASSERT_CONTAINS(page, parts_of_the_page[i]);
}

START_TEST(the_page_needs_nothing_else) {
    enter_temporary_folder();
    const char *page = page_of(fixture);
    ASSERT_LACKS(page, "<script");
    ASSERT_LACKS(page, "url(");
    ck_assert_int_eq(count_of(page, " src="), count_of(page, " src=\"data:image/png;"));
    ck_assert_int_eq(count_of(page, " href="), count_of(page, " href=\"#"));
}

START_TEST(a_scaling_table_is_a_line_chart_with_gaps_for_missing_cells) {
    enter_temporary_folder();
    const char *page = page_of(fixture);
    ck_assert_int_eq(count_of(page, "<svg class=\"lines\""), 1);
    ck_assert_int_eq(count_of(page, "<circle"), 5);
    ck_assert_int_eq(count_of(page, "<path d="), 2);
    ASSERT_CONTAINS(page, "cy=\"10.0\""); /* the largest figure is at the top */
    ASSERT_LACKS(page, "logarithmic");
}

START_TEST(a_wide_span_gets_a_logarithmic_scale) {
    edit_fixture("\"4\": 4", "\"4\": 1000");
    const char *page = page_of("edited.json");
    ASSERT_CONTAINS(page, "logarithmic");
    ASSERT_CONTAINS(page, ">10</text>");
    ASSERT_CONTAINS(page, ">100</text>");
}

static const char *const shown_texts[] = {
    "Made-up processor", "0.1.0", "Copy, GB/s", "resize",       "Resize",       "ours",   "theirs",
    "not installed",     "large", "boxes:2",    "wrong output", "with threads", "Photos", "a.jpg",
};

START_TEST(every_string_stays_text) {
    edit_fixture(shown_texts[_i], "<u>\\\"&'%s");
    const char *page = page_of("edited.json");
    ASSERT_CONTAINS(page, "&#60;u&#62;&#34;&#38;&#39;%s");
    ASSERT_LACKS(page, "<u>");
}

START_TEST(no_string_reaches_a_report_as_controls_or_markup) {
    edit_fixture(shown_texts[_i], "<script>\\u001b\\u009b\\u202e[a](b)");
    const char *page = page_of("edited.json"), *whole = printed(REPORT("edited.json"));
    const char *markdown = text_of("%s%s%s", whole, printed(REPORT("edited.json", "--summary")),
                                   printed(REPORT(fixture, "edited.json")));
    ASSERT_CONTAINS(page, "&#60;script&#62;\\x1b\\u009b\\u202e[a](b)");
    ASSERT_LACKS(markdown, "<script>");
    ASSERT_LACKS(markdown, "[a]");
    ck_assert_ptr_null(strpbrk(text_of("%s%s", page, markdown), "\x1b\x9b\xae"));
    if (strcmp(shown_texts[_i], "resize") != 0) /* that report has titles in place of keys */
        ASSERT_CONTAINS(whole, "\\<script\\>\\\\x1b\\\\u009b\\\\u202e\\[a\\](b)");
}

static const char *const bad_crops[] = {"",     "AAAA\\\" x=\\\"", "AA==AA",
                                        "A===", "AA AA",           "../a.png"};

START_TEST(a_crop_that_is_not_base64_is_left_out) {
    edit_fixture("TheirsAA", bad_crops[_i]);
    const char *page = page_of("edited.json");
    ck_assert_int_eq(count_of(page, "<img"), 2);
    ASSERT_LACKS(page, "<figcaption>theirs");
}

START_TEST(the_page_never_replaces_the_results) {
    edit_fixture("Resize", "Kept");
    ck_assert_int_eq(symlink("edited.json", "link.json"), 0);
    outcome result = REPORT("link.json", "--html=./edited.json");
    ASSERT_STATUS(result, 2);
    ASSERT_CONTAINS(result.err, "would overwrite the results");
    ASSERT_CONTAINS(printed(REPORT("edited.json")), "## Kept");
}

START_TEST(a_page_that_cannot_be_finished_leaves_the_old_one) {
    enter_temporary_folder();
    write_text("out/page.html", "earlier");
    outcome result =
        RUN("sh", "-c", "trap '' XFSZ; ulimit -f 2; exec \"$0\" report \"$1\" --html out/page.html",
            APP_PATH("hbbench"), fixture);
    ASSERT_STATUS(result, 2);
    ASSERT_CONTAINS(result.err, "cannot write out/page.html");
    ck_assert_str_eq(read_file("out/page.html", NULL), "earlier");
    ck_assert_str_eq(printed(RUN("ls", "-A", "out")), "page.html\n");
}

START_TEST(the_summary_has_means_or_else_cases_with_losses_and_failures) {
    const char *table = printed(REPORT(fixture, "--summary"));
    ASSERT_CONTAINS(table, "| resize | all | ours | theirs | 1.00 | 0.25 | 57.0 | 50.0 | |\n"
                           "| crops | plain | hbprep | pillow | 0.50 | | 55.0 | 54.0 | 90.0 |\n"
                           "| crops | odd | hbprep | | failed | | | | |\n");
    ck_assert_int_eq(count_of(table, "\n"), 5);
}

START_TEST(a_name_cannot_break_a_markdown_table) {
    edit_fixture("plain", "a|b\\n<c>");
    ASSERT_CONTAINS(printed(REPORT("edited.json", "--summary")), "| a\\|b \\<c\\> |");
}

START_TEST(a_run_does_not_differ_from_itself) {
    const char *text = printed(REPORT(fixture, fixture));
    ASSERT_CONTAINS(text, "| resize | large | ours | 2.00 | 2.00 | +0.0% | 4.00 | 58.0 |");
    ASSERT_CONTAINS(text, "| crops | odd | hbprep | failed | failed | | | |");
    ck_assert_int_eq(count_of(text, "## "), 1);
}

#define LARGE_TIMES "0.002, \"seconds\": [0.001, 0.002, 0.004],\n      \"speedup\": 4"

static const struct {
    const char *part, *replacement, *forwards, *backwards;
} changes[] = {
    {LARGE_TIMES, "0.003, \"seconds\": [0.002, 0.003, 0.005], \"speedup\": 2.67",
     "| 2.00 | 3.00 | +50.0% | 4.00 to 2.67 |", "| -33.3% | 2.67 to 4.00 |"},
    {LARGE_TIMES, "0.008, \"seconds\": [0.008, 0.008, 0.009], \"speedup\": 1",
     "| +300.0% SLOWER | 4.00 to 1.00 WORSE |", "| -75.0% FASTER | 1.00 to 4.00 BETTER |"},
    {"0.2, \"seconds\": [0.2]", "0.4, \"seconds\": [0.4]", "| +100.0% |", "| -50.0% |"},
    {"0.25, \"against\": \"theirs\"", "9, \"against\": \"absent\"", "0.25 to 9.00, another peer |",
     "9.00 to 0.25, another peer |"},
    {"\"db\": 58", "\"db\": 57.5", "| 58.0 to 57.5 WORSE |", "| 57.5 to 58.0 BETTER |"},
    {"\"db\": 58", "\"db\": 58.07", "| 58.0 to 58.1 |", "| 58.1 to 58.0 |"},
    {"18000", "19000", "| 18.0 to 19.0 LARGER |", "| 19.0 to 18.0 SMALLER |"},
    {"\"problem\": \"wrong output\"", "\"median_seconds\": 1", "| failed | 1000.0 | MENDED |",
     "| 1000.0 | failed | BROKEN |"},
    {"\"crops\"", "\"blur\"", "old run\n\n- crops: the whole suite",
     "new run\n\n- crops: the whole"},
    {"small", "tiny", "old run\n\n- resize, small: the whole case", "new run\n\n- resize, small"},
    {"pillow", "vips", "old run\n\n- crops, plain: pillow", "new run\n\n- crops, plain: pillow"},
    {"Made-up", "Other", "machines differ: processor was Made-up processor, and is Other",
     "was Other"},
    {"\"cores\": 4", "\"cores\": 8", "cores was 4, and is 8", "cores was 8, and is 4"},
    {"8.1", "8.2", "resize: the version of theirs was 8.1, and is 8.2", "was 8.2, and is 8.1"},
    {"Crops", "Few crops", "crops: the work was \"Crops\"", "and is \"Crops\""},
};

START_TEST(a_comparison_names_each_change) {
    edit_fixture(changes[_i].part, changes[_i].replacement);
    ASSERT_CONTAINS(printed(REPORT(fixture, "edited.json")), changes[_i].forwards);
    ASSERT_CONTAINS(printed(REPORT("edited.json", fixture)), changes[_i].backwards);
}

/* Gives every key that is `depth` levels down this value, or removes it for NULL. */
static void spoil(json_t *parent, int depth, json_t *value) {
    size_t index = 0;
    const char *key = NULL;
    json_t *child = NULL;
    void *next = NULL;
    json_array_foreach(parent, index, child) {
        spoil(child, depth, value);
    }
    json_object_foreach_safe(parent, next, key, child) {
        if (depth > 0)
            spoil(child, depth - 1, value);
        else if (value)
            json_object_set(parent, key, value);
        else
            json_object_del(parent, key);
    }
}

static void assert_renders(const char *path) {
    const char *page = page_of(path);
    ASSERT_CONTAINS(page, "</html>");
    const char *all = text_of("%s%s%s%s", page, printed(REPORT(path)),
                              printed(REPORT(path, "--summary")), printed(REPORT(fixture, path)));
    ASSERT_LACKS(all, "nan");
    ASSERT_LACKS(all, "inf");
    ASSERT_LACKS(all, "(null)");
}

/* The first is no JSON, and so removes the keys. */
static const char *const wrong_values[] = {"",       "null",    "\"x\"",      "0",
                                           "-1e308", "[1, {}]", "{\"a\": []}"};

START_TEST(missing_and_mistyped_keys_still_render) {
    enter_temporary_folder();
    json_t *value = json_loads(wrong_values[_i], JSON_DECODE_ANY, NULL);
    for (int depth = 0; depth < 5; depth++) {
        json_t *results = json_load_file(fixture, 0, NULL);
        spoil(json_object_get(results, "suites"), depth, value);
        spoil(json_object_get(results, "machine"), depth, value);
        ck_assert_int_eq(json_dump_file(results, "spoilt.json", 0), 0);
        json_decref(results);
        assert_renders("spoilt.json");
    }
    json_decref(value);
}

START_TEST(results_of_format_1_render) {
    enter_temporary_folder();
    assert_renders(HERE "/format-1.json");
}

static const struct {
    const char *arguments[4], *message;
} mistakes[] = {
    {{"report"}, "one results file, or two"},
    {{"report", fixture, fixture, fixture}, "one results file, or two"},
    {{"report", fixture, fixture, "--summary"}, "--summary is only for 'report FILE'"},
    {{"run", "compile", "--html=page.html"}, "--html is only for 'report FILE'"},
    {{"report", fixture, "absent.json"}, "absent.json"},
    {{"report", fixture, "--html="}, "--html needs a value"},
    {{"report", fixture, "--html=a.html", "--html=b.html"}, "--html is given twice"},
    {{"report", fixture, "--json=copy.json"}, "--json does not apply to 'report'"},
    {{"run", "compile", "--photos=."}, "--photos does not apply"},
    {{"run", "scaling", "--schedule=auto", "--schedule=portable"}, "only one --schedule"},
    {{"tune", "--rounds=3", "--budget=0.001"}, "--rounds does not apply to 'tune'"},
    {{"tune", "resize", "--samples=3", "--budget=0.001"},
     "--samples does not apply to 'tune' with"},
    {{"tune", "--show", "--budget=5"}, "--budget does not apply to 'tune --show'"},
    {{"tune", "--show", "resize"}, "cannot take 'resize'"},
    {{"report", "\033[2J.json"}, "\\x1b[2J.json"},
    {{"report", fixture, "--html=nowhere/page.html"}, "cannot write nowhere/page.html: No such"},
};

START_TEST(a_mistake_is_named_and_nothing_is_printed) {
    enter_temporary_folder();
    const char *const *words = mistakes[_i].arguments;
    outcome result = RUN_APP("hbbench", words[0], words[1], words[2], words[3]);
    ASSERT_STATUS(result, 2);
    ASSERT_CONTAINS(result.err, mistakes[_i].message);
    ck_assert_str_eq(result.out, "");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_text_has_peaks_sizes_and_ceilings_only_where_they_are_stored);
    tcase_add_test(tests, the_page_shows_the_whole_run);
    tcase_add_test(tests, the_page_needs_nothing_else);
    tcase_add_test(tests, a_scaling_table_is_a_line_chart_with_gaps_for_missing_cells);
    tcase_add_test(tests, a_wide_span_gets_a_logarithmic_scale);
    tcase_add_loop_test(tests, every_string_stays_text, 0, HBC_COUNT(shown_texts));
    tcase_add_loop_test(tests, no_string_reaches_a_report_as_controls_or_markup, 0,
                        HBC_COUNT(shown_texts));
    tcase_add_loop_test(tests, a_crop_that_is_not_base64_is_left_out, 0, HBC_COUNT(bad_crops));
    tcase_add_test(tests, the_page_never_replaces_the_results);
    tcase_add_test(tests, a_page_that_cannot_be_finished_leaves_the_old_one);
    tcase_add_test(tests, the_summary_has_means_or_else_cases_with_losses_and_failures);
    tcase_add_test(tests, a_name_cannot_break_a_markdown_table);
    tcase_add_test(tests, a_run_does_not_differ_from_itself);
    tcase_add_loop_test(tests, a_comparison_names_each_change, 0, HBC_COUNT(changes));
    tcase_add_loop_test(tests, missing_and_mistyped_keys_still_render, 0, HBC_COUNT(wrong_values));
    tcase_add_test(tests, results_of_format_1_render);
    tcase_add_loop_test(tests, a_mistake_is_named_and_nothing_is_printed, 0, HBC_COUNT(mistakes));
}
