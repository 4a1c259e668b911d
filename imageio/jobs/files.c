/* The calls that go from one path to another, each with a context and a worker of its own. */
#include "jobs/jobs.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    hbi_input input;
    hbi_output output;
    hbi_context *context;
    hbi_worker *worker;
} job;

static bool check_distinct(const char *input_path, const char *output_path, hbc_error *error) {
    struct stat in, out;
    bool same = stat(input_path, &in) == 0 && stat(output_path, &out) == 0 &&
                in.st_dev == out.st_dev && in.st_ino == out.st_ino;
    return !same || hbc_fail(error, HBC_ERROR_ARGUMENT, "the output would overwrite the input");
}

/* End the job even if this fails. */
static bool begin(job *work, const char *input_path, const char *output_path, hbc_error *error) {
    *work = (job){.input.path = input_path, .output.path = output_path};
    if (check_distinct(input_path, output_path, error))
        work->context = hbi_context_open(NULL, error);
    if (work->context)
        work->worker = hbi_worker_new(work->context, 1, error);
    return work->worker != NULL;
}

static bool copy_time(const job *work, const hbi_options *options, hbc_error *error) {
    struct stat input;
    if (!options || !(options->keep & HBI_KEEP_MTIME))
        return true;
    return (stat(work->input.path, &input) == 0 &&
            utimensat(AT_FDCWD, work->output.path,
                      (struct timespec[]){{.tv_nsec = UTIME_OMIT}, input.st_mtim}, 0) == 0) ||
           hbc_fail(error, HBC_ERROR_SYSTEM, "cannot give its time to %s: %s", work->output.path,
                    strerror(errno));
}

static void end(job *work) {
    hbi_worker_free(work->worker);
    hbi_context_close(work->context);
}

static bool settle_format(const job *work, hbi_format *format, hbc_error *error) {
    *format = hbi_format_to_write(*format, &work->output, HBI_FORMAT_UNKNOWN);
    if (*format != HBI_FORMAT_UNKNOWN)
        return hbi_check_writable(HBI_IMAGES, *format, error);
    bool is_read = hbi_format_of_input(&work->input, format, error);
    *format = hbi_usual_output_format(*format);
    return is_read;
}

static bool make_thumbnail(const job *work, const hbi_box *box, const hbi_options *options,
                           hbc_error *error) {
    hbi_image thumbnail = {0};
    bool done = hbi_thumbnail(work->worker, &work->input, box, 1, options, &thumbnail, error) &&
                hbi_encode(&thumbnail, &work->output, options, error);
    hbi_image_free(&thumbnail);
    return done;
}

bool hbi_thumbnail_file(const char *input_path, const char *output_path, const char *size,
                        const hbi_options *options, hbc_error *error) {
    hbi_options chosen = hbi_options_or_default(options);
    chosen.keep_16_bits = true;
    hbi_box box = {0};
    job work = {0};
    bool done = hbi_parse_size(size, &box, error) && begin(&work, input_path, output_path, error) &&
                settle_format(&work, &chosen.format, error) &&
                make_thumbnail(&work, &box, &chosen, error) && copy_time(&work, options, error);
    end(&work);
    return done;
}

bool hbi_blur_file(const char *input_path, const char *output_path, double sigma,
                   const hbi_options *options, hbc_error *error) {
    job work;
    bool done = begin(&work, input_path, output_path, error) &&
                hbi_blur_input(work.worker, &work.input, &work.output, sigma, options, error) &&
                copy_time(&work, options, error);
    end(&work);
    return done;
}

bool hbi_denoise_file(const char *input_path, const char *output_path, hbi_denoising *denoising,
                      const hbi_options *options, hbc_error *error) {
    job work;
    bool done =
        begin(&work, input_path, output_path, error) &&
        hbi_denoise_input(work.worker, &work.input, &work.output, denoising, options, error) &&
        copy_time(&work, options, error);
    end(&work);
    return done;
}

bool hbi_filter_signal_file(const char *input_path, const char *output_path,
                            const hbi_signal_options *options, int64_t *clipped, hbc_error *error) {
    job work;
    bool done = begin(&work, input_path, output_path, error) &&
                hbi_filter_signal_input(work.context, 1, &work.input, &work.output, options,
                                        clipped, error);
    end(&work);
    return done;
}
