// Fails each fallible call of the Vulkan backend in turn. Every run must end in a right result or a
// fitting error, keep its input, leak nothing, and leave the device working or saying why not.
#include "vulkan_scenario.h"

#include <stdlib.h>
#include <string.h>

enum {
    COUNT = 600,
    BYTES = COUNT * sizeof(int32_t),
};

static const gs_dtype int32 = {GS_SIGNED, 4, false};
static int32_t input[COUNT];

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
    const gs_request request = {
        .input = {(char *)input, NULL, int32, 2, shape, strides},
        .values = {(char *)(in_place ? input : values), NULL, int32, 2, shape, strides},
        .indices = {in_place ? NULL : (char *)indices, NULL, int32, 2, shape, strides},
        .axis = 1,
    };
    make_input(length);
    const gs_status status = execute(device, &request);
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

static const ptrdiff_t three_rows[] = {3, COUNT / 3};
static const ptrdiff_t row_strides[] = {BYTES / 3, 4};
static const gs_array on_host = {(char *)input, NULL,       {GS_SIGNED, 4, false}, 2,
                                 three_rows,    row_strides};

static gs_array resident_in(gs_buffer *buffer) {
    return (gs_array){NULL, buffer, int32, 2, three_rows, NULL};
}

static gs_status fill(gs_device *device, gs_array target, int32_t value) {
    return execute(device, &(gs_request){GS_FILL, .input.data = (char *)&value, .values = target});
}

static gs_status fill_on_host(gs_device *device) {
    make_input(COUNT);
    const gs_status status = fill(device, on_host, -5);
    for (size_t i = 0; status == GS_OK && i < COUNT; i++) {
        REQUIRE(input[i] == -5);
    }
    return status;
}

static gs_status sort_and_gather(gs_device *device, gs_buffer *const buffers[3]) {
    gs_profile profile = {0};
    const gs_carried carried = {resident_in(buffers[0]), resident_in(buffers[2])};
    const gs_request sort = {
        .input = carried.input,
        .axis = 1,
        .values = resident_in(buffers[1]),
        .carried = &carried,
        .carried_count = 1,
        .profile = &profile,
    };
    make_input(COUNT / 3);
    gs_status status = copy(device, on_host, sort.input);
    status = status ? status : execute(device, &sort);
    status = status ? status : copy(device, carried.output, on_host);
    if (status == GS_OK) {
        require_sorted(input, NULL, COUNT / 3);
    }
    return status;
}

// The first rows are short, and the last needs merging.
static const ptrdiff_t offsets[] = {0, 3, 3, 40, COUNT};
static const ptrdiff_t kept_offsets[] = {0, 3, 3, 8, 13};
static const ptrdiff_t one_row[] = {COUNT};
static const ptrdiff_t offset_count[] = {sizeof offsets / sizeof *offsets};

static gs_array vector(const void *data, gs_buffer *buffer, uint8_t size, const ptrdiff_t *length) {
    static const ptrdiff_t strides[] = {4, 8};
    return (gs_array){(char *)data,      buffer, {GS_SIGNED, size, false}, 1, length,
                      &strides[size / 8]};
}

// A host array's ragged rows pass through the same kernels as a resident one's.
static gs_status ragged_heads(gs_device *device) {
    tune(device, "select.top_k_work", 0); // So that the long row is selected from.
    const ptrdiff_t rows = offset_count[0] - 1;
    int32_t values[COUNT] = {0};
    for (int32_t i = 0; i < COUNT; i++) {
        input[i] = COUNT - i;
    }
    const gs_request request = {
        .input = vector(input, NULL, 4, one_row),
        .offsets = vector(offsets, NULL, 8, offset_count),
        .kept_offsets = vector(kept_offsets, NULL, 8, offset_count),
        .values = vector(values, NULL, 4, &kept_offsets[rows]),
    };
    const gs_status status = execute(device, &request);
    for (ptrdiff_t row = 0; status == GS_OK && row < rows; row++) {
        for (ptrdiff_t i = kept_offsets[row]; i < kept_offsets[row + 1]; i++) {
            REQUIRE(values[i] == input[offsets[row + 1] - 1 - (i - kept_offsets[row])]);
        }
    }
    return status;
}

// Buckets are so full, and their sample so small, that some are nearly always oversize.
static void tune_for_sampling(gs_device *device) {
    tune(device, ".sampled_row", 1);
    tune(device, ".sampled_work", 0);
    tune(device, "map_memory", 1);
    tune(device, "bucket_ways", 4);
    tune(device, ".finish.threads", 32);
    tune(device, ".finish.items", 3);
    tune(device, "bucket_fill", 100);
    tune(device, "oversampling", 1);
}

