#include "peers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *installed_peer(const char *name, hbc_error *error) {
    const char *folder = getenv("HB_PEERS_DIR"), *home = getenv("HOME");
    char *path = folder && *folder
                     ? formatted("%s/%s", folder, name)
                     : formatted("%s/.local/share/hbimage/peers/%s", home ? home : "", name);
    if (access(path, F_OK) == 0)
        return path;
    free(path);
    hbc_fail(error, HBC_ERROR_SYSTEM, "not installed; tools/install-peers installs it");
    return NULL;
}

static void release_library(void *state) {
    library *own = state;
    peer_stop(own->peer);
    free(own->request);
    free(own);
}

static Peer *start_script(const char *const *words, hbc_error *error) {
    char *path = installed_peer(words[0], error);
    if (!path)
        return NULL;
    string_list command = {0};
    for (size_t i = 0; words[i]; i++)
        list_add(&command, "%s", i == 0 ? path : words[i]);
    Peer *peer = peer_start(command.items, error);
    list_free(&command);
    free(path);
    return peer;
}

const library *enter_script(benchmark *bench, const char *const *words, const char *name, role part,
                            contender how) {
    hbc_error cause = {0};
    Peer *peer = start_script(words, &cause);
    if (!peer) {
        benchmark_list_missing(bench, name, part, cause.message);
        return NULL;
    }
    library *own = allocated(malloc(sizeof *own));
    *own = (library){peer, rules_of(bench), part};
    how.role = part;
    how.state = own;
    how.release = release_library;
    benchmark_enter(bench, name, peer_version(peer), how);
    return own;
}

const library *enter_library(benchmark *bench, const char *script, const char *name,
                             contender how) {
    return enter_script(bench, (const char *[]){script, NULL}, name, ROLE_PEER, how);
}

bool encode_with_peer(Peer *encoders, encoder_setting setting, const char *path, double *seconds,
                      hbc_error *error) {
    return peer_ask_number(encoders, seconds, error, "save %s %d %s", setting.way, setting.quality,
                           path);
}

void spoil_picture(const void *task) {
    const hbi_image *out = &((const picture_task *)task)->out;
    memset(out->pixels, 0, out->stride * out->height);
}

/* Leaves the request in `own`, to be timed. `setting` is NULL if the request needs none. */
static bool fetch_and_judge(library *own, const void *task, const char *setting, finding *found,
                            hbc_error *error) {
    const picture_task *work = task;
    free(own->request);
    own->request = formatted("%s%s%s", work->request, setting ? " " : "", setting ? setting : "");
    return peer_ask_pixels(own->peer, &work->out, error, "%s", own->request) &&
           own->rules->judge(work, found, error);
}

static bool time_request(void *state, const void *task, double *seconds, hbc_error *error) {
    (void)task;
    library *own = state;
    return peer_ask_number(own->peer, seconds, error, "time-%s %d", own->request,
                           own->rules->calls_per_turn);
}

static bool weigh_request(void *state, const void *task, double *bytes, hbc_error *error) {
    (void)task;
    library *own = state;
    return peer_ask_number(own->peer, bytes, error, "memory-%s", own->request);
}

typedef struct {
    const char *setting;
    double db, seconds; /* it is timed only if accurate enough, and is infinite otherwise */
} attempt;

/* A method's settings come cheapest first, so the first that is accurate enough ends the sweep. */
static bool sweep_method(library *own, const settings_sweep *sweep, const void *task,
                         char *settings, attempt *best, hbc_error *error) {
    for (bool is_accurate = false; settings && !is_accurate;) {
        finding found = {0};
        attempt next = {strsep(&settings, ","), 0, INFINITY};
        if (!sweep->judge(own, task, next.setting, &found, error))
            return false;
        free(found.crop);
        next.db = found.db;
        is_accurate = next.db >= own->rules->required.least_to_compare;
        if (is_accurate && !sweep->time(own, task, &next.seconds, error))
            return false;
        if (next.seconds < best->seconds || (isinf(best->seconds) && next.db > best->db))
            *best = next;
    }
    return true;
}

/* The library lists its methods with spaces between, and the settings of each with commas. */
bool sweep_settings(library *own, const settings_sweep *sweep, const void *task, finding *found,
                    hbc_error *error) {
    const char *reply = peer_ask(own->peer, error, "%s-settings", sweep->operation);
    if (!reply)
        return false;
    char *methods = formatted("%s", reply), *rest = methods;
    attempt best = {"", -INFINITY, INFINITY};
    bool answered = true;
    while (answered && rest)
        answered = sweep_method(own, sweep, task, strsep(&rest, " "), &best, error);
    answered = answered && sweep->judge(own, task, best.setting, found, error);
    snprintf(found->note, sizeof found->note, "%s%s", best.setting,
             isinf(best.seconds) ? "; too coarse" : "");
    free(methods);
    return answered;
}

static bool check_picture(void *state, const void *task, finding *found, hbc_error *error) {
    library *own = state;
    const picture_task *work = task;
    char *operation = formatted("%.*s", (int)strcspn(work->request, " "), work->request);
    settings_sweep sweep = {operation, fetch_and_judge, time_request};
    bool done = peer_load(own->peer, &work->in, error) &&
                (work->sweeps_settings ? sweep_settings(own, &sweep, work, found, error)
                                       : fetch_and_judge(own, work, NULL, found, error));
    free(operation);
    return done;
}

void enter_picture_libraries(benchmark *bench, const char *const *names, size_t count) {
    contender how = {.check = check_picture, .time = time_request, .weigh = weigh_request};
    for (size_t i = 0; i < count; i++)
        enter_library(bench, names[i], names[i], how);
}
