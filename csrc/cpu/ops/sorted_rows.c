// Sorts rows into scratch memory a block at a time, and has the operation read each block.
//
// On the CPU a block fits the cache, and each thread takes blocks of its own. Longer rows, and the
// much larger blocks that a GPU sorts, come one after another, and all threads share each.
#include "cpu/ops/row_operation.h"

#include "common/ragged.h"
#include "cpu/cpu.h"
#include "cpu/sort/ragged.h"
#include "system/pool.h"

// One pass over a set of rows.
typedef struct block_pass {
    gs_row_operation *operation;
    size_t most_keys; // In one block.
    size_t most_rows;
    unsigned threads; // How many threads take blocks of their own.
    // The first output is scattered into scratch memory, and then transposed into place. Scattering
    // straight into rows that lie across would touch a cache line for each element.
    bool buffers_output;
} block_pass;

// The parts of a thread's workspace, each large enough for any block.
typedef enum workspace_part {
    OFFSETS,
    MASKED_COUNTS,
    PLAIN_VALUES, // The input with its mask applied, and in the host's byte order.
    SORTED_VALUES,
    INDICES,
    BUFFERED_OUTPUT,
    OPERATION_SCRATCH,
    WORKSPACE_END,
} workspace_part;

static bool needs_indices(const gs_row_operation *operation) {
    return operation->job->operation->need == GS_NEEDS_SORTED_INDICES && !operation->skips_indices;
}

static gs_dtype index_dtype(const block_pass *pass) {
    return (gs_dtype){GS_SIGNED, pass->most_keys > INT32_MAX ? 8 : 4, false};
}

static size_t buffered_output_size(const block_pass *pass) {
    const size_t size = pass->operation->job->call->outputs->dtype.size;
    return pass->buffers_output ? pass->most_keys * size : 0;
}

static size_t start_of(const block_pass *pass, workspace_part wanted) {
    const gs_call *call = pass->operation->job->call;
    const gs_dtype dtype = call->inputs[GS_ROW_VALUES].dtype;
    const bool has_mask = call->inputs[GS_ROW_MASK].data;
    const size_t sizes[WORKSPACE_END] = {
        [OFFSETS] = call->offsets.data ? (pass->most_rows + 1) * sizeof(ptrdiff_t) : 0,
        [MASKED_COUNTS] = has_mask ? pass->most_rows * sizeof(size_t) : 0,
        [PLAIN_VALUES] = has_mask || dtype.swapped ? pass->most_keys * dtype.size : 0,
        [SORTED_VALUES] = pass->most_keys * dtype.size,
        [INDICES] = needs_indices(pass->operation) ? pass->most_keys * index_dtype(pass).size : 0,
        [BUFFERED_OUTPUT] = buffered_output_size(pass),
        [OPERATION_SCRATCH] = pass->most_keys * pass->operation->scratch_per_element,
    };
    size_t start = 0;
    for (workspace_part earlier = 0; earlier < wanted; earlier++) {
        start += gs_round_up(sizes[earlier], GS_CACHE_LINE);
    }
    return start;
}

// One block ---------------------------------------------------------------------------------------

// Describes a matrix as an array of two axes, or its first row as an array of one. `layout` holds
// the array's shape and strides.
static gs_array array_of(gs_matrix matrix, int ndim, ptrdiff_t layout[4]) {
    const ptrdiff_t own[] = {(ptrdiff_t)matrix.rows, (ptrdiff_t)matrix.length, matrix.row_stride,
                             matrix.element_stride};
    memcpy(layout, own, sizeof own);
    return (gs_array){matrix.data, NULL, matrix.dtype, ndim, layout + 2 - ndim, layout + 4 - ndim};
}

