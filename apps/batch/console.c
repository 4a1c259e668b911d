#include "console.h"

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

console open_console(const char *app_name, bool quiet) {
    return (console){.app_name = app_name, .shows_progress = !quiet && isatty(STDERR_FILENO)};
}

void say(console *screen, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *raw = formatted_from(format, arguments);
    va_end(arguments);
    char *line = printable(raw, ONE_LINE);
    free(raw);
    pthread_mutex_lock(&lock);
    fprintf(stderr, "%s%s: %s\n", screen->is_drawn ? CLEAR_LINE : "", screen->app_name, line);
    if (screen->is_drawn)
        screen->next_drawing = 0;
    screen->is_drawn = false;
    pthread_mutex_unlock(&lock);
    free(line);
}

void begin_stage(console *screen, run_stage stage, size_t total) {
    screen->stage = stage;
    screen->total = total;
    screen->count = screen->worked = 0;
    screen->started = now();
    /* The earlier stages are mostly too short to be worth showing. */
    screen->next_drawing = stage == STAGE_WORKING ? 0 : screen->started + seconds_between_drawings;
}

static void draw_work(const console *screen, double time) {
    double rate = (double)screen->worked / (time - screen->started);
    long left = (long)((double)(screen->total - screen->count) / rate + 0.5);
    fprintf(stderr, CLEAR_LINE "%zu of %zu, %.*f a second, %ld:%02ld:%02ld left", screen->count,
            screen->total, rate < 10 ? 2 : 0, rate, left / 3600, left / 60 % 60, left % 60);
}

static void draw(const console *screen, double time) {
    if (screen->stage == STAGE_FINDING)
        fprintf(stderr, CLEAR_LINE "found %zu", screen->count);
    else if (screen->stage == STAGE_CHECKING || screen->worked == 0)
        fprintf(stderr, CLEAR_LINE "checked %zu of %zu", screen->count, screen->total);
    else
        draw_work(screen, time);
}

void advance(console *screen, bool took_work) {
    if (!screen->shows_progress || screen->total == 1)
        return;
    pthread_mutex_lock(&lock);
    screen->count++;
    screen->worked += took_work;
    double time = now();
    if (time >= screen->next_drawing) {
        draw(screen, time);
        screen->is_drawn = true;
        screen->next_drawing = time + seconds_between_drawings;
    }
    pthread_mutex_unlock(&lock);
}

void clear_progress(console *screen) {
    pthread_mutex_lock(&lock);
    if (screen->is_drawn)
        fputs(CLEAR_LINE, stderr);
    screen->is_drawn = false;
    pthread_mutex_unlock(&lock);
}
