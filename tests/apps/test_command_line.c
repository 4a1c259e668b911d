/* The option parser, and the help and completion that come from its tables. */
#include "app_harness.h"

static const char bin_folder[] = HB_BUILD_DIR "/bin/";

/* A line up to the cursor, cut into words as bash cuts it, and what Tab then offers. "files" stands
 * for bash's own completion of paths. */
static const char *const completions[][2] = {
    {"hbthumb --max-", "--max-pixels --max-memory --max-scans"},
    {"hbthumb photos --fit ''", "inside cover pad stretch"},
    {"hbthumb --filter = bi", "bicubic bilinear"},
    {"hbthumb --format jpg,w", "jpg,webp"},
    {"hbprep --format jpg,w", ""},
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

/* A line, and what Tab makes of it in a folder that holds photo.jpg and weights.npy. */
static const char *const zsh_completions[][2] = {
    {"hbthumb --max-p", "hbthumb --max-pixels="},
    {"hbthumb -s 64 --size 32 --fit c", "hbthumb -s 64 --size 32 --fit cover "},
    {"hbthumb --filter=bic", "hbthumb --filter=bicubic "},
    {"hbthumb --linear ph", "hbthumb --linear photo.jpg "},
    {"hbthumb -o ph", "hbthumb -o photo.jpg "},
    {"hbthumb --keep exif,mt", "hbthumb --keep exif,mtime,"},
    {"hbthumb -j ph", "hbthumb -j ph"},
    {"hbc ex", "hbc explain "},
    {"hbc --schedule portable emit matm", "hbc --schedule portable emit matmul "},
    {"hbc run own.hb in=w", "hbc run own.hb in=weights.npy "},
};

/* Completion needs a terminal, so a second zsh is typed at. Control-T saves its line and ends it.
 * Every other case loads the script as an installed file. */
START_TEST(zsh_completes_options_choices_and_commands) {
    enter_temporary_folder();
    write_text("photo.jpg", "");
    write_text("weights.npy", "");
    write_text(".zshrc", "fpath=($PWD $fpath); autoload compinit; compinit -u -D\n"
                         "[[ ! -f script ]] || source ./script\n"
                         "save() { print -rn -- $BUFFER >line; exit }\n"
                         "zle -N save; bindkey -e '^T' save; PROMPT=ready\n");
    const char *script = "app=${0%% *}; $1$app --zsh-completion >${2/app/$app};"
                         "zmodload zsh/zpty; zpty shell 'TERM=dumb ZDOTDIR=. zsh -d -i';"
                         "zpty -r shell out '*ready*'; zpty -w -n shell $0$'\\t\\C-t';"
                         "zpty -r shell";
    RUN("zsh", "-fc", script, zsh_completions[_i][0], bin_folder, _i % 2 ? "_app" : "script");
    ck_assert_str_eq(read_file("line", NULL), zsh_completions[_i][1]);
}
END_TEST

/* Those of hbbench take minutes, so they are left to its own suite. */
static const char *const apps[] = {"hbthumb", "hbprep", "hbiir", "hbdenoise", "hbfilter", "hbc"};

START_TEST(the_examples_in_the_help_run) {
    static const char prompt[] = "\n  $ ";
    static const char voice[44 + 4000] = "RIFF\xc4\x0f\0\0WAVEfmt \x10\0\0\0\1\0\1\0\x80\x3e\0\0"
                                         "\0\x7d\0\0\2\0\x10\0data\xa0\x0f\0";
    const char *help = RUN(text_of("%s%s", bin_folder, apps[_i]), "--help").out;
    ASSERT_CONTAINS(help, prompt);
    enter_temporary_folder();
    for (const char *at = strstr(help, prompt); at; at = strstr(at, prompt)) {
        at += strlen(prompt);
        const char *folder = text_of("%td", at - help);
        make_jpeg(text_of("%s/photo.jpg", folder), 96, 64);
        make_jpeg(text_of("%s/photos/cats/a.jpg", folder), 96, 64);
        make_png(text_of("%s/photos/dogs/b.png", folder), 64, 96);
        write_file(text_of("%s/voice.wav", folder), voice, sizeof voice);
        const char *line = text_of("cd $1; PATH=$0:$PATH; %.*s", (int)strcspn(at, "\n"), at);
        assert_success(RUN("sh", "-c", line, bin_folder, folder));
    }
}
END_TEST

START_TEST(help_lists_the_choices_and_wraps_its_lines) {
    const char *help = RUN_APP("hbprep", "--help").out;
    ASSERT_CONTAINS(help, "--to KIND           files, webdataset or npy (default files)\n");
    ASSERT_CONTAINS(help, "-o, --output OUT        a folder, a file, - or a pattern with %s for");
    for (const char *line = help; *line; line = strchr(line, '\n') + 1)
        ck_assert_uint_le(strcspn(line, "\n"), 80);
    ASSERT_CONTAINS(RUN_APP("hbc", "-h").out, "Usage: hbc list\n  or:  hbc emit PIPELINE");
}
END_TEST

static const char *const mistakes[][2] = {
    {"hbthumb -q 0", "-q takes a whole number from 1 to 100, not '0'"},
    {"hbthumb --job 0", "--jobs takes a whole number from 1 to 1024, not '0'"},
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
    tcase_add_loop_test(tests, zsh_completes_options_choices_and_commands, 0,
                        HBC_COUNT(zsh_completions));
    tcase_add_loop_test(tests, the_examples_in_the_help_run, 0, HBC_COUNT(apps));
    tcase_add_test(tests, help_lists_the_choices_and_wraps_its_lines);
    tcase_add_loop_test(tests, a_mistake_in_an_option_is_named_as_it_was_typed, 0,
                        HBC_COUNT(mistakes));
}
