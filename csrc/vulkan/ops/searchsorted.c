// searchsorted on a GPU: one dispatch of shaders/ops/searchsorted.comp.
#include "ops/searchsorted.h"

#include "common/keys.h"
#include "common/region.h"
#include "vulkan/backend.h"
#include "vulkan/ops/searchsorted_constants.h"
#include "vulkan/plan/runner.h"

extern const gs_shader gs_searchsorted_shader;

enum {
    PLAIN_THREADS = 128,
    MAX_TABLE_THREADS = 512,
    TABLE_ITEMS = 4,
    MAX_TABLE_BYTES = 32 << 10,
    MIN_TABLE_QUERIES = 1 << 12, // In a row. Fewer do not repay a table.
    QUERIES_PER_ENTRY = 8,       // A workgroup serves this many for each key that it copies.
    MIN_GROUPS = 256,            // The table shrinks if the GPU would otherwise be partly idle.
};

static uint64_t address_of(const gs_array *array) {
    return array->buffer ? array->buffer->address : 0;
}

// Lists the axes that are not searched, as the shader reads them. Returns their number, or 0 if
// nothing is broadcast, so that every array numbers its rows alike.
static uint32_t list_axes(const gs_call *call, uint32_t axes[][GS_BROADCAST_WORDS]) {
    uint32_t count = 0;
    uint32_t rows[] = {1, 1};
    bool broadcasts = false;
    for (int axis = call->outputs->ndim; axis-- > 0;) {
        const ptrdiff_t extent = call->outputs->shape[axis];
        if (axis == call->axis || extent == 1) {
            continue;
        }
        axes[count][0] = (uint32_t)extent;
        for (size_t input = GS_SEARCH_SORTED; input <= GS_SEARCH_QUERIES; input++) {
            const ptrdiff_t own = call->inputs[input].shape[axis];
            axes[count][1 + input] = own == extent ? rows[input] : 0;
            rows[input] *= (uint32_t)own;
            broadcasts |= own != extent;
        }
        count++;
    }
    return broadcasts ? count : 0;
}

static gs_searchsorted_constants constants_for(const gs_call *call) {
    const gs_array *inputs = call->inputs;
    const gs_block sorted = gs_block_along(&inputs[GS_SEARCH_SORTED], call->axis);
    const gs_block queries = gs_block_along(&inputs[GS_SEARCH_QUERIES], call->axis);
    const gs_key_map map = gs_key_map_for(inputs->dtype, false, 8);
    return (gs_searchsorted_constants){
        .target = {map.flip, map.bias, .flags = gs_is_float(inputs->dtype) ? GS_FLOAT_KEYS : 0},
        .sorted = address_of(&inputs[GS_SEARCH_SORTED]),
        .queries = address_of(&inputs[GS_SEARCH_QUERIES]),
        .sorter = address_of(&inputs[GS_SEARCH_SORTER]),
        .limits = address_of(&inputs[GS_SEARCH_LIMITS]),
        .positions = address_of(call->outputs),
        .sorted_length = sorted.length,
        .sorted_inner = sorted.inner,
        .query_length = queries.length,
        .query_inner = queries.inner,
        .inner = gs_block_along(call->outputs, call->axis).inner,
        .count = gs_size_of(call->outputs),
        .sorter_size = inputs[GS_SEARCH_SORTER].dtype.size,
        .is_right = call->parameters[GS_SEARCH_RIGHT].integer != 0,
        .counts_from_end = call->parameters[GS_SEARCH_FROM_END].integer != 0,
    };
}

