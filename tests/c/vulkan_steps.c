// The last steps, views and gathers on a device. Rows count down, so each result has a formula.
#include "vulkan_scenario.h"

#include "vulkan/ops/quantiles_constants.h"

enum {
    COUNT = 120,
    SEARCHED = 3 * GS_SEARCH_STRETCH, // Several workgroups search a row this long.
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

// Serves a request on resident twins of its arrays, which are in C order. Their memory is mapped,
// since other scenarios fail the calls of a transfer.
static gs_status execute_resident(gs_device *device, const gs_request *host) {
    gs_request twin = *host;
    const bool has_step = host->step.kind != GS_NO_STEP;
    const gs_array originals[] = {host->input, host->offsets, host->indices,
                                  has_step ? host->step.result : host->values};
    gs_array *twins[] = {&twin.input, &twin.offsets, &twin.indices,
                         has_step ? &twin.step.result : &twin.values};
    tune(device, "map_memory", 1);
    gs_status status = GS_OK;
    for (int i = 0; status == GS_OK && i < 4; i++) {
        status = originals[i].data ? acquire_twin(device, twins[i]) : GS_OK;
        if (status == GS_OK && originals[i].data && i < 3) {
            status = copy(device, originals[i], *twins[i]);
        }
    }
    status = status ? status : execute(device, &twin);
    status = status ? status : copy(device, *twins[3], originals[3]);
    for (int i = 0; i < 4; i++) {
        gs_buffer_release(twins[i]->buffer);
    }
    return status;
}

typedef gs_status executor(gs_device *device, const gs_request *request);

static gs_last_step medians_into(double *result, const ptrdiff_t shape[2], ptrdiff_t strides[2],
                                 size_t *tally) {
    static const double half = 0.5;
    strides[0] = 8 * shape[1];
    strides[1] = 8;
    return (gs_last_step){GS_QUANTILES,
                          {(char *)result, NULL, float64, 2, shape, strides},
                          tally,
                          .quantiles = {GS_MEDIAN, false, &half, .precision = float64}};
}

static gs_status ragged_medians(gs_device *device, executor *serve) {
    int32_t input[COUNT];
    double medians[3] = {0};
    size_t tally = 1;
    count_down(input, COUNT);
    const gs_status status =
        serve(device, &(gs_request){.input = VECTOR(input, int32),
                                    .offsets = VECTOR(offsets, int64),
                                    .step = medians_into(medians, (ptrdiff_t[]){1, 3},
                                                         (ptrdiff_t[2]){0}, &tally)});
    for (int row = 0; status == GS_OK && row < 3; row++) {
        REQUIRE(2 * medians[row] == input[offsets[row]] + input[offsets[row + 1] - 1] && !tally);
    }
    return status;
}

static gs_status medians_on_host(gs_device *device) {
    return ragged_medians(device, execute);
}

static gs_status resident_medians(gs_device *device) {
    return ragged_medians(device, execute_resident);
}

static gs_status searched_median(gs_device *device, int32_t length) {
    static int32_t input[SEARCHED];
    double median = 0;
    count_down(input, length);
    const gs_request request = {
        .input = {(char *)input, NULL, int32, 2, (ptrdiff_t[]){1, length},
                  (ptrdiff_t[]){4 * (ptrdiff_t)length, 4}},
        .axis = 1,
        .step = medians_into(&median, (ptrdiff_t[]){1, 1}, (ptrdiff_t[2]){0}, NULL),
    };
    const gs_status status = execute_resident(device, &request);
    REQUIRE(status != GS_OK || 2 * median == input[0]);
    return status;
}

static gs_status search_in_one_workgroup(gs_device *device) {
    return searched_median(device, GS_SEARCH_STRETCH);
}

static gs_status search_in_rounds(gs_device *device) {
    return searched_median(device, SEARCHED);
}

static gs_status resident_ranks(gs_device *device) {
    int32_t input[COUNT];
    double ranks[COUNT] = {0};
    size_t tally = 1;
    count_down(input, COUNT);
    const gs_request request = {
        .input = VECTOR(input, int32),
        .step = {GS_RANKS, VECTOR(ranks, float64), &tally, .ranks.method = GS_DENSE_RANK},
    };
    const gs_status status = execute_resident(device, &request);
    for (int i = 0; status == GS_OK && i < COUNT; i++) {
        REQUIRE(ranks[i] == input[i] + 1 && !tally);
    }
    return status;
}

static gs_status distinct_on_host(gs_device *device) {
    int32_t input[COUNT];
    int32_t values[COUNT] = {0};
    ptrdiff_t inverse[COUNT] = {0};
    size_t tally = 0;
    count_down(input, COUNT);
    const gs_request request = {
        .input = VECTOR(input, int32),
        .step = {GS_DISTINCT, VECTOR(values, int32), &tally, .distinct.inverse = inverse},
    };
    const gs_status status = execute(device, &request);
    for (int i = 0; status == GS_OK && i < COUNT; i++) {
        REQUIRE(tally == COUNT / 2 && inverse[i] == input[i] && values[input[i]] == input[i]);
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

void test_steps(void) {
    const scenario scenarios[] = {
        {"medians on the host", .run = medians_on_host},
        {"resident medians", .run = resident_medians},
        {"medians that the host finishes", resident_medians, .zeroed = "fast_kernels"},
        {"a search in one workgroup", .run = search_in_one_workgroup},
        {"a search in rounds", .run = search_in_rounds},
        {"ranks, at a measured pace", resident_ranks, .zeroed = "submission_items"},
        {"distinct elements", .run = distinct_on_host},
        {"a view", .run = view},
        {"a gather", .run = gather},
        {"ragged rows in place", .run = ragged_rows_in_place},
    };
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
        survive_every_fault(&scenarios[i]);
    }
}