static gs_status sort_block(const block_pass *pass, gs_matrix plain, const gs_sorted_block *block,
                            const gs_team *self) {
    const int ndim = block->offsets ? 1 : 2;
    const gs_matrix offsets = {
        (char *)block->offsets, {GS_SIGNED, 8, false}, 1, block->rows + 1, 0, 8};
    ptrdiff_t layouts[4][4];
    const gs_request sort = {
        .input = array_of(plain, ndim, layouts[0]),
        .axis = ndim - 1,
        .order.descending = pass->operation->descending,
        .offsets = array_of(offsets, 1, layouts[1]),
        .values = array_of(block->values, ndim, layouts[2]),
        .indices = array_of(block->indices, ndim, layouts[3]),
    };
    const gs_job *job = pass->operation->job;
    if (job->gpu) {
        return job->sort_on_gpu(job->gpu, &sort, self->cancel);
    }
    if (block->offsets) {
        return gs_cpu_sort_ragged(&sort, gs_cancel_within(self));
    }
    gs_rows rows;
    gs_rows_from_request(&rows, &sort, self->cancel);
    return pass->threads > 1 ? gs_cpu_sort_alone(&rows, self->worker) : gs_cpu_sort(&rows);
}

static const size_t *count_masked(const gs_sorted_block *block, size_t *counts) {
    memset(counts, 0, block->rows * sizeof *counts);
    if (!block->offsets) {
        gs_count_masked(block->given.mask, counts);
    }
    for (size_t row = 0; block->offsets && row < block->rows; row++) {
        gs_count_masked(gs_row_in_block(block, block->given.mask, row), &counts[row]);
    }
    return counts;
}

static void read_block(const block_pass *pass, gs_sorted_block *block, const gs_team *self) {
    const gs_matrix output = block->given.outputs[0];
    if (pass->buffers_output) {
        block->given.outputs[0] =
            gs_dense_like(output, self->workspace + start_of(pass, BUFFERED_OUTPUT));
    }
    block->scratch = self->workspace + start_of(pass, OPERATION_SCRATCH);
    const size_t work = (block->values.rows * block->values.length) + block->rows;
    gs_team team = gs_team_without_scratch(
        pass->threads > 1 ? 1 : gs_workers_for(work, GS_MIN_SHARE), self->cancel);
    team.worker = self->worker;
    pass->operation->read_block(pass->operation, block, &team);
    if (pass->buffers_output) {
        // With an empty key map, writing keys is a plain transposing copy.
        const gs_cpu_kernels *kernels = gs_cpu_kernels_for(output.dtype.size);
        gs_write_keys(&(gs_codec){.encoder = kernels, .sorter = kernels}, output,
                      block->given.outputs[0].data, self->spare);
    }
}

// The caller has set the block's `rows`, `offsets` and `given`.
static void serve_block(const block_pass *pass, gs_sorted_block *block, const gs_team *self) {
    gs_row_operation *operation = pass->operation;
    gs_note_route(GS_ROUTE_SORTED_BLOCKS);
    char *workspace = self->workspace;
    const gs_matrix mask = block->given.mask;
    block->masked = mask.data
                        ? count_masked(block, (size_t *)(workspace + start_of(pass, MASKED_COUNTS)))
                        : NULL;
    const gs_matrix plain =
        gs_apply_mask(block->given.values, mask, workspace + start_of(pass, PLAIN_VALUES));

    // A GPU sorts rows that lie across as they are, and so does the CPU's network for short rows.
    const bool keeps_layout =
        operation->job->gpu || (plain.length <= GS_MAX_SHORT_ROW && !needs_indices(operation));
    char *values = workspace + start_of(pass, SORTED_VALUES);
    block->values = keeps_layout ? gs_packed_like(plain, values) : gs_dense_like(plain, values);
    block->indices = block->values;
    block->indices.dtype = index_dtype(pass);
    block->indices = gs_packed_like(
        block->indices, needs_indices(operation) ? workspace + start_of(pass, INDICES) : NULL);

    if (plain.length == 0 || gs_note_status(operation, sort_block(pass, plain, block, self))) {
        read_block(pass, block, self);
    }
}

