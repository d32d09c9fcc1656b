// Operations, views and gathers on a device. Rows count down, so each result has a formula.
#include "vulkan_scenario.h"

#include "ops/quantiles.h"
#include "ops/ranks.h"
#include "ops/unique.h"
#include "ops/windows.h"

enum {
    COUNT = 120,
    TWO_PIECES = 160,         // So many float64 are more than a scenario's batch.
    SEARCHED_ALONE = 1 << 14, // By default, one workgroup searches a row this long,
    SEARCHED = 3 << 14,       // and several share a row this long.
};

static const gs_dtype int32 = {GS_SIGNED, 4, false};
static const gs_dtype int64 = {GS_SIGNED, 8, false};
static const gs_dtype float64 = {GS_FLOAT, 8, false};
static const ptrdiff_t offsets[] = {0, 4, 40, COUNT};
static const ptrdiff_t dense[] = {[4] = 4, [8] = 8};

#define VECTOR(array, dtype)                                                                       \
    ((gs_array){(char *)(array), NULL, dtype, 1, (ptrdiff_t[]){sizeof(array) / sizeof *(array)},   \
                &dense[sizeof *(array)]})

// Each value comes twice.
static void count_down(int32_t *row, int32_t length) {
    for (int32_t i = 0; i < length; i++) {
        row[i] = (length - 1 - i) / 2;
    }
}

static gs_status acquire_twin(gs_device *device, gs_array *array) {
    const gs_array host = *array;
    const size_t size = (size_t)(host.shape[0] * host.strides[0]);
    array->data = NULL;
    return gs_buffer_acquire(device, size, &array->buffer);
}

// Replaces each array that is present by a resident twin, into which all but the last, the output,
// are copied. The memory is mapped, since other scenarios fail the calls of a transfer.
static gs_status make_resident(gs_device *device, gs_array *const *arrays, int count) {
    tune(device, "map_memory", 1);
    gs_status status = GS_OK;
    for (int i = 0; status == GS_OK && i < count; i++) {
        const gs_array host = *arrays[i];
        status = host.data ? acquire_twin(device, arrays[i]) : GS_OK;
        if (status == GS_OK && host.data && i + 1 < count) {
            status = copy(device, host, *arrays[i]);
        }
    }
    return status;
}

static void release(gs_array *const *arrays, int count) {
    for (int i = 0; i < count; i++) {
        gs_buffer_release(arrays[i]->buffer);
    }
}

static gs_status execute_resident(gs_device *device, const gs_request *host) {
    gs_request twin = *host;
    gs_array *const arrays[] = {&twin.input, &twin.offsets, &twin.indices, &twin.values};
    gs_status status = make_resident(device, arrays, 4);
    status = status ? status : execute(device, &twin);
    status = status ? status : copy(device, twin.values, host->values);
    release(arrays, 4);
    return status;
}

static gs_status operate_resident(gs_device *device, const gs_call *host) {
    gs_call twin = *host;
    gs_array *const arrays[] = {twin.inputs, &twin.offsets, twin.outputs};
    gs_status status = make_resident(device, arrays, 3);
    status = status ? status : operate(device, &twin);
    status = status ? status : copy(device, twin.outputs[0], host->outputs[0]);
    release(arrays, 3);
    return status;
}

typedef gs_status executor(gs_device *device, const gs_call *call);

static const double half[] = {0.5};

// The result of a reduction that gives one float64 for each row.
#define ONE_PER_ROW(array)                                                                         \
    ((gs_array){(char *)(array), NULL, float64, 2,                                                 \
                (ptrdiff_t[]){1, sizeof(array) / sizeof *(array)},                                 \
                (ptrdiff_t[]){sizeof(array), 8}})

static gs_status ragged_medians(gs_device *device, executor *serve) {
    int32_t input[COUNT];
    double medians[3] = {0};
    size_t report = 1;
    count_down(input, COUNT);
    const gs_call call = {"quantiles",
                          {VECTOR(input, int32)},
                          {ONE_PER_ROW(medians)},
                          {{.integer = GS_MEDIAN}, [2] = {.array = VECTOR(half, float64)}},
                          .offsets = VECTOR(offsets, int64),
                          .report = &report};
    const gs_status status = serve(device, &call);
    for (int row = 0; status == GS_OK && row < 3; row++) {
        REQUIRE(2 * medians[row] == input[offsets[row]] + input[offsets[row + 1] - 1] && !report);
    }
    return status;
}

static gs_status medians_on_host(gs_device *device) {
    return ragged_medians(device, operate);
}

static gs_status resident_medians(gs_device *device) {
    return ragged_medians(device, operate_resident);
}

static gs_status searched_median(gs_device *device, int32_t length) {
    static int32_t input[SEARCHED];
    double median[1] = {0};
    count_down(input, length);
    const gs_call call = {"quantiles",
                          {{(char *)input, NULL, int32, 2, (ptrdiff_t[]){1, length},
                            (ptrdiff_t[]){4 * (ptrdiff_t)length, 4}}},
                          {ONE_PER_ROW(median)},
                          {{.integer = GS_MEDIAN}, [2] = {.array = VECTOR(half, float64)}},
                          .axis = 1};
    const gs_status status = operate_resident(device, &call);
    REQUIRE(status != GS_OK || 2 * median[0] == input[0]);
    return status;
}

