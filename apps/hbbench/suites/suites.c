#include "suites.h"

#include "folders.h"
#include "machine.h"
#include "report/report.h"
#include "results.h"
#include "system.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Some of mate-backgrounds are paintings. A folder that the user names serves for both kinds. */
typedef enum { NO_PHOTOS, ANY_PHOTOS, CAMERA_PHOTOS, PHOTO_KINDS } photo_kind;
static const char *const default_folders[PHOTO_KINDS] = {
    [ANY_PHOTOS] = "/usr/share/backgrounds/mate",
    [CAMERA_PHOTOS] = "/usr/share/backgrounds/mate/nature",
};

typedef struct {
    const char *name, *help;
    suite_function *run;
    unsigned uses;
    photo_kind photos;
    bool writes_files, runs_only_if_named;
} suite;

static const suite listed_suites[] = {
    {"resize", "every schedule beside seven libraries, in memory", run_resize_suite, BY_CASES,
     ANY_PHOTOS},
    {"alpha", "the same for RGBA, with colours weighted by alpha", run_alpha_suite, BY_CASES,
     ANY_PHOTOS},
    {"exact", "the same for Pillow's exact bytes, beside it and Pillow-SIMD", run_exact_suite,
     BY_CASES, ANY_PHOTOS},
    {"decode", "files to thumbnails in memory, beside four libraries", run_decode_suite, 0,
     ANY_PHOTOS, .writes_files = true},
    {"accuracy", "the mean and worst dB of thumbnails from 128 to 1024", run_accuracy_suite, 0,
     ANY_PHOTOS, .writes_files = true},
    {"full-decode", "all of a JPEG's exact pixels, beside libjpeg-turbo", run_full_decode_suite, 0,
     ANY_PHOTOS},
    {"exact-crops", "torchvision's crops in memory, beside both Pillows", run_exact_crop_suite, 0,
     CAMERA_PHOTOS, .writes_files = true},
    {"training", "hbimage.torch beside torchvision, albumentations and DALI", run_training_suite, 0,
     CAMERA_PHOTOS, .writes_files = true},
    {"crops", "hbprep beside both Pillows and vipsthumbnail, file to file", run_crop_suite, 0,
     CAMERA_PHOTOS, .writes_files = true},
    {"thumbnails", "hbthumb beside vipsthumbnail, from file to file", run_thumbnail_suite,
     ON_MANY_CORES, ANY_PHOTOS, .writes_files = true},
    {"formats", "the same from HEIC, AVIF, TIFF, GIF and the other formats", run_format_suite,
     BY_SIZE, CAMERA_PHOTOS, .writes_files = true},
    {"sets", "the same to four widths, in JPEG and WebP", run_set_suite, 0, CAMERA_PHOTOS,
     .writes_files = true},
    {"sizes", "the bytes of each format that is written, beside Pillow's", run_size_suite, 0,
     CAMERA_PHOTOS, .writes_files = true},
    {"biquad", "every schedule beside a serial C loop", run_biquad_suite, BY_SAMPLES},
    {"blur", "every schedule beside OpenCV, libvips and Pillow-SIMD", run_blur_suite, BY_SIZE,
     ANY_PHOTOS},
    {"denoise", "every schedule on white noise, beside dctdnoiz, OpenCV and BM3D",
     run_denoise_suite, BY_SIZE, CAMERA_PHOTOS},
    {"camera-noise", "the same peers on a simulated camera, and on real --pairs",
     run_camera_noise_suite, BY_SIZE | ON_PAIRS, CAMERA_PHOTOS},
    {"convolve", "code for each kernel beside the general code and OpenCV", run_convolve_suite,
     BY_SIZE, ANY_PHOTOS},
    {"sparse", "a constant sparse matrix times a panel, beside libxsmm", run_sparse_suite,
     BY_SAMPLES},
    {"matmul", "a dense product beside OpenBLAS and plain loops", run_matmul_suite, BY_SAMPLES},
    {"chain", "two products with the layout kept between them, and not", run_chain_suite,
     BY_SAMPLES},
    {"conv-layer", "a layer of a network, beside plain loops", run_workload_suite, BY_SAMPLES},
    {"attention", "attention, beside plain loops", run_workload_suite, BY_SAMPLES},
    {"normalise", "pixels to planes of floats", run_workload_suite, BY_SAMPLES},
    {"scaling", "speed against the size of a picture, and against threads", run_scaling_suite,
     BY_SIZE | ON_MANY_CORES, ANY_PHOTOS},
    {"compile", "the time that hbcore takes over each pipeline", run_compile_suite},
};

static bool is_listed(const char *name) {
    for (size_t i = 0; i < HBC_COUNT(listed_suites); i++)
        if (strcmp(listed_suites[i].name, name) == 0)
            return true;
    return false;
}

/* Gives the listed suites, then one for each other workload, and then one with no name. */
static suite suite_at(size_t index) {
    if (index < HBC_COUNT(listed_suites))
        return listed_suites[index];
    index -= HBC_COUNT(listed_suites);
    for (size_t i = 0; workload_at(i); i++) {
        const Workload *workload = workload_at(i);
        if (!is_listed(workload->name) && index-- == 0)
            return (suite){workload->name, "this kernel alone; it runs only if named",
                           run_workload_suite, workload->usual_samples ? BY_SAMPLES : BY_SIZE,
                           .runs_only_if_named = true};
    }
    return (suite){0};
}

