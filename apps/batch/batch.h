/* The runner that the apps share. It reads the command line, finds the inputs, names their outputs
 * and spreads them over threads. An app supplies its own options and the work on one input. */
#ifndef APPS_BATCH_H
#define APPS_BATCH_H

#include "command_line.h"
#include "hbimage.h"

typedef struct {
    const char *text;
    bool is_list; /* came with --from-list */
} batch_argument;

enum { BATCH_MAX_FORMATS = 6 }; /* all that can be written */

/* An app's own settings start with these, so one pointer serves for both. */
typedef struct {
    batch_argument *arguments;
    size_t argument_count;
    const char *output;
    const char *format; /* as typed, since its meaning depends on the medium */
    /* What that means, once `prepare` has run. The count is 0 without --format. */
    hbi_format formats[BATCH_MAX_FORMATS];
    size_t format_count;
    int qualities[HBI_FORMAT_CAMERA_RAW +
                  1];        /* by format, as -q names them; see batch_quality_of */
    const char **exclusions; /* the globs of --exclude */
    size_t exclusion_count;
    const char *schedule;
    const char *manifest;
    int threads;
    bool quiet, resume, overwrite, dry_run, lists_schedules;
    bool walks_hidden;    /* --hidden was given */
    bool has_profile_use; /* --icc was given */
    bool has_background, has_quality;
    /* The digest of the options as they were typed, which is all that the journals of release 0.1.0
     * have to show what work an original has been through. */
    uint64_t typed_options;

    /* The rest is for the app to set too. */
    hbi_options image;  /* its format is that of signals too */
    hbi_medium medium;  /* what the run reads and writes */
    const char *advice; /* if not NULL, added to the refusal of an input of the other medium */
    /* Names of the folders for an app that makes several outputs of each input. With fewer than
     * two, there is one output and no such folder. */
    const char **variants;
    size_t variant_count;
    const hbi_box *boxes; /* that give each variant's sides, for %w and %h; else NULL */
    bool prunes;          /* the run ends by removing the outputs whose input is gone */
    /* Gives an input's format to write, if none is asked for. It is hbi_usual_output_format. */
    hbi_format (*usual_format)(hbi_format input);
    bool pads_with_alpha;  /* outputs may have padding, and that can be clear */
    bool can_write_arrays; /* npy is then a format for images too, which the app writes itself */
    bool reports; /* `prepare` prints something, which with no -o is all that there is to do */
    const struct batch_sink *sink; /* see runner.h; NULL makes a plain file of each output */
    bool needs_folder;             /* -o can be nothing else */
    const char *unwalked_folder;   /* which walks leave out, whatever its spelling; may be NULL */
    bool may_copy_input;  /* with no -q, an output in the input's format may not be coded anew */
    bool lists_originals; /* the manifest has each item's `original` */
} batch_settings;

/* The tag of an option that is left out of `typed_options`. */
enum { BATCH_UNHASHED = 1 };

/* An app calls this in `prepare` with data that an option only names, such as the weights in a
 * file. */
void batch_add_to_typed_options(batch_settings *settings, const void *bytes, size_t size);

/* What -q gives for the format, or HBI_UNSET_QUALITY. */
int batch_quality_of(const batch_settings *settings, hbi_format format);

/* The work on one input. */
typedef struct batch_job batch_job;

/* The app's own settings. */
const void *batch_settings_of(const batch_job *job);
hbi_context *batch_context_of(const batch_job *job);
/* The job's share of -j. */
int batch_threads_of(const batch_job *job);
const hbi_input *batch_input(const batch_job *job);
/* The settings' options, with the format that this input is written in. */
hbi_options batch_options_of(const batch_job *job);
/* The same for any format, with the quality and the coding that were asked for that. */
hbi_options batch_options_in(const batch_job *job, hbi_format format);
/* The formats that this input is written in, of which only an app that `makes_sets` has several.
 * Returns their count. */
size_t batch_formats_of(const batch_job *job, hbi_format formats[BATCH_MAX_FORMATS]);
/* Encodes the image as the output for a variant, counted from 0, in one of those. */
bool batch_save(const batch_job *job, size_t variant, hbi_format format, const hbi_image *image,
                hbc_error *error);

/* An app that writes its one output itself gets this. */
typedef struct {
    hbi_output output;
    hbi_options options; /* with the format to write */
} batch_output;

/* Call it once. The output lasts as long as the job, and gets its name if the job succeeds. */
bool batch_open_output(const batch_job *job, batch_output *opened, hbc_error *error);
/* Records the size of that output, if it is not the size of the input. */
void batch_note_size(const batch_job *job, int width, int height);

typedef enum {
    BATCH_NOTE,
    BATCH_WARNING, /* printed even with --quiet */
} batch_urgency;

/* Prints a line about the input on standard error, and adds it to the manifest's message. */
void batch_remark(const batch_job *job, batch_urgency urgency, const char *format, ...)
    HBC_PRINTF(3, 4);

typedef struct {
    const char *name;
    const char *purpose;     /* a line for --help */
    const char *format_help; /* NULL for the usual text */
    option_group options;
    const example_spec *examples;
    bool makes_sets;      /* --format may be a list; the input can then be read more than once */
    bool schedules_agree; /* to the byte, so --resume redoes nothing if --schedule changes */

    /* Called once all the options are in. A failure is bad usage. It may be NULL. */
    bool (*prepare)(void *settings, hbc_error *error);
    /* Prints the value of each of the app's own settings that bears on a variant's bytes. --resume
     * redoes an output if this text changes. */
    void (*describe_work)(const void *settings, size_t variant, FILE *text);
    /* The work on one input. Each thread has a worker of its own. */
    bool (*process)(hbi_worker *worker, const batch_job *job, hbc_error *error);
    const struct batch_source *source; /* see runner.h; NULL if each input is one plain file */
} batch_app;

/* Returns the exit status. `settings` is the start of the app's own, which the options fill in. */
int batch_main(const batch_app *app, batch_settings *settings, int argc, char **argv);

#endif
