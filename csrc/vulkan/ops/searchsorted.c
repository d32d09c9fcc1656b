// searchsorted on a GPU. shaders/ops/searchsorted.comp describes the method.
#include "ops/searchsorted.h"

#include "common/region.h"
#include "vulkan/backend.h"
#include "vulkan/ops/resident.h"
#include "vulkan/ops/searchsorted_constants.h"

extern const gs_shader gs_searchsorted_shader, gs_search_tree_shader;

enum {
    PLAIN_THREADS = 128,
    MAX_TABLE_THREADS = 512,
    TABLE_ITEMS = 4,
    MAX_TABLE_BYTES = 32 << 10,
    MIN_TABLE_QUERIES = 1 << 12, // In a row. Fewer do not repay a table.
    MIN_TREE_QUERIES = 1 << 16,  // In all. Fewer do not repay another dispatch.
    MAX_KEYS_PER_QUERY = 2,      // A longer row does not repay a tree.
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
    uint64_t last_present = 0;
    return (gs_searchsorted_constants){
        .target = gs_ascending_keys(inputs->dtype, &last_present),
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
        .tree_gap = 1,
        .options = (call->parameters[GS_SEARCH_RIGHT].integer ? GS_RIGHT_SIDE : 0) |
                   (call->parameters[GS_SEARCH_FROM_END].integer ? GS_FROM_END : 0),
    };
}

static gs_dispatch dispatch_of(const gs_runner *runner, const gs_shader *shader, size_t count,
                               size_t element_size, const gs_searchsorted_constants *c) {
    gs_dispatch dispatch = gs_elementwise(runner->gpu, shader, (gs_shape){PLAIN_THREADS, 1}, count,
                                          element_size, c, sizeof *c);
    dispatch.kernel.indexed = true; // Gives equal elements equal keys, as for a stable sort.
    dispatch.kernel.ways = 1;
    return dispatch;
}

// Gives each workgroup a table in shared memory. Returns the most gaps that it is worth having.
static size_t add_table(const gs_gpu *gpu, gs_compute_kernel *kernel,
                        const gs_searchsorted_constants *c) {
    const gs_device_info *info = gpu->adapter->info;
    kernel->threads = gs_floor_power_of_two(gs_min(info->max_workgroup_size, MAX_TABLE_THREADS));
    kernel->items = TABLE_ITEMS;
    // The table of narrow keys takes one word more than its power of two.
    const size_t bytes = gs_min(info->shared_memory_size - sizeof(uint32_t), MAX_TABLE_BYTES);
    kernel->ways = gs_floor_power_of_two(bytes / gs_max(kernel->element_size, 4));
    const size_t share = gs_max(gs_min(c->query_length, c->count / MIN_GROUPS), MIN_TABLE_QUERIES);
    return gs_floor_power_of_two(gs_min(kernel->ways, share / GS_QUERIES_PER_ENTRY));
}

// Records the building of trees that leave at most `most_gaps` to the table. They only save time,
// so if there is no memory for them, the search does without.
static gs_status record_trees(gs_runner *runner, size_t element_size, size_t most_gaps,
                              gs_searchsorted_constants *c) {
    const size_t node_keys = GS_NODE_SIZE / gs_max(element_size, 4);
    size_t gap = 1;
    while (c->sorted_length / gap >= most_gaps) {
        gap *= node_keys + 1;
    }
    const size_t rows = c->count / c->query_length;
    const size_t nodes = rows * ((c->sorted_length / gap) + 1) * ((gap - 1) / node_keys);
    gs_buffer *trees = NULL;
    const gs_status status = gs_runner_scratch(runner, nodes * GS_NODE_SIZE, &trees);
    if (status != GS_OK) {
        return status == GS_OUT_OF_MEMORY ? GS_OK : status;
    }
    c->tree = trees->address;
    c->tree_gap = gap;
    const gs_dispatch build = dispatch_of(runner, &gs_search_tree_shader, nodes, element_size, c);
    return gs_runner_dispatch(runner, &build);
}

static gs_status record(const gs_job *job, gs_runner *runner) {
    const gs_call *call = job->call;
    gs_searchsorted_constants c = constants_for(call);
    uint32_t axes[GS_MAX_DIMS][GS_BROADCAST_WORDS] = {0};
    const size_t axis_count = list_axes(call, axes);
    if (axis_count != 0) {
        gs_buffer *buffer = NULL;
        GS_TRY(gs_runner_upload(runner, axes, axis_count * sizeof *axes, &buffer));
        c.axes = buffer->address;
    }
    const size_t size = call->inputs->dtype.size;
    gs_dispatch search = dispatch_of(runner, &gs_searchsorted_shader, c.count, size, &c);
    // Where rows lie side by side, a workgroup that kept to one would not coalesce its accesses.
    if (c.inner == 1 && c.query_length >= MIN_TABLE_QUERIES) {
        const size_t most_gaps = add_table(runner->gpu, &search.kernel, &c);
        if (c.sorted_length >= 2 * most_gaps && c.count >= MIN_TREE_QUERIES &&
            c.sorted_length / MAX_KEYS_PER_QUERY <= c.query_length) {
            GS_TRY(record_trees(runner, size, most_gaps, &c));
        }
        c.table_levels = gs_bit_width(gs_min(c.sorted_length / c.tree_gap, most_gaps - 1));
        const size_t tile = (size_t)search.kernel.threads * search.kernel.items;
        const size_t share = gs_max((size_t)GS_QUERIES_PER_ENTRY << c.table_levels, tile);
        search.groups = c.count / c.query_length * gs_ceil_div(c.query_length, share);
    }
    return gs_runner_dispatch(runner, &search);
}

gs_status gs_resident_searchsorted(const gs_job *job) {
    return gs_run_resident(job, record);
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
