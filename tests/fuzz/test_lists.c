#include "files.h"
#include "inputs/inputs.h"
#include "random.h"
#include "replay.h"
#include "suite.h"

START_TEST(mutated_lists_do_the_parser_no_harm) {
    replay_seeds("tests/fuzz/seeds/lists/*", 1500);
}
END_TEST

#define ANY_OF(random, texts) (texts)[random_between(random, 0, HBC_COUNT(texts) - 1)]

static const char *random_path(rng *random) {
    static const char *const pieces[] = {"a",  " ", "%s", "\"",     "'",
                                         "\\", "/", "#",  "\u5199", "\xe9"};
    const char *path = "p";
    for (int count = random_between(random, 0, 6); count > 0; count--)
        path = text_of("%s%s", path, ANY_OF(random, pieces));
    return text_of("%s.jpg", path);
}

static const char *dressed(rng *random, const char *path) {
    static const char *const starts[] = {"", "", "\ufeff", " \t", "\ufeff "};
    static const char *const quotes[] = {"", "", "\"", "'"};
    static const char *const ends[] = {"\n", "\r\n", "\r", " \n", "\n\n", "\r\n \t\r\n"};
    const char *start = ANY_OF(random, starts), *quote = ANY_OF(random, quotes);
    return text_of("%s%s%s%s%s", start, quote, path, quote, ANY_OF(random, ends));
}

static void join_path(const char *path, void *joined) {
    *(const char **)joined = text_of("%s%s\n", *(const char **)joined, path);
}

START_TEST(paths_read_back_however_they_are_saved) {
    enter_temporary_folder();
    rng random = {1};
    for (int i = 0; i < 200; i++) {
        const char *list = "", *meant = "", *read = "";
        for (int count = random_between(&random, 0, 5); count > 0; count--) {
            const char *path = random_path(&random);
            join_path(path, &meant);
            list = text_of("%s%s", list, dressed(&random, path));
        }
        write_text("list", list);
        ck_assert(read_list_file("list", join_path, &read, &(hbc_error){0}));
        ck_assert_str_eq(read, meant);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, mutated_lists_do_the_parser_no_harm);
    tcase_add_test(tests, paths_read_back_however_they_are_saved);
}
