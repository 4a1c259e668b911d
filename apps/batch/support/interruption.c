#include "support.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

/* Tidying can block, on a pipe that nobody reads. */
enum { SECONDS_TO_TIDY = 10 };

static const int signals[] = {SIGINT, SIGTERM, SIGHUP};

static struct {
    interruption_handler *tidy;
    void *user;
    bool is_on;
    pthread_t thread;
    sem_t woken;
    atomic_int caught;
} watch;

static void note_signal(int number) {
    int saved = errno;
    watch.caught = number;
    sem_post(&watch.woken);
    errno = saved;
}

static void set_handlers(void (*handler)(int)) {
    for (size_t i = 0; i < HBC_COUNT(signals); i++) {
        struct sigaction present;
        if (sigaction(signals[i], NULL, &present) == 0 && present.sa_handler != SIG_IGN)
            sigaction(signals[i],
                      &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, NULL);
    }
}

static void *keep_watch(void *unused) {
    while (sem_wait(&watch.woken) != 0)
        continue;
    int number = watch.caught;
    if (number == 0)
        return unused;
    alarm(SECONDS_TO_TIDY);
    watch.tidy(watch.user);
    set_handlers(SIG_DFL);
    raise(number);
    _exit(128 + number); /* the first process of a container is spared by its own signals */
}

void watch_for_interruption(interruption_handler *tidy, void *user) {
    watch.tidy = tidy;
    watch.user = user;
    watch.is_on = sem_init(&watch.woken, 0, 0) == 0 &&
                  pthread_create(&watch.thread, NULL, keep_watch, NULL) == 0;
    if (watch.is_on)
        set_handlers(note_signal);
}

void stop_watching(void) {
    if (!watch.is_on)
        return;
    sem_post(&watch.woken);
    pthread_join(watch.thread, NULL);
    set_handlers(SIG_DFL);
    watch.is_on = false;
}