// Runs `task` on every block. `pass` is the first field of an equal_pass or a ragged_pass, which is
// what the task receives.
static void run_pass(block_pass *pass, size_t blocks, bool shares_blocks, gs_team_task *task,
                     gs_cancel *cancel) {
    pass->threads = shares_blocks ? 1 : gs_workers_for(blocks, 1);
    const gs_scratch_sizes sizes = {buffered_output_size(pass), start_of(pass, WORKSPACE_END), 0};
    gs_team team;
    if (gs_note_status(pass->operation,
                       gs_team_open(&team, pass->threads, sizes, GS_SHARE_NOTHING, cancel))) {
        gs_team_run(&team, blocks, gs_team_share(&team, blocks, pass->most_keys + 1), task, pass);
        gs_note_status(pass->operation, gs_team_close(&team));
    }
}

static size_t keys_per_block(const gs_job *job) {
    return job->gpu ? GS_GPU_SORTED_BLOCK : GS_SORTED_BLOCK;
}

// Equal rows --------------------------------------------------------------------------------------

typedef struct equal_pass {
    block_pass pass;
    const gs_call_rows *rows;
    gs_blocks blocks;
} equal_pass;

static void serve_equal_blocks(void *context, size_t begin, size_t end, const gs_team *self) {
    const equal_pass *equal = context;
    for (size_t number = begin;
         number < end && equal->pass.operation->status == GS_OK && !gs_team_was_cancelled(self);
         number++) {
        gs_sorted_block block;
        gs_take_block(&block.given, equal->rows, equal->blocks, number);
        block.rows = block.given.values.rows;
        block.offsets = NULL;
        serve_block(&equal->pass, &block, self);
    }
}

void gs_sort_and_read(gs_row_operation *operation, const gs_call_rows *rows) {
    const gs_blocks blocks =
        gs_choose_blocks(&rows->input, keys_per_block(operation->job), GS_GPU_SORTED_BLOCK);
    const size_t most_keys = blocks.rows * rows->input.length;
    const bool shares_blocks = operation->job->gpu || most_keys > GS_MAX_OWN_SORTED_BLOCK ||
                               gs_workers_for(most_keys, GS_MIN_SHARE) > 2 * blocks.count;
    const bool buffers_output = operation->scatters_output && !shares_blocks &&
                                rows->outputs->element_stride != rows->outputs->dtype.size;
    equal_pass equal = {
        {operation, most_keys, blocks.rows, .buffers_output = buffers_output}, rows, blocks};
    run_pass(&equal.pass, blocks.count, shares_blocks, serve_equal_blocks, rows->input.cancel);
}

// Ragged rows -------------------------------------------------------------------------------------

// Rows are dealt to blocks by weight. A row weighs its length plus ROW_WEIGHT, so that a block
// cannot hold any number of empty ones. Block i has the rows that end within the i-th stretch of
// `block_weight`. Only its first row can be longer than that.
enum {
    ROW_WEIGHT = 1
};

typedef struct ragged_pass {
    block_pass pass;
    const gs_row_block *slice;
    gs_ragged ragged;
    size_t block_weight;
    ptrdiff_t longest_short_row; // A longer row is served on its own.
    ptrdiff_t longest_own_row;   // A longer row waits for a second pass, on all threads.
    bool serves_longest;         // This is that second pass.
} ragged_pass;

static gs_matrix stretch_if_present(gs_matrix matrix, size_t start, size_t length) {
    return matrix.data ? gs_stretch(matrix, start, length) : matrix;
}

static void take_ragged_rows(gs_row_block *block, const ragged_pass *p, size_t first, size_t end) {
    const size_t start = (size_t)p->ragged.offsets[first];
    const size_t length = (size_t)p->ragged.offsets[end] - start;
    block->values = gs_stretch(p->slice->values, start, length);
    block->mask = stretch_if_present(p->slice->mask, start, length);
    block->weights = stretch_if_present(p->slice->weights, start, length);
    for (size_t i = 0; i < GS_MAX_OUTPUTS; i++) {
        const gs_matrix output = p->slice->outputs[i];
        if (p->pass.operation->reduces && output.data) {
            block->outputs[i] = gs_one_row(output, first);
            block->outputs[i].rows = end - first;
        } else {
            block->outputs[i] = stretch_if_present(output, start, length);
        }
    }
}

