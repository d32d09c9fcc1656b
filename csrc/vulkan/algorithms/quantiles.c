// Quantiles of resident rows: a few of long rows by radix selection, and others off the sorted
// rows.
#include "common/recipe.h"
#include "vulkan/algorithms/last_step.h"
#include "vulkan/algorithms/shaders.h"

enum {
    THREADS = 128,
    MIN_SEARCHED_ROW = 2 * GS_SEARCH_STRETCH,
    MAX_SEARCHES = 4, // For each row. A sort reads and writes about as much as five do.
};

// As shaders/quantiles.glsl reads it.
typedef struct table {
    uint32_t tally;
    gs_recipe recipe;
    gs_probability probabilities[];
} table;

static gs_status record_table(gs_running_step *step) {
    gs_device *device = step->running.gpu->device;
    const size_t size = sizeof(table) + (gs_quantile_count(step->request) * sizeof(gs_probability));
    GS_TRY(gs_memory_acquire(&device->pinned, size, &step->upload));
    GS_TRY(gs_buffer_acquire(device, size, &step->table));
    table *own = (table *)step->upload->mapped;
    own->tally = 0;
    own->recipe = gs_recipe_for(step->request);
    gs_list_probabilities(own->probabilities, step->request);
    GS_TRY(gs_buffer_flush(step->upload, size));
    return gs_stream_copy(step->running.stream, step->upload, step->table,
                          (VkBufferCopy){.size = size});
}

static gs_status record_reading(gs_running_step *step) {
    const gs_array *result = &step->request->step.result;
    gs_quantiles_constants constants = {.result = result->buffer->address,
                                        .count = gs_size_of(result)};
    GS_TRY(gs_sort_for_step(step, &constants.sorted));
    GS_TRY(record_table(step));
    constants.table = step->table->address;
    const gs_dispatch dispatch =
        gs_elementwise(step->running.gpu, &gs_quantiles_shader, (gs_shape){THREADS, 1},
                       constants.count, 0, &constants, sizeof constants);
    return gs_stream_dispatch(step->running.stream, &dispatch, step->running.cancel);
}

static gs_status record_searches(gs_running_step *step, gs_block block) {
    const gs_gpu *gpu = step->running.gpu;
    const gs_request *request = step->request;
    const gs_dtype dtype = request->input.dtype;
    const size_t searches = block.outer * gs_quantile_count(request);
    GS_TRY(record_table(step));
    GS_TRY(gs_buffer_acquire(gpu->device, searches * GS_SEARCH_SIZE, &step->scratch));
    GS_TRY(gs_record_clearing(gpu, step->running.stream, step->scratch));

    gs_search_constants constants = {
        .source = request->input.buffer->address,
        .searches = step->scratch->address,
        .table = step->table->address,
        .result = request->step.result.buffer->address,
        .rows = block.outer,
        .row_length = block.length,
        .quantiles = gs_quantile_count(request),
    };
    constants.target = gs_ascending_keys(dtype, &constants.last_present);
    gs_dispatch counting =
        gs_elementwise(gpu, &gs_digits_shader, (gs_shape){THREADS, 16}, searches * block.length,
                       dtype.size, &constants, sizeof constants);
    counting.groups = searches * gs_ceil_div(block.length, GS_SEARCH_STRETCH);
    const gs_dispatch selecting =
        gs_elementwise(gpu, &gs_select_shader, (gs_shape){THREADS, (1 << GS_DIGIT_BITS) / THREADS},
                       searches << GS_DIGIT_BITS, dtype.size, &constants, sizeof constants);
    for (; constants.known_bits < 8U * dtype.size; constants.known_bits += GS_DIGIT_BITS) {
        counting.kernel.ways = constants.known_bits == 0 ? 0 : 2; // The prefixes to match.
        GS_TRY(gs_stream_dispatch(step->running.stream, &counting, step->running.cancel));
        GS_TRY(gs_stream_dispatch(step->running.stream, &selecting, step->running.cancel));
    }
    return GS_OK;
}

gs_status gs_record_quantiles(gs_running_step *step) {
    const gs_request *request = step->request;
    if (!gs_uses_fast_kernels(step->running.gpu)) {
        return gs_finish_on_host(step);
    }
    const gs_block block = gs_block_along(&request->input, request->axis);
    const bool searches = !request->offsets.buffer && block.inner == 1 &&
                          block.length >= MIN_SEARCHED_ROW &&
                          gs_quantile_count(request) <= MAX_SEARCHES;
    return searches ? record_searches(step, block) : record_reading(step);
}
