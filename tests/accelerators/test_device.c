/* The GPU's runtime, on the emulator: where arrays live, threads, forks and failures. */
#include "emulators.h"
#include "files.h"
#include "hbcore_device.h"
#include "hbimage_pipelines.h"
#include "program.h"
#include "random.h"
#include "suite.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define ASSERT_OK(error) ck_assert_msg((error).status == HBC_OK, "%s", (error).message)

enum { LAUNCHES_A_RESIZE = 4 };

static size_t bytes_of(const hbi_image *image) {
    return (size_t)image->stride * image->height;
}

static hbi_image noise(int width, int height) {
    hbi_image image = {NULL, width, height, 3, 3 * width};
    image.pixels = free_after_test(malloc(bytes_of(&image)));
    random_fill(&(rng){(uint64_t)width}, image.pixels, bytes_of(&image));
    return image;
}

static hbi_context *open_context(const char *schedule) {
    hbc_error error = {0};
    require_features(HBC_GPU_CUDA);
    use_emulators();
    hbi_context *context = hbi_context_open(schedule, &error);
    ASSERT_OK(error);
    return context;
}

static hbc_error resize(hbi_context *context, const hbi_image *in, const hbi_image *out) {
    hbc_error error = {0};
    hbi_resizer *resizer = hbi_resizer_new(context, 1, &error);
    hbi_resize(resizer, in, out, HBI_FILTER_LANCZOS3, &error);
    hbi_resizer_free(resizer);
    return error;
}

static void assert_resizes(hbi_context *context, const hbi_image *in, const hbi_image *out) {
    hbc_error error = resize(context, in, out);
    ASSERT_OK(error);
}

static hbi_image expected_from(const hbi_image *in, int width, int height) {
    hbi_context *context = open_context("portable");
    hbi_image out = noise(width, height);
    assert_resizes(context, in, &out);
    hbi_context_close(context);
    return out;
}

static void assert_same(const hbi_image *a, const hbi_image *b) {
    ck_assert_int_eq(memcmp(a->pixels, b->pixels, bytes_of(a)), 0);
}

static hbi_image moved(hbc_device *device, hbc_memory kind, hbi_image image, int offset) {
    hbc_error error = {0};
    const uint8_t *pixels = image.pixels;
    image.pixels =
        (uint8_t *)hbc_device_allocate(device, kind, bytes_of(&image) + offset, &error) + offset;
    image.on_device = kind == HBC_MEMORY_DEVICE;
    if (image.on_device)
        hbc_device_upload(device, image.pixels, pixels, bytes_of(&image), NULL, &error);
    else
        memcpy(image.pixels, pixels, bytes_of(&image));
    ASSERT_OK(error);
    return image;
}

/* Rows are aligned, then not, and then the first byte is not. */
START_TEST(pictures_can_stay_on_the_device_between_calls) {
    int width = _i / 2 == 1 ? 161 : 160, offset = _i / 2 == 2;
    hbc_error error = {0};
    hbi_context *context = open_context(_i % 2 ? "cuda" : "tensorcore");
    hbc_device *device = hbc_device_open(&error);
    hbi_image in = noise(width, 120), half = expected_from(&in, width - 64, 70);
    hbi_image expected = expected_from(&half, 48, 33), found = noise(48, 33);
    hbi_image there[] = {moved(device, HBC_MEMORY_DEVICE, in, offset),
                         moved(device, HBC_MEMORY_DEVICE, noise(half.width, half.height), offset)};
    uint64_t sent = emulated_count("cuda.bytes_to_device");
    assert_resizes(context, &there[0], &there[1]);
    ck_assert_uint_lt(emulated_count("cuda.bytes_to_device") - sent, bytes_of(&in));
    assert_resizes(context, &there[1], &found);
    assert_same(&found, &expected);
    ck_assert_uint_lt(emulated_count("cuda.bytes_to_host"), 2 * bytes_of(&found));
    for (size_t i = 0; i < HBC_COUNT(there); i++)
        hbc_device_free(device, HBC_MEMORY_DEVICE, there[i].pixels - offset);
    hbi_context_close(context);
    hbc_device_close(device);
    ck_assert_uint_eq(emulated_count("cuda.live_allocations"), 0);
}
END_TEST

START_TEST(a_gpu_resize_takes_the_callers_pinned_memory) {
    hbi_context *context = open_context("tensorcore");
    hbc_device *device = hbc_device_open(&(hbc_error){0});
    hbi_image in = moved(device, HBC_MEMORY_PINNED, noise(176, 150), 0);
    hbi_image out = moved(device, HBC_MEMORY_PINNED, noise(160, 140), 0);
    hbi_image expected = expected_from(&in, out.width, out.height);
    assert_resizes(context, &in, &out);
    assert_same(&out, &expected);
    hbc_device_free(device, HBC_MEMORY_PINNED, in.pixels);
    hbc_device_free(device, HBC_MEMORY_PINNED, out.pixels);
    hbi_context_close(context);
    hbc_device_close(device);
}
END_TEST

