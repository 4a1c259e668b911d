#include "support.h"

#include "allocation.h"
#include "printable.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define CLEAR_LINE "\r\033[K"

static const double seconds_between_drawings = 0.2;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

batch_console open_console(const char *app_name, bool quiet) {
    return (batch_console){.app_name = app_name, .shows_progress = !quiet && isatty(STDERR_FILENO)};
}

void say(batch_console *console, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *raw = formatted_from(format, arguments);
    va_end(arguments);
    char *line = printable(raw, ONE_LINE);
    free(raw);
    pthread_mutex_lock(&lock);
    fprintf(stderr, "%s%s: %s\n", console->is_drawn ? CLEAR_LINE : "", console->app_name, line);
    if (console->is_drawn)
        console->next_drawing = 0;
    console->is_drawn = false;
    pthread_mutex_unlock(&lock);
    free(line);
}

void begin_stage(batch_console *console, run_stage stage, size_t total) {
    console->stage = stage;
    console->total = total;
    console->count = console->worked = 0;
    console->started = now();
    /* The earlier stages are mostly too short to be worth showing. */
    console->next_drawing =
        stage == STAGE_WORKING ? 0 : console->started + seconds_between_drawings;
}

static void draw_work(const batch_console *console, double time) {
    double rate = (double)console->worked / (time - console->started);
    long left = (long)((double)(console->total - console->count) / rate + 0.5);
    fprintf(stderr, CLEAR_LINE "%zu of %zu, %.*f a second, %ld:%02ld:%02ld left", console->count,
            console->total, rate < 10 ? 2 : 0, rate, left / 3600, left / 60 % 60, left % 60);
}

static void draw(const batch_console *console, double time) {
    if (console->stage == STAGE_FINDING)
        fprintf(stderr, CLEAR_LINE "found %zu", console->count);
    else if (console->stage == STAGE_CHECKING || console->worked == 0)
        fprintf(stderr, CLEAR_LINE "checked %zu of %zu", console->count, console->total);
    else
        draw_work(console, time);
}

void advance(batch_console *console, bool took_work) {
    if (!console->shows_progress || console->total == 1)
        return;
    pthread_mutex_lock(&lock);
    console->count++;
    console->worked += took_work;
    double time = now();
    if (time >= console->next_drawing) {
        draw(console, time);
        console->is_drawn = true;
        console->next_drawing = time + seconds_between_drawings;
    }
    pthread_mutex_unlock(&lock);
}

void clear_progress(batch_console *console) {
    pthread_mutex_lock(&lock);
    if (console->is_drawn)
        fputs(CLEAR_LINE, stderr);
    console->is_drawn = false;
    pthread_mutex_unlock(&lock);
}
