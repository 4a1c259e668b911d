/* The other libraries and programs that hbimage is set against. */
#ifndef HBBENCH_PEERS_H
#define HBBENCH_PEERS_H

#include "benchmark.h"
#include "hbimage_filters.h"
#include "peer.h"
#include "photos/photos.h"

/* libraries.c runs the Python scripts of this folder. */

/* The file that tools/install-peers left in the peers' folder, or NULL. Release it with free(). */
char *installed_peer(const char *name, hbc_error *error);

/* The state of a library's contender. */
typedef struct {
    Peer *peer;
    const benchmark_rules *rules;
    role role;
    char *request; /* which its check chose to be timed; may be NULL */
} library;

/* Starts the installed script that is the first of `words`, with the rest as its arguments, or
 * lists it as missing. They end with NULL. This fills in the contender's role, state and release.
 * It gives that state, or NULL. */
const library *enter_script(benchmark *bench, const char *const *words, const char *name, role part,
                            contender how);
/* Does that for a peer that takes no arguments. */
const library *enter_library(benchmark *bench, const char *script, const char *name, contender how);

typedef struct {
    const char *way; /* one of those in encoders_peer.py */
    int quality;     /* 0 for a format that has none */
} encoder_setting;

/* Has that script write the picture that it has loaded, in the format of the path's extension. */
bool encode_with_peer(Peer *encoders, encoder_setting setting, const char *path, double *seconds,
                      hbc_error *error);

/* A library has several settings for an operation, such as "blur". */
typedef struct {
    const char *operation;
    /* Does the work on that setting, and leaves the library ready to be timed on it. */
    bool (*judge)(library *own, const void *task, const char *setting, finding *found,
                  hbc_error *error);
    bool (*time)(void *state, const void *task, double *seconds, hbc_error *error);
} settings_sweep;

/* Leaves it on its fastest setting that is accurate enough to be compared, or failing that on its
 * most accurate, and notes which. */
bool sweep_settings(library *own, const settings_sweep *sweep, const void *task, finding *found,
                    hbc_error *error);

/* A suite whose work is from one picture to another starts its task with this. */
typedef struct {
    hbi_image in, out;
    char *request;        /* for a library, as in "blur 8" */
    bool sweeps_settings; /* the request still lacks a setting */
} picture_task;

void spoil_picture(const void *task);
void enter_picture_libraries(benchmark *bench, const char *const *names, size_t count);

/* programs.c runs whole programs, from files to files. Our own apps are run in this way too. */

typedef struct files_task files_task;

struct files_task {
    const string_list *inputs; /* absolute paths, largest file first, no two with the same name */
    const char *out_folder;    /* in which each output has its input's name */
    int cores;
    /* Gives the mean quality of the outputs. */
    bool (*score)(const files_task *work, const char *extension, double *db, hbc_error *error);
};

/* Writes the options that make a program do the task on so many threads, and its `inputs`. */
typedef void command_writer(string_list *command, const files_task *work, const char *extension,
                            int threads, const string_list *inputs);

/* Makes a path absolute from the folder of hbbench itself. Release it with free(). */
char *beside_this_program(const char *path);
/* Enters the app that lies beside this one, under one schedule. */
void enter_app(benchmark *bench, const char *app, const char *schedule, command_writer *write);
/* The same under a title other than its name. `takes_part` may be NULL. */
void enter_app_as(benchmark *bench, const char *app, const char *title, const char *schedule,
                  command_writer *write, bool (*takes_part)(const void *));
/* Gives its path and its version, or lists it as missing and gives NULL. Release both with free().
 */
char *find_vipsthumbnail(benchmark *bench, char **version);
/* `takes_part` may be NULL. With `also_per_core`, a second contender starts one process for each
 * core, since decoding a JPEG is serial. */
void enter_vipsthumbnail(benchmark *bench, command_writer *write, bool (*takes_part)(const void *),
                         bool also_per_core);
/* Gives a name such as "hbthumb avx2", or fails if the schedule cannot run here. Release it with
 * free(). */
char *name_with_schedule(const char *title, const char *schedule, hbc_error *error);
void add_inputs(string_list *command, const string_list *inputs);
void add_vips_output(string_list *command, const char *folder, const char *extension);

/* Empties the output folder, and then times the making of its files. */
typedef bool file_maker(void *state, const files_task *work, const char *extension, double *seconds,
                        hbc_error *error);

/* The JPEG files show that the timed command works, and PNG shows the pixels before encoding. */
bool check_files(file_maker *make, void *state, const files_task *work, finding *found,
                 hbc_error *error);

/* bare_decoders.c calls libjpeg and libpng directly, so that no code of ours is in what it gives.
 */

/* Decodes to rows that nobody keeps, which is the least that a thumbnail could cost with them. A
 * JPEG is reduced as far as leaves `side` on its longer side. */
bool decode_and_discard(const char *path, bool is_png, int side, hbc_error *error);
/* Gives the stored pixels, as grey or RGB. An image that has pixels must come from the same file.
 * Release them with free(), even if this fails. */
bool decode_with_libjpeg(const char *path, hbi_image *image, hbc_error *error);
/* With its defaults, as most programs do. */
bool write_with_libpng(const hbi_image *rgb, const char *path, hbc_error *error);
bool is_progressive(const char *path);
const char *bare_decoders_version(void);

/* native_loop.c compiles the serial biquad and the loops of peak_loops.h for this processor. Built
 * into hbbench, code for -march=native would tie the program to the machine that built it. */

typedef struct native_loop native_loop;

/* Uses the compiler that HB_CC names, or cc. */
native_loop *native_loop_build(hbc_error *error);
void native_loop_free(native_loop *loop);
/* The compiler and its flags. */
const char *native_loop_version(const native_loop *loop);

void native_loop_run(const native_loop *loop, const hbi_section *section, const float *in,
                     float *out, size_t count);
/* Returns how many multiply-adds it did. */
double native_loop_peak(const native_loop *loop, bool in_bytes);

#endif