static gs_status sort_by_samples(gs_device *device, gs_buffer *const buffers[3]) {
    tune_for_sampling(device);
    const gs_array row = vector(input, NULL, 4, one_row);
    gs_profile profile = {0};
    const gs_request sort = {.input = vector(NULL, buffers[0], 4, one_row),
                             .values = vector(NULL, buffers[1], 4, one_row),
                             .profile = &profile};
    make_input(COUNT);
    gs_status status = copy(device, row, sort.input);
    status = status ? status : execute(device, &sort);
    status = status ? status : copy(device, sort.values, row);
    if (status == GS_OK) {
        require_sorted(input, NULL, COUNT);
        REQUIRE(strcmp(profile.steps[0].kernel, "sample") == 0);
    }
    return status;
}

// Both columns hold the same falling numbers.
static gs_status sort_columns_by_samples(gs_device *device, gs_buffer *const buffers[3]) {
    tune_for_sampling(device);
    const ptrdiff_t shape[] = {COUNT / 2, 2};
    const gs_array host = {(char *)input, NULL, int32, 2, shape, (ptrdiff_t[]){8, 4}};
    const gs_array columns = {NULL, buffers[0], int32, 2, shape, NULL};
    gs_profile profile = {0};
    const gs_request sort = {.input = columns, .values = columns, .profile = &profile};
    for (int32_t i = 0; i < COUNT; i++) {
        input[i] = (COUNT - 1 - i) / 2;
    }
    gs_status status = copy(device, host, columns);
    status = status ? status : execute(device, &sort);
    status = status ? status : copy(device, columns, host);
    for (int32_t i = 0; status == GS_OK && i < COUNT; i++) {
        REQUIRE(input[i] == i / 2 && strcmp(profile.steps[1].kernel, "sample") == 0);
    }
    return status;
}

static gs_status with_buffers(gs_device *device,
                              gs_status (*sort)(gs_device *device, gs_buffer *const buffers[3])) {
    gs_buffer *buffers[3] = {NULL};
    gs_status status = GS_OK;
    for (int i = 0; i < 3; i++) {
        status = status ? status : gs_buffer_acquire(device, BYTES, &buffers[i]);
    }
    status = status ? status : sort(device, buffers);
    for (int i = 0; i < 3; i++) {
        gs_buffer_release(buffers[i]);
    }
    void *cache = NULL;
    size_t size = 0;
    wait_for_compilers();
    status = status ? status : gs_device_export_cache(device, &cache, &size);
    free(cache);
    return status;
}

static gs_status resident(gs_device *device) {
    return with_buffers(device, sort_and_gather);
}

static gs_status sampled(gs_device *device) {
    return with_buffers(device, sort_by_samples);
}

static gs_status sampled_columns(gs_device *device) {
    return with_buffers(device, sort_columns_by_samples);
}

static void test_submissions_are_bounded(void) {
    enter_situation("bounded submissions");
    const size_t count = 1 << 16;
    gs_device *device = NULL;
    gs_buffer *buffer = NULL;
    REQUIRE(open_device(0, &device) == GS_OK);
    tune(device, "submission_items", 1024);
    REQUIRE(gs_buffer_acquire(device, count * 4, &buffer) == GS_OK);
    const long before = submissions();
    const gs_array rows = {NULL, buffer, int32, 2, (ptrdiff_t[]){(ptrdiff_t)count / 64, 64}, NULL};
    REQUIRE(execute(device, &(gs_request){.input = rows, .axis = 1, .values = rows}) == GS_OK);
    REQUIRE(submissions() - before >= (long)count / 1024);
    gs_buffer_release(buffer);
    gs_device_close(device);
}

// Each fill has its own value, which a wrongly chosen recording would show.
static void test_recent_launches_are_not_recorded_again(void) {
    enter_situation("kept recordings");
    gs_device *device = NULL;
    gs_buffer *buffer = NULL;
    REQUIRE(open_device(0, &device) == GS_OK);
    tune(device, "map_memory", 1);
    REQUIRE(gs_buffer_acquire(device, BYTES, &buffer) == GS_OK);
    const int32_t values[] = {1, 2, 1, 2, 3, 4, 1, 5, 4, 1};
    const bool is_kept[] = {false, false, true, true, false, false, true, false, true, false};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        const long before = recorded_dispatches();
        REQUIRE(fill(device, resident_in(buffer), values[i]) == GS_OK);
        REQUIRE((recorded_dispatches() == before) == is_kept[i]);
        REQUIRE(copy(device, resident_in(buffer), on_host) == GS_OK);
        REQUIRE(input[0] == values[i] && input[COUNT - 1] == values[i]);
    }
    gs_buffer_release(buffer);
    gs_device_close(device);
}

int main(void) {
    start_vulkan();
    const scenario scenarios[] = {
        {"batches", .run = batches},
        {"batches in place", .run = batches_in_place},
        {"a row in pieces", row_in_pieces, .memory_limit = 16000},
        {"fill", fill_on_host, .cold = true},
        {"resident", .run = resident},
        {"ragged rows", .run = ragged_heads},
        {"a sample sort", .run = sampled},
        {"a sample sort of columns", .run = sampled_columns},
    };
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
        survive_every_fault(&scenarios[i]);
    }
    test_operations();
    test_submissions_are_bounded();
    test_recent_launches_are_not_recorded_again();
    return 0;
}
