/* The option parser, and the help and completion that come from its tables, as the apps show them.
 */
#include "files.h"
#include "hbcore.h"
#include "program.h"
#include "suite.h"

static const char bin_folder[] = HB_BUILD_DIR "/bin/";

/* A line up to the cursor, cut into words as bash cuts it, and what Tab then offers. "files" stands
 * for bash's own completion of paths. */
static const char *const completions[][2] = {
    {"hbthumb --max-", "--max-pixels --max-memory --max-scans"},
    {"hbthumb photos --fit ''", "inside cover pad stretch"},
    {"hbthumb --filter = bi", "bicubic bilinear"},
    {"hbthumb --linear ph", "files"},
    {"hbthumb -o ''", "files"},
    {"hbthumb -q ''", ""},
    {"hbprep --like ''", "pillow torchvision transformers"},
    {"hbc e", "emit explain"},
    {"hbc --schedule portable emit matm", "matmul"},
    {"hbc run own.hb --int", "--interpret"},
    {"hbc run own.hb in = b", "files"},
};

START_TEST(bash_completes_options_choices_and_commands) {
    const char *script = "eval \"COMP_WORDS=($0)\"; app=$COMP_WORDS; otherwise=files;"
                         "COMP_CWORD=$((${#COMP_WORDS[@]} - 1));"
                         "compopt() { [[ $* == '+o default' ]] && otherwise=; };"
                         ". <(\"$1$app\" --bash-completion);"
                         "[[ $(complete -p $app) =~ -o.default.-F.([^ ]*) ]] || exit;"
                         "${BASH_REMATCH[1]} $app \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\";"
                         "printf %s \"${COMPREPLY[*]:-$otherwise}\"";
    outcome result = RUN("bash", "-c", script, completions[_i][0], bin_folder);
    ASSERT_STATUS(result, 0);
    ck_assert_str_eq(result.err, "");
    ck_assert_str_eq(result.out, completions[_i][1]);
}
END_TEST

START_TEST(help_lists_the_choices_and_wraps_its_lines) {
    const char *help = RUN_APP("hbprep", "--help").out;
    ASSERT_CONTAINS(help, "--to KIND           files, webdataset or npy (default files)\n");
    ASSERT_CONTAINS(help, "-o, --output OUT        a folder, a file, a pattern with %s, or -\n");
    for (const char *line = help; *line; line = strchr(line, '\n') + 1)
        ck_assert_uint_le(strcspn(line, "\n"), 80);
    ASSERT_CONTAINS(RUN_APP("hbc", "-h").out, "Usage: hbc list\n  or:  hbc emit PIPELINE");
}
END_TEST

static const char *const mistakes[][2] = {
    {"hbthumb -q 0", "-q takes a whole number from 1 to 100, not '0'"},
    {"hbthumb --qual 0", "--quality takes a whole number from 1 to 100, not '0'"},
    {"hbthumb --ba", "--background needs a value"},
    {"hbc emit resize --b", "--bind needs a value"},
    {"hbthumb --linear -é", "there is no option '-é'"},
    {"hbprep --like hbimage", "--like takes pillow, torchvision or transformers, not 'hbimage'"},
    {"hbc -j1 list -j2", "-j is given twice, as '1' and as '2'"},
    {"hbc", "the commands are list, emit, explain and run"},
    {"hbc -- list -j1", "list cannot take '-j1'"},
};

START_TEST(a_mistake_in_an_option_is_named_as_it_was_typed) {
    outcome result = RUN("sh", "-c", text_of("\"$0\"%s", mistakes[_i][0]), bin_folder);
    ASSERT_STATUS(result, 2);
    ASSERT_CONTAINS(result.err, mistakes[_i][1]);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, bash_completes_options_choices_and_commands, 0,
                        HBC_COUNT(completions));
    tcase_add_test(tests, help_lists_the_choices_and_wraps_its_lines);
    tcase_add_loop_test(tests, a_mistake_in_an_option_is_named_as_it_was_typed, 0,
                        HBC_COUNT(mistakes));
}
