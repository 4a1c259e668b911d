/* An installation that has been moved, and the Debian package. */
#include "files.h"
#include "hbimage.h"
#include "program.h"
#include "suite.h"

#include <stdlib.h>
#include <unistd.h>

#define PHOTO HB_SOURCE_DIR "/images/scene.jpg"
#define EXAMPLE HB_SOURCE_DIR "/examples/thumbnail"

static const char *shell(const char *script) {
    outcome result = RUN("sh", "-ec", script);
    ASSERT_STATUS(result, 0);
    return result.out;
}

/* With no compiler and an empty cache, only the installed kernels can serve. */
static void enter_bare_folder(void) {
    enter_temporary_folder();
    setenv("HB_CC", "false", 1);
    setenv("XDG_CACHE_HOME", text_of("%s/cache", (char *)free_after_test(getcwd(NULL, 0))), 1);
}

static void install_and_move(void) {
    enter_bare_folder();
    shell("'" HB_CMAKE "' --install '" HB_BUILD_DIR "' --prefix \"$PWD/first\"; mv first prefix");
}

static void assert_thumbnail(void) {
    hbi_image image;
    ck_assert(hbi_decode(&(hbi_input){.path = "small.png"}, NULL, &image, &(hbc_error){0}));
    ck_assert(image.width == 128 && image.height == 85);
    hbi_image_free(&image);
}

/* An empty or relative entry would have the loader look in the working folder. */
static void assert_run_paths_are_absolute(const char *folders) {
    char *entries = text_of("%s", shell(text_of("find %s -type f -exec readelf -d {} + 2>&1 |"
                                                "sed -n 's/.*PATH).*\\[\\(.*\\)]/\\1/p'",
                                                folders)));
    ASSERT_CONTAINS(entries, "/");
    for (const char *entry; *entries && (entry = strsep(&entries, ":\n"));)
        ck_assert_msg(*entry == '/' || !strncmp(entry, "$ORIGIN", strlen("$ORIGIN")),
                      "a RUNPATH has the entry '%s'", entry);
}

START_TEST(no_library_of_the_build_comes_from_the_working_folder) {
    assert_run_paths_are_absolute("'" HB_BUILD_DIR "/bin' '" HB_BUILD_DIR "/lib'");
}
END_TEST

static void assert_apps_stand_alone(const char *prefix) {
    static const char *const apps[] = {"hbthumb",  "hbprep", "hbiir",  "hbdenoise",
                                       "hbfilter", "hbc",    "hbbench"};
    for (size_t i = 0; i < HBC_COUNT(apps); i++) {
        const char *libraries = shell(text_of("ldd %s/bin/%s", prefix, apps[i]));
        ASSERT_CONTAINS(libraries, text_of("/%s/bin/../lib", prefix));
        ck_assert(!strstr(libraries, HB_BUILD_DIR "/lib") && !strstr(libraries, "not found"));
        ASSERT_CONTAINS(shell(text_of("cat %s/share/man/man1/%s.1", prefix, apps[i])),
                        "\\-\\-schedule");
        ASSERT_CONTAINS(shell(text_of("bash -c '. %s/share/bash-completion/completions/%s;"
                                      "_%s app --sch app; echo $COMPREPLY'",
                                      prefix, apps[i], apps[i])),
                        "--schedule");
    }
    shell(text_of("grep -x '.*bucket.-area.fR SIZE' %s/share/man/man1/hbprep.1", prefix));
    shell(text_of("%s/bin/hbthumb '%s' -s 128 --linear -o small.png", prefix, PHOTO));
    assert_thumbnail();
    assert_run_paths_are_absolute(prefix);
}

START_TEST(the_apps_run_from_any_prefix) {
    install_and_move();
    assert_apps_stand_alone("prefix");
}
END_TEST

START_TEST(pkg_config_finds_the_library) {
    install_and_move();
    shell("export PKG_CONFIG_PATH=$(find \"$PWD/prefix\" -name pkgconfig);"
          "cc '" EXAMPLE "/thumbnail.c' $(pkg-config --cflags --libs hbimage);"
          "./a.out '" PHOTO "' small.png");
    assert_thumbnail();
}
END_TEST

START_TEST(cmake_finds_the_library) {
    install_and_move();
    shell("'" HB_CMAKE "' -S '" EXAMPLE "' -B user -DCMAKE_PREFIX_PATH=\"$PWD/prefix\";"
          "'" HB_CMAKE "' --build user; user/thumbnail '" PHOTO "' small.png");
    assert_thumbnail();
}
END_TEST

START_TEST(the_debian_package_has_it_all_and_names_what_it_needs) {
    if (!HAS_DPKG)
        skip_test("dpkg-shlibdeps is not installed");
    enter_bare_folder();
    shell("'" HB_CPACK "' --config '" HB_BUILD_DIR
          "/CPackConfig.cmake' -B \"$PWD\"; dpkg-deb -x hbimage_*.deb root");
    assert_apps_stand_alone("root/usr");
    ASSERT_CONTAINS(shell("dpkg-deb -f hbimage_*.deb Depends"), "libjpeg");
    shell("test -f root/usr/include/hbimage.h; find root -name hbimage.pc | grep .");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, no_library_of_the_build_comes_from_the_working_folder);
    tcase_add_test(tests, the_apps_run_from_any_prefix);
    tcase_add_test(tests, pkg_config_finds_the_library);
    tcase_add_test(tests, cmake_finds_the_library);
    tcase_add_test(tests, the_debian_package_has_it_all_and_names_what_it_needs);
}