// Gives each workgroup a table in shared memory, and a share of one row's queries.
static void use_table(const gs_gpu *gpu, gs_dispatch *dispatch, gs_searchsorted_constants *c) {
    const gs_device_info *info = gpu->adapter->info;
    gs_compute_kernel *kernel = &dispatch->kernel;
    kernel->threads = gs_floor_power_of_two(gs_min(info->max_workgroup_size, MAX_TABLE_THREADS));
    kernel->items = TABLE_ITEMS;
    // The table of narrow keys takes one word more than its power of two.
    const size_t bytes = gs_min(info->shared_memory_size - sizeof(uint32_t), MAX_TABLE_BYTES);
    kernel->ways = gs_floor_power_of_two(bytes / gs_max(kernel->element_size, 4));

    const size_t tile = (size_t)kernel->threads * kernel->items;
    const size_t longest_share = gs_max(gs_min(c->query_length, c->count / MIN_GROUPS), tile);
    const size_t most_gaps = gs_min(kernel->ways, longest_share / QUERIES_PER_ENTRY);
    c->table_levels = gs_min(gs_bit_width(c->sorted_length), gs_bit_width(most_gaps) - 1);
    c->share = gs_round_up((size_t)QUERIES_PER_ENTRY << c->table_levels, tile);
    dispatch->groups = c->count / c->query_length * gs_ceil_div(c->query_length, c->share);
}

static gs_status record(gs_runner *runner, const gs_call *call) {
    gs_searchsorted_constants constants = constants_for(call);
    uint32_t axes[GS_MAX_DIMS][GS_BROADCAST_WORDS] = {0};
    constants.axis_count = list_axes(call, axes);
    if (constants.axis_count != 0) {
        gs_buffer *buffer = NULL;
        GS_TRY(gs_runner_upload(runner, axes, constants.axis_count * sizeof *axes, &buffer));
        constants.axes = buffer->address;
    }
    gs_dispatch dispatch =
        gs_elementwise(runner->gpu, &gs_searchsorted_shader, (gs_shape){PLAIN_THREADS, 1},
                       constants.count, call->inputs->dtype.size, &constants, sizeof constants);
    dispatch.kernel.indexed = true; // Gives equal elements equal keys, as for a stable sort.
    dispatch.kernel.ways = 1;
    // Where rows lie side by side, a workgroup that kept to one would not coalesce its accesses.
    if (constants.inner == 1 && constants.query_length >= MIN_TABLE_QUERIES) {
        use_table(runner->gpu, &dispatch, &constants);
    }
    return gs_runner_dispatch(runner, &dispatch);
}

gs_status gs_resident_searchsorted(const gs_job *job) {
    gs_runner runner;
    const gs_status status = gs_runner_open(job->gpu, job->cancel, job->call->profile, &runner);
    return gs_runner_finish(&runner, status == GS_OK ? record(&runner, job->call) : status);
}

// Host arrays

// Makes `array` a resident array of its shape. The caller releases the buffer.
static gs_status allocate_on_device(const gs_gpu *gpu, gs_array *array) {
    array->data = NULL;
    array->dtype.swapped = false;
    return gs_buffer_acquire(gpu->device, gs_size_of(array) * array->dtype.size, &array->buffer);
}

static gs_status search_copies(const gs_job *job, gs_call *copies) {
    const gs_call *call = job->call;
    GS_TRY(allocate_on_device(job->gpu, copies->outputs));
    for (size_t i = 0; i < GS_SEARCH_INPUTS; i++) {
        if (call->inputs[i].data) {
            GS_TRY(allocate_on_device(job->gpu, &copies->inputs[i]));
            GS_TRY(gs_vulkan_copy(job->gpu, &call->inputs[i], &copies->inputs[i], job->cancel));
        }
    }
    gs_job resident = *job;
    resident.call = copies;
    GS_TRY(gs_resident_searchsorted(&resident));
    return gs_vulkan_copy(job->gpu, copies->outputs, call->outputs, job->cancel);
}

// The CPU keeps three kinds of call: those with a sorter, since only it reports a bad index; those
// with fewer queries than keys, which should not cost a copy of all the keys; and those that do not
// fit the device.
gs_status gs_streamed_searchsorted(const gs_job *job) {
    const gs_call *call = job->call;
    const size_t keys = gs_size_of(&call->inputs[GS_SEARCH_SORTED]);
    if (call->inputs[GS_SEARCH_SORTER].data || keys == 0 || keys > gs_size_of(call->outputs)) {
        return job->operation->host(job);
    }
    gs_call copies = *call;
    const gs_status status = search_copies(job, &copies);
    for (size_t i = 0; i < GS_SEARCH_INPUTS; i++) {
        gs_buffer_release(copies.inputs[i].buffer);
    }
    gs_buffer_release(copies.outputs->buffer);
    return status == GS_OUT_OF_MEMORY ? job->operation->host(job) : status;
}