START_TEST(a_processors_schedule_refuses_device_memory) {
    hbi_context *context = open_context("portable");
    hbi_image in = noise(8, 8), out = noise(4, 4);
    in.on_device = true;
    hbc_error error = resize(context, &in, &out);
    ASSERT_CONTAINS(error.message, "input 'in' is on the GPU, so it needs a GPU schedule");
    hbi_context_close(context);
}
END_TEST

enum { THREADS = 8, ROUNDS = 6 };

typedef struct {
    hbi_context *context;
    pthread_barrier_t *start;
    hbi_image in, out;
    hbc_error error;
    pthread_t thread;
} Client;

static void *resize_repeatedly(void *context) {
    Client *client = context;
    hbi_resizer *resizer = hbi_resizer_new(client->context, 1, &client->error);
    for (int i = 0; i < ROUNDS; i++) {
        pthread_barrier_wait(client->start);
        hbi_resize(resizer, &client->in, &client->out, HBI_FILTER_LANCZOS3, &client->error);
    }
    hbi_resizer_free(resizer);
    return NULL;
}

static void run_clients(hbi_context *context, Client *clients) {
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        clients[i] = (Client){context, &start, noise(200 + 31 * i, 300 - 17 * i),
                              noise(20 + 9 * i, 90 - 7 * i)};
        ck_assert_int_eq(pthread_create(&clients[i].thread, NULL, resize_repeatedly, &clients[i]),
                         0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(clients[i].thread, NULL);
    pthread_barrier_destroy(&start);
}

START_TEST(threads_share_launches_on_two_streams_from_pinned_memory) {
    hbi_context *context = open_context("tensorcore");
    Client clients[THREADS];
    run_clients(context, clients);
    for (int i = 0; i < THREADS; i++) {
        ASSERT_OK(clients[i].error);
        hbi_image expected =
            expected_from(&clients[i].in, clients[i].out.width, clients[i].out.height);
        assert_same(&clients[i].out, &expected);
    }
    ck_assert_uint_lt(emulated_count("cuda.launches"), THREADS * ROUNDS * LAUNCHES_A_RESIZE);
    ck_assert_uint_eq(emulated_count("cuda.streams_used"), 2);
    ck_assert_uint_eq(emulated_count("cuda.unpinned_bytes"), 0);
    hbi_context_close(context);
    ck_assert_uint_eq(emulated_count("cuda.live_allocations"), 0);
}
END_TEST

START_TEST(every_thread_hears_of_a_lost_device) {
    setenv("HB_EMULATOR_FAULT", "lost-device:9", 1);
    hbi_context *context = open_context("tensorcore");
    Client clients[THREADS];
    run_clients(context, clients);
    for (int i = 0; i < THREADS; i++) {
        ck_assert_int_eq(clients[i].error.status, HBC_ERROR_SYSTEM);
        ASSERT_CONTAINS(clients[i].error.message, "the GPU failed to");
    }
    hbi_context_close(context);
}
END_TEST

START_TEST(memory_may_run_out_at_any_allocation) {
    setenv("HB_EMULATOR_FAULT", text_of("out-of-memory:%d", _i), 1);
    hbi_context *context = open_context("cuda");
    hbi_image in = noise(40, 30), out = noise(9, 7), untouched = noise(9, 7);
    hbc_error error = resize(context, &in, &out);
    ASSERT_CONTAINS(error.message, "the GPU failed to allocate memory");
    assert_same(&out, &untouched);
    hbi_context_close(context);
    ck_assert_uint_eq(emulated_count("cuda.live_allocations"), 0);
}
END_TEST

START_TEST(a_forked_child_is_told_that_the_gpu_is_not_its_own) {
    hbi_context *context = open_context("cuda");
    hbi_image in = noise(40, 30), out = noise(9, 7);
    assert_resizes(context, &in, &out);
    pid_t child = fork();
    if (child == 0) {
        hbc_error error = resize(context, &in, &out);
        _exit(strstr(error.message, "before a fork") ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    ck_assert_int_eq(status, 0);
    assert_resizes(context, &in, &out);
    hbi_context_close(context);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, pictures_can_stay_on_the_device_between_calls, 0, 6);
    tcase_add_test(tests, a_gpu_resize_takes_the_callers_pinned_memory);
    tcase_add_test(tests, a_processors_schedule_refuses_device_memory);
    tcase_add_test(tests, threads_share_launches_on_two_streams_from_pinned_memory);
    tcase_add_test(tests, every_thread_hears_of_a_lost_device);
    tcase_add_loop_test(tests, memory_may_run_out_at_any_allocation, 0, 4);
    tcase_add_test(tests, a_forked_child_is_told_that_the_gpu_is_not_its_own);
}