static void serve_long_row(const ragged_pass *p, size_t row, const gs_team *self) {
    gs_row_block block;
    take_ragged_rows(&block, p, row, row + 1);
    gs_call_rows rows;
    gs_rows_of_one(&rows, &block, 0, self);
    gs_serve_equal_rows(p->pass.operation, &rows);
}

static void serve_short_rows(const ragged_pass *p, size_t first, size_t end, const gs_team *self) {
    if (first == end) {
        return;
    }
    const ptrdiff_t *offsets = p->ragged.offsets;
    ptrdiff_t *own_offsets = (ptrdiff_t *)(self->workspace + start_of(&p->pass, OFFSETS));
    for (size_t row = first; row <= end; row++) {
        own_offsets[row - first] = offsets[row] - offsets[first];
    }
    gs_sorted_block block = {.rows = end - first, .offsets = own_offsets};
    take_ragged_rows(&block.given, p, first, end);
    serve_block(&p->pass, &block, self);
}

// Long rows are served one by one, and the short rows between them together.
static void serve_ragged_block(const ragged_pass *p, size_t number, const gs_team *self) {
    const ptrdiff_t *offsets = p->ragged.offsets;
    size_t first = gs_rows_within(&p->ragged, 0, ROW_WEIGHT, number * p->block_weight);
    const size_t end = gs_rows_within(&p->ragged, 0, ROW_WEIGHT, (number + 1) * p->block_weight);
    if (p->serves_longest) {
        if (first < end && offsets[first + 1] - offsets[first] > p->longest_own_row) {
            serve_long_row(p, first, self);
        }
        return;
    }
    for (size_t row = first; row < end; row++) {
        const ptrdiff_t length = offsets[row + 1] - offsets[row];
        if (length > p->longest_short_row) {
            serve_short_rows(p, first, row, self);
            first = row + 1;
            if (length <= p->longest_own_row) {
                serve_long_row(p, row, self);
            }
        }
    }
    serve_short_rows(p, first, end, self);
}

static void serve_ragged_blocks(void *context, size_t begin, size_t end, const gs_team *self) {
    const ragged_pass *p = context;
    for (size_t number = begin;
         number < end && p->pass.operation->status == GS_OK && !gs_team_was_cancelled(self);
         number++) {
        serve_ragged_block(p, number, self);
    }
}

void gs_serve_ragged_rows(gs_row_operation *operation, const gs_row_block *slice,
                          gs_cancel *cancel) {
    const gs_job *job = operation->job;
    const gs_ragged ragged = {.rows = (size_t)job->call->offsets.shape[0] - 1,
                              .offsets = (const ptrdiff_t *)job->call->offsets.data};
    const size_t keys = slice->values.length;
    const size_t total_weight = keys + (ragged.rows * ROW_WEIGHT);
    const size_t block_weight = gs_min(keys_per_block(job), total_weight);
    const size_t blocks = gs_ceil_div(total_weight, block_weight);
    const bool takes_shortcuts = operation->shortcut_length != 0 && !job->gpu;
    ragged_pass p = {
        .pass = {operation, gs_min(2 * block_weight, keys),
                 .most_rows = gs_min(block_weight, ragged.rows)},
        .slice = slice,
        .ragged = ragged,
        .block_weight = block_weight,
        .longest_short_row =
            (ptrdiff_t)(takes_shortcuts ? gs_min(operation->shortcut_length - 1, block_weight)
                                        : block_weight),
        .longest_own_row = (ptrdiff_t)gs_max(block_weight, GS_MAX_OWN_SORTED_BLOCK),
    };
    run_pass(&p.pass, blocks, job->gpu, serve_ragged_blocks, cancel);
    if ((ptrdiff_t)keys > p.longest_own_row) {
        p.serves_longest = true;
        const gs_team alone = gs_team_without_scratch(1, cancel);
        serve_ragged_blocks(&p, 0, blocks, &alone);
    }
}