static gs_status search_in_one_workgroup(gs_device *device) {
    return searched_median(device, SEARCHED_ALONE);
}

static gs_status search_in_rounds(gs_device *device) {
    return searched_median(device, SEARCHED);
}

static gs_status resident_ranks(gs_device *device) {
    int32_t input[COUNT];
    double ranks[COUNT] = {0};
    size_t report = 1;
    count_down(input, COUNT);
    const gs_call call = {"ranks",
                          {VECTOR(input, int32)},
                          {VECTOR(ranks, float64)},
                          {{.integer = GS_DENSE_RANK}},
                          .report = &report};
    const gs_status status = operate_resident(device, &call);
    for (int i = 0; status == GS_OK && i < COUNT; i++) {
        REQUIRE(ranks[i] == input[i] + 1 && !report);
    }
    return status;
}

static gs_status distinct_on_host(gs_device *device) {
    int32_t input[COUNT];
    int32_t values[COUNT] = {0};
    ptrdiff_t inverse[COUNT] = {0};
    size_t report = 0;
    count_down(input, COUNT);
    const gs_call call = {"unique",
                          {VECTOR(input, int32)},
                          {VECTOR(values, int32), [GS_UNIQUE_INVERSE] = VECTOR(inverse, int64)},
                          .report = &report};
    const gs_status status = operate(device, &call);
    for (int i = 0; status == GS_OK && i < COUNT; i++) {
        REQUIRE(report == COUNT / 2 && inverse[i] == input[i] && values[input[i]] == input[i]);
    }
    return status;
}

// Windows of two, whose medians lie between their elements.
static gs_status rolling_medians(gs_device *device) {
    int32_t input[TWO_PIECES];
    double medians[TWO_PIECES] = {0};
    const int64_t axis[] = {2, 1, GS_BORDER_CUT_OFF};
    count_down(input, TWO_PIECES);
    const gs_call call = {"windows",
                          {VECTOR(input, int32)},
                          {ONE_PER_ROW(medians)},
                          {{.integer = GS_WINDOW_QUANTILES},
                           {.array = VECTOR(axis, int64)},
                           [4] = {.integer = true},
                           {.integer = 1},
                           {.integer = GS_MEDIAN},
                           {.array = VECTOR(half, float64)}},
                          .axis = 0};
    const gs_status status = operate(device, &call);
    for (int i = 1; status == GS_OK && i < TWO_PIECES; i++) {
        REQUIRE(2 * medians[i] == input[i - 1] + input[i]);
    }
    return status;
}

static gs_status view(gs_device *device) {
    int32_t input[COUNT];
    int32_t values[COUNT / 3] = {0};
    count_down(input, COUNT);
    const gs_request request = {GS_COPY_VIEW, VECTOR(input, int32), .values = VECTOR(values, int32),
                                .view = {2, (ptrdiff_t[]){3}}};
    const gs_status status = execute_resident(device, &request);
    for (int i = 0; status == GS_OK && i < COUNT / 3; i++) {
        REQUIRE(values[i] == input[2 + (3 * i)]);
    }
    return status;
}

static gs_status gather(gs_device *device) {
    int32_t input[COUNT];
    int32_t values[COUNT] = {0};
    count_down(input, COUNT);
    const gs_request request = {GS_GATHER, VECTOR(input, int32), .values = VECTOR(values, int32),
                                .indices = VECTOR(input, int32)};
    const gs_status status = execute_resident(device, &request);
    for (int i = 0; status == GS_OK && i < COUNT; i++) {
        REQUIRE(values[i] == input[input[i]]);
    }
    return status;
}

static gs_status ragged_rows_in_place(gs_device *device) {
    int32_t input[COUNT];
    count_down(input, COUNT);
    const gs_request request = {.input = VECTOR(input, int32),
                                .offsets = VECTOR(offsets, int64),
                                .values = VECTOR(input, int32)};
    const gs_status status = execute(device, &request);
    // If every row kept its own values, the CPU can finish the work.
    REQUIRE(status == GS_OK || status == GS_INPUT_LOST || gs_execute(NULL, &request) == GS_OK);
    for (int row = 0; status != GS_INPUT_LOST && row < 3; row++) {
        for (ptrdiff_t i = offsets[row]; i < offsets[row + 1]; i++) {
            REQUIRE(input[i] == (COUNT - offsets[row + 1] + i - offsets[row]) / 2);
        }
    }
    return status;
}

void test_operations(void) {
    const scenario scenarios[] = {
        {"medians on the host", .run = medians_on_host},
        {"resident medians", .run = resident_medians},
        {"medians that the host finishes", resident_medians, .zeroed = "fast_kernels"},
        {"a search in one workgroup", .run = search_in_one_workgroup},
        {"a search in rounds", .run = search_in_rounds},
        {"ranks, at a measured pace", resident_ranks, .zeroed = "submission_items"},
        {"distinct elements", .run = distinct_on_host},
        {"windows in pieces, which the host interpolates", rolling_medians,
         .zeroed = "fast_kernels"},
        {"a view", .run = view},
        {"a gather", .run = gather},
        {"ragged rows in place", .run = ragged_rows_in_place},
    };
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
        survive_every_fault(&scenarios[i]);
    }
}
