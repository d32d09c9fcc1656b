// Fails each fallible call of the Vulkan backend in turn. Every run must end in a right result or a
// fitting error, keep its input, leak nothing, and leave the device working or saying why not.
#include "vulkan_injection.h"

#include "gpusort.h"

#include <stdio.h>
#include <string.h>

enum {
    COUNT = 600,
    BYTES = COUNT * sizeof(int32_t),
};

#define REQUIRE(condition) require(condition, #condition, __LINE__)

static const gs_dtype int32 = {GS_SIGNED, 4, false};
static char situation[128];
static int32_t input[COUNT];

static void require(bool holds, const char *condition, int line) {
    if (!holds) {
        (void)fprintf(stderr, "line %d: %s\n  in %s\n  last error: %s\n", line, condition,
                      situation, gs_last_error());
        abort();
    }
}

// Each row of `length` holds 0 to length - 1 in some order, so a sorted row counts up.
static int32_t element(size_t position, size_t length) {
    return (int32_t)(((position % length * 7919) + (position / length)) % length);
}

static void make_input(size_t length) {
    for (size_t i = 0; i < COUNT; i++) {
        input[i] = element(i, length);
    }
}

static void require_rows_whole(size_t length) {
    bool seen[COUNT] = {false};
    for (size_t i = 0; i < COUNT; i++) {
        REQUIRE((size_t)input[i] < length && !seen[(i / length * length) + input[i]]);
        seen[(i / length * length) + input[i]] = true;
    }
}

static void require_sorted(const int32_t *values, const int32_t *indices, size_t length) {
    for (size_t i = 0; i < COUNT; i++) {
        REQUIRE((size_t)values[i] == i % length);
        REQUIRE(!indices || element((i / length * length) + indices[i], length) == values[i]);
    }
}

static gs_status sort_on_host(gs_device *device, ptrdiff_t length, bool in_place) {
    int32_t values[COUNT] = {0};
    int32_t indices[COUNT] = {0};
    const ptrdiff_t shape[] = {COUNT / length, length};
    const ptrdiff_t strides[] = {length * 4, 4};
    const gs_sort_request request = {
        .input = {(char *)input, int32, 2, shape, strides},
        .values = {(char *)(in_place ? input : values), int32, 2, shape, strides},
        .indices = {in_place ? NULL : (char *)indices, int32, 2, shape, strides},
        .axis = 1,
    };
    make_input(length);
    const gs_status status = gs_sort(device, &request);
    if (status == GS_OK) {
        require_sorted(in_place ? input : values, in_place ? NULL : indices, length);
    }
    if (status != GS_INPUT_LOST || !in_place) {
        require_rows_whole(length);
    }
    return status;
}

static gs_status batches(gs_device *device) {
    return sort_on_host(device, 50, false);
}

static gs_status batches_in_place(gs_device *device) {
    return sort_on_host(device, 50, true);
}

static gs_status row_in_pieces(gs_device *device) {
    return sort_on_host(device, COUNT, true);
}

static gs_status fill_on_host(gs_device *device) {
    const gs_array target = {(char *)input, int32, 1, (ptrdiff_t[]){COUNT}, (ptrdiff_t[]){4}};
    const int32_t value = -5;
    make_input(COUNT);
    GS_TRY(gs_fill(device, &target, &value, NULL));
    for (size_t i = 0; i < COUNT; i++) {
        REQUIRE(input[i] == value);
    }
    return GS_OK;
}

static gs_status sort_and_gather(gs_buffer *const buffers[3]) {
    gs_region region;
    gs_region_start(&region, (char *)input, int32);
    gs_region_append(&region, COUNT, 4);
    gs_profile profile = {0};
    const gs_resident_sort sort = {
        .input = buffers[0],
        .indices = buffers[1],
        .dtype = int32,
        .index_size = 4,
        .block = {3, COUNT / 3, 1},
        .keep = COUNT / 3,
        .profile = &profile,
    };
    make_input(COUNT / 3);
    GS_TRY(gs_buffer_upload(buffers[0], &region, NULL));
    GS_TRY(gs_buffer_sort(&sort));
    GS_TRY(gs_buffer_gather(buffers[2], buffers[0], buffers[1], sort.block, 4));
    GS_TRY(gs_buffer_download(buffers[2], &region, NULL));
    require_sorted(input, NULL, COUNT / 3);
    return GS_OK;
}

static gs_status resident(gs_device *device) {
    gs_buffer *buffers[3] = {NULL};
    gs_status status = GS_OK;
    for (int i = 0; i < 3; i++) {
        status = status ? status : gs_buffer_acquire(device, BYTES, &buffers[i]);
    }
    status = status ? status : sort_and_gather(buffers);
    for (int i = 0; i < 3; i++) {
        gs_buffer_release(buffers[i]);
    }
    void *cache = NULL;
    size_t size = 0;
    status = status ? status : gs_device_export_cache(device, &cache, &size);
    free(cache);
    return status;
}

static void tune(gs_device *device, const char *name_ending, uint32_t value) {
    uint32_t values[256];
    REQUIRE(gs_tuning_count() <= 256);
    gs_device_get_tuning(device, values);
    for (size_t i = 0; i < gs_tuning_count(); i++) {
        const char *found = strstr(gs_tuning_name(i), name_ending);
        values[i] = found && strcmp(found, name_ending) == 0 ? value : values[i];
    }
    REQUIRE(gs_device_set_tuning(device, values) == GS_OK);
}