listed_word list_suite(size_t index) {
    return (listed_word){suite_at(index).name, suite_at(index).help};
}

/* Gives each suite that is wanted, in the order of the list. Start `place` at 0. */
static bool next_wanted(char **names, size_t *place, suite *next) {
    while ((*next = suite_at((*place)++)).name) {
        for (char **name = names; *name; name++)
            if (strcmp(*name, next->name) == 0)
                return true;
        if (!*names && !next->runs_only_if_named)
            return true;
    }
    return false;
}

bool check_suites(const settings *chosen, char **names, unsigned *uses, hbc_error *error) {
    suite next;
    for (char **name = names; *name; name++)
        if (!next_wanted((char *[]){*name, NULL}, &(size_t){0}, &next))
            return hbc_fail(error, HBC_ERROR_ARGUMENT,
                            "there is no suite '%s'; --help lists the suites", *name);
    *uses = RUNNING;
    bool is_only_scaling = true;
    for (size_t place = 0; next_wanted(names, &place, &next);) {
        *uses |= next.uses | (next.photos == NO_PHOTOS ? 0 : ON_PHOTOS);
        is_only_scaling &= next.run == run_scaling_suite;
    }
    return !is_only_scaling || chosen->schedules.count <= 1 ||
           hbc_fail(error, HBC_ERROR_ARGUMENT, "scaling takes only one --schedule");
}

static photo_kind photos_for(const settings *chosen, const suite *wanted) {
    return chosen->photo_folder && wanted->photos != NO_PHOTOS ? ANY_PHOTOS : wanted->photos;
}

static bool check_results_spare(const settings *chosen, const string_list *photos,
                                hbc_error *error) {
    for (size_t i = 0; i < photos->count; i++)
        if (are_one_file(chosen->json_path, photos->items[i]))
            return hbc_fail(error, HBC_ERROR_ARGUMENT,
                            "--json %s would overwrite one of the photos", chosen->json_path);
    return true;
}

static bool find_wanted_photos(const settings *chosen, char **names,
                               string_list photos[PHOTO_KINDS], hbc_error *error) {
    suite next;
    for (size_t place = 0; next_wanted(names, &place, &next);) {
        photo_kind kind = photos_for(chosen, &next);
        if (kind == NO_PHOTOS || photos[kind].count > 0)
            continue;
        if (!find_photos(chosen->photo_folder ? chosen->photo_folder : default_folders[kind],
                         chosen->max_photos, &photos[kind], error) ||
            !check_results_spare(chosen, &photos[kind], error))
            return false;
    }
    return check_results_spare(chosen, &chosen->pairs.noisy, error) &&
           check_results_spare(chosen, &chosen->pairs.clean, error);
}

static json_t *run_suite(settings chosen, const suite *wanted, const string_list *photos,
                         hbc_error *error) {
    char *scratch = wanted->writes_files ? make_scratch_folder(error) : NULL;
    if (wanted->writes_files && !scratch)
        return NULL;
    chosen.suite = wanted->name;
    chosen.photos = photos[photos_for(&chosen, wanted)];
    chosen.scratch = scratch;
    cpu_set_t all_cores = confine_to_cores(wanted->uses & ON_MANY_CORES ? CPU_SETSIZE : 1);
    json_t *record = wanted->run(&chosen, error);
    restore_cores(&all_cores);
    if (scratch)
        remove_tree(scratch);
    free(scratch);
    return record;
}

static int run_and_save(const settings *chosen, char **names, const string_list *photos,
                        json_t *results, hbc_error *error) {
    int status = EXIT_SUCCESS;
    const char *path = chosen->json_path;
    /* Part of a run is worth keeping, but not in the place of an earlier whole one. */
    bool saves_each_suite = path && access(path, F_OK) != 0;
    print_machine(results);
    suite next;
    for (size_t place = 0; next_wanted(names, &place, &next);) {
        fflush(stdout);
        json_t *record = run_suite(*chosen, &next, photos, error);
        if (!record)
            return EXIT_USAGE;
        json_object_set_new(json_object_get(results, "suites"), next.name, record);
        if (!print_suite(record))
            status = EXIT_FAILURE;
        if (saves_each_suite && !results_save(results, path, error))
            return EXIT_FAILURE;
    }
    return !path || results_save(results, path, error) ? status : EXIT_FAILURE;
}

int run_suites(const settings *chosen, char **names, hbc_error *error) {
    int status = EXIT_USAGE;
    string_list photos[PHOTO_KINDS] = {0};
    if ((!chosen->json_path || results_save(NULL, chosen->json_path, error)) &&
        find_wanted_photos(chosen, names, photos, error)) {
        signal(SIGPIPE, SIG_IGN); /* the results are stored even if nobody reads the tables */
        json_t *results = results_new();
        json_object_set_new(json_object_get(results, "machine"), "ceilings", describe_ceilings());
        status = run_and_save(chosen, names, photos, results, error);
        json_decref(results);
    }
    for (int kind = 0; kind < PHOTO_KINDS; kind++)
        list_free(&photos[kind]);
    return status;
}
