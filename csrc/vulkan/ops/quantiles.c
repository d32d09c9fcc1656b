// Quantiles of resident rows: a few of long rows by radix selection, and others off the sorted
// rows.
#include "ops/quantiles.h"
#include "vulkan/ops/resident.h"
#include "vulkan/ops/quantiles_constants.h"

extern const gs_shader gs_quantiles_shader, gs_radix_count_shader, gs_radix_narrow_shader,
    gs_radix_select_shader;

enum {
    THREADS = 128,
    MIN_SEARCHED_ROW = 2500, // For each quantile. Narrowing makes a shorter row cost as much.
    MAX_SEARCHES = 4,        // For each row. A sort reads and writes about as much as five do.
    MAX_UNSHARED_ROW = 2 * GS_SEARCH_STRETCH,
    BUSY_SEARCHES = 512,                         // So many workgroups keep a large GPU busy.
    SEARCH_SHARED_BYTES = GS_SEARCH_SIZE + 2048, // More than Vulkan guarantees.
};

static const gs_shape search_shape = {256, 8};

// As shaders/ops/quantile_table.glsl reads it.
typedef struct table {
    uint32_t tally;
    gs_quantile_formula formula;
    gs_probability probabilities[];
} table;

static gs_status record_table(gs_running_step *step) {
    gs_device *device = step->running.gpu->device;
    const gs_call *call = step->job->call;
    const gs_quantiles quantiles = gs_quantiles_of(call);
    const size_t size = sizeof(table) + (gs_quantile_count(&quantiles) * sizeof(gs_probability));
    GS_TRY(gs_memory_acquire(&device->pinned, size, &step->upload));
    GS_TRY(gs_runner_scratch(&step->running, size, &step->table));
    table *own = (table *)step->upload->mapped;
    own->tally = 0;
    own->formula = gs_formula_for(&quantiles, call->inputs->dtype, call->outputs->dtype);
    gs_list_probabilities(own->probabilities, &quantiles);
    GS_TRY(gs_buffer_flush(step->upload, size));
    return gs_stream_copy(step->running.stream, step->upload, step->table,
                          (VkBufferCopy){.size = size});
}

static gs_status record_reading(gs_running_step *step) {
    const gs_array *result = step->job->call->outputs;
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

static gs_status record_rounds(gs_running_step *step, gs_search_constants *constants) {
    const gs_gpu *gpu = step->running.gpu;
    const size_t size = step->job->call->inputs->dtype.size;
    const size_t searches = (size_t)constants->rows * constants->quantiles;
    GS_TRY(gs_runner_zeros(&step->running, searches * GS_SEARCH_SIZE, &step->scratch));
    constants->searches = step->scratch->address;

    gs_dispatch counting =
        gs_elementwise(gpu, &gs_radix_count_shader, search_shape, searches * constants->row_length,
                       size, constants, sizeof *constants);
    counting.groups = searches * gs_ceil_div(constants->row_length, GS_SEARCH_STRETCH);
    gs_dispatch selecting =
        gs_elementwise(gpu, &gs_radix_narrow_shader, search_shape, searches << GS_DIGIT_BITS, size,
                       constants, sizeof *constants);
    selecting.groups = searches;
    for (; constants->known_bits < 8 * size; constants->known_bits += GS_DIGIT_BITS) {
        counting.kernel.ways = constants->known_bits == 0 ? 0 : 2; // The prefixes to match.
        GS_TRY(gs_stream_dispatch(step->running.stream, &counting, step->running.cancel));
        GS_TRY(gs_stream_dispatch(step->running.stream, &selecting, step->running.cancel));
    }
    return GS_OK;
}

static gs_status record_searches(gs_running_step *step, gs_block block) {
    const gs_call *call = step->job->call;
    const gs_dtype dtype = call->inputs->dtype;
    GS_TRY(record_table(step));
    gs_search_constants constants = {
        .source = call->inputs->buffer->address,
        .table = step->table->address,
        .result = call->outputs->buffer->address,
        .rows = block.outer,
        .row_length = block.length,
        .quantiles = (size_t)call->outputs->shape[0],
    };
    constants.target = gs_ascending_keys(dtype, &constants.last_present);
    const size_t searches = block.outer * constants.quantiles;
    if (block.length > MAX_UNSHARED_ROW && searches < BUSY_SEARCHES) {
        return record_rounds(step, &constants);
    }
    gs_dispatch dispatch =
        gs_elementwise(step->running.gpu, &gs_radix_select_shader, search_shape,
                       searches * block.length, dtype.size, &constants, sizeof constants);
    dispatch.groups = searches;
    return gs_stream_dispatch(step->running.stream, &dispatch, step->running.cancel);
}

static bool searching_pays(const gs_gpu *gpu, const gs_call *call, gs_block block) {
    const size_t quantiles = (size_t)call->outputs->shape[0];
    return !call->offsets.buffer && block.inner == 1 && quantiles <= MAX_SEARCHES &&
           block.length >= quantiles * MIN_SEARCHED_ROW &&
           gs_workgroup_fits(gpu, search_shape.threads, SEARCH_SHARED_BYTES);
}

static gs_status record_quantiles(gs_running_step *step) {
    const gs_gpu *gpu = step->running.gpu;
    if (!gs_uses_fast_kernels(gpu)) {
        return gs_finish_on_host(step);
    }
    const gs_block block = gs_block_along(step->job->call->inputs, step->job->call->axis);
    return searching_pays(gpu, step->job->call, block) ? record_searches(step, block)
                                                       : record_reading(step);
}

gs_status gs_resident_quantiles(const gs_job *job) {
    return gs_run_step(job, record_quantiles);
}