// Small tiles, slots and batches make every loop run twice on little data.
static gs_status open_device(uint64_t memory_limit, gs_device **device) {
    GS_TRY(gs_device_open(0, &(gs_device_options){.memory_limit = memory_limit}, device));
    tune(*device, ".threads", 64);
    tune(*device, ".items", 2);
    tune(*device, ".rank_work", 0);
    tune(*device, "map_memory", 0);
    tune(*device, "spin_microseconds", 0);
    tune(*device, "slot_bytes", 1024);
    tune(*device, "batch_bytes", 1200);
    return GS_OK;
}

typedef struct scenario {
    const char *name;
    gs_status (*run)(gs_device *device);
    uint64_t memory_limit;
    bool cold; // Each run opens a device and compiles, which is slow, so one scenario does that.
} scenario;

// Runs the scenario on `*device`, which is opened if null and closed if it cannot serve again.
// False once the scenario has fewer fallible calls than were spared.
static bool run_with_fault(const scenario *s, gs_device **device, fault kind, long spared) {
    (void)snprintf(situation, sizeof situation, "%s, fault %d after %ld calls", s->name, kind,
                   spared);
    if (!*device && !s->cold) {
        REQUIRE(open_device(s->memory_limit, device) == GS_OK);
    }
    arm(kind, spared);
    gs_status status = s->cold ? open_device(s->memory_limit, device) : GS_OK;
    status = status ? status : s->run(*device);
    const bool struck = disarm();

    const bool lost = struck && kind != OUT_OF_MEMORY;
    const gs_status fitting = lost ? GS_DEVICE_FAILURE : GS_OUT_OF_MEMORY;
    REQUIRE(status == GS_OK ? !lost : struck && (status == fitting || status == GS_INPUT_LOST));
    if (*device) {
        REQUIRE(s->run(*device) == (lost ? GS_DEVICE_FAILURE : GS_OK));
        REQUIRE(!lost || strstr(gs_last_error(), "was lost"));
        REQUIRE(gs_device_get_usage(*device).live_bytes == 0);
        gs_device_release_memory(*device);
    }
    gs_cpu_release_memory();
    if (s->cold || lost || !struck) {
        gs_device_close(*device);
        *device = NULL;
        REQUIRE(live_resources() == 0);
    }
    return struck;
}

static void test_submissions_are_bounded(void) {
    (void)snprintf(situation, sizeof situation, "bounded submissions");
    const size_t count = 1 << 16;
    gs_device *device = NULL;
    gs_buffer *buffer = NULL;
    REQUIRE(open_device(0, &device) == GS_OK);
    tune(device, "submission_items", 1024);
    REQUIRE(gs_buffer_acquire(device, count * 4, &buffer) == GS_OK);
    const long before = submissions();
    const gs_resident_sort sort = {.input = buffer,
                                   .values = buffer,
                                   .dtype = int32,
                                   .block = {count / 64, 64, 1},
                                   .keep = 64};
    REQUIRE(gs_buffer_sort(&sort) == GS_OK);
    REQUIRE(submissions() - before >= (long)count / 1024);
    gs_buffer_release(buffer);
    gs_device_close(device);
}

// Each fill has its own value, which a wrongly chosen recording would show.
static void test_recent_launches_are_not_recorded_again(void) {
    (void)snprintf(situation, sizeof situation, "kept recordings");
    gs_device *device = NULL;
    gs_buffer *buffer = NULL;
    gs_region region;
    gs_region_start(&region, (char *)input, int32);
    gs_region_append(&region, COUNT, 4);
    REQUIRE(open_device(0, &device) == GS_OK);
    tune(device, "map_memory", 1);
    REQUIRE(gs_buffer_acquire(device, BYTES, &buffer) == GS_OK);
    const int32_t values[] = {1, 2, 1, 2, 3, 4, 1, 5, 4, 1};
    const bool is_kept[] = {false, false, true, true, false, false, true, false, true, false};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        const long before = recorded_dispatches();
        REQUIRE(gs_buffer_fill(buffer, &values[i], 4) == GS_OK);
        REQUIRE((recorded_dispatches() == before) == is_kept[i]);
        REQUIRE(gs_buffer_download(buffer, &region, NULL) == GS_OK);
        REQUIRE(input[0] == values[i] && input[COUNT - 1] == values[i]);
    }
    gs_buffer_release(buffer);
    gs_device_close(device);
}

int main(void) {
    const gs_device_info *devices = NULL;
    size_t device_count = 0;
    REQUIRE(gs_device_list(&devices, &device_count) == GS_OK);
    install_injection();
    gs_set_thread_count(2);

    const scenario scenarios[] = {
        {"batches", batches, 0, false},
        {"batches in place", batches_in_place, 0, false},
        {"a row in pieces", row_in_pieces, 16000, false},
        {"fill", fill_on_host, 0, true},
        {"resident", resident, 0, false},
    };
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
        long faults = 0;
        for (fault kind = 0; kind < FAULT_KINDS; kind++) {
            gs_device *device = NULL;
            long spared = 0;
            while (run_with_fault(&scenarios[i], &device, kind, spared)) {
                spared++;
            }
            REQUIRE(spared > 0);
            faults += spared;
        }
        printf("%s: survived %ld faults\n", scenarios[i].name, faults);
    }
    test_submissions_are_bounded();
    test_recent_launches_are_not_recorded_again();
    return 0;
}
