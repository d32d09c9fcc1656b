// Sorts rows into scratch memory a slab at a time, and has the step finish each slab. On the CPU a
// slab fits a cache, and each thread takes its own. Longer rows, and a device's larger slabs, come
// one after another, and the threads share each.
#include "cpu/ops/row_operation.h"

#include "cpu/cpu.h"
#include "cpu/sort/ragged.h"
#include "system/pool.h"

enum {
    // In keys.
    SLAB = GS_MIN_SHARE,
    MAX_OWN_SLAB = (1 << 20) / GS_SHRINK,
    DEVICE_SLAB = (1 << 25) / GS_SHRINK,
    ROW_WEIGHT = 1, // What an empty row costs.
};

typedef struct slabs {
    gs_job *job;
    size_t most_keys;
    size_t most_rows;
    unsigned threads; // That take slabs of their own.
    // Equal rows.
    const gs_rows *rows;
    gs_blocks blocks;
    bool stages_ranks;
    // Ragged rows. Slab i has those that end within the i-th `weight`.
    gs_ragged ragged;
    size_t weight;
    bool takes_longest; // Whether this is the turn of the rows that threads share.
} slabs;

// A thread's store holds these, each for the largest slab.
typedef enum part {
    ROW_NOTES, // The offsets of ragged rows, or the counts of masked elements.
    STAGED,
    VALUES,
    INDICES,
    RANKS, // Those of rows that lie across are scattered here, and then transposed.
    PARTS,
} part;

static gs_dtype index_dtype(const slabs *s) {
    return (gs_dtype){GS_SIGNED, s->most_keys > INT32_MAX ? 8 : 4, false};
}

static size_t start_of(const slabs *s, part wanted) {
    const gs_request *request = s->job->request;
    const size_t bytes = s->most_keys * request->input.dtype.size;
    const bool stages = request->input.dtype.swapped || request->step.quantiles.mask.data;
    const size_t sizes[] = {(s->most_rows + 1) * sizeof(size_t), stages ? bytes : 0, bytes,
                            s->job->needs_indices ? s->most_keys * index_dtype(s).size : 0,
                            s->stages_ranks ? s->most_keys * sizeof(double) : 0};
    size_t start = 0;
    for (part earlier = 0; earlier < wanted; earlier++) {
        start += gs_round_up(sizes[earlier], GS_CACHE_LINE);
    }
    return start;
}

// A ragged slab's arrays have one axis.
static gs_array array_of(gs_matrix matrix, int ndim, ptrdiff_t layout[4]) {
    const ptrdiff_t own[] = {(ptrdiff_t)matrix.rows, (ptrdiff_t)matrix.length, matrix.row_stride,
                             matrix.element_stride};
    memcpy(layout, own, sizeof own);
    return (gs_array){matrix.data, NULL, matrix.dtype, ndim, layout + 2 - ndim, layout + 4 - ndim};
}

static gs_status sort_slab(const slabs *s, const gs_request *sort, const gs_team *self) {
    const gs_sorter *sorter = s->job->sorter;
    if (sorter) {
        return sorter->sort(sorter->device, sort, self->cancel);
    }
    if (sort->offsets.data) {
        return gs_cpu_sort_ragged(sort, gs_cancel_within(self));
    }
    gs_rows rows;
    gs_rows_from_request(&rows, sort, self->cancel);
    return s->threads > 1 ? gs_cpu_sort_alone(&rows, self->worker) : gs_cpu_sort(&rows);
}

// The caller sets the slab's `rows` and `offsets`.
static void sort_and_finish(const slabs *s, const gs_step_rows *block, gs_slab slab,
                            const gs_team *self) {
    gs_job *job = s->job;
    size_t *hidden = (size_t *)(self->workspace + start_of(s, ROW_NOTES));
    if (block->mask.data) {
        slab.hidden = memset(hidden, 0, slab.rows * sizeof *hidden);
    }
    const gs_matrix input =
        gs_stage(block->input, block->mask, self->workspace + start_of(s, STAGED), hidden);
    // Rows that lie across stay so for a device, and for the CPU's network of columns.
    const bool keeps_layout =
        job->sorter || (input.length <= GS_MAX_SHORT_ROW && !job->needs_indices);
    char *values = self->workspace + start_of(s, VALUES);
    slab.values = keeps_layout ? gs_packed_like(input, values) : gs_dense_like(input, values);
    slab.indices = slab.values;
    slab.indices.dtype = index_dtype(s);
    slab.indices = gs_packed_like(
        slab.indices, job->needs_indices ? self->workspace + start_of(s, INDICES) : NULL);
    slab.result = s->stages_ranks
                      ? gs_dense_like(block->result, self->workspace + start_of(s, RANKS))
                      : block->result;

    const int ndim = slab.offsets ? 1 : 2;
    ptrdiff_t layouts[4][4];
    const gs_matrix offsets = {(char *)slab.offsets, {GS_SIGNED, 8, false}, 1, slab.rows + 1, 0, 8};
    const gs_request sort = {
        .input = array_of(input, ndim, layouts[0]),
        .axis = ndim - 1,
        .order.descending = job->request->order.descending,
        .offsets = array_of(offsets, 1, layouts[1]),
        .values = array_of(slab.values, ndim, layouts[2]),
        .indices = array_of(slab.indices, ndim, layouts[3]),
    };
    if (input.length == 0 || gs_job_check(job, sort_slab(s, &sort, self))) {
        const size_t work = (input.rows * input.length) + slab.rows;
        const gs_team team = gs_team_without_scratch(
            s->threads > 1 ? 1 : gs_workers_for(work, SLAB), gs_cancel_within(self));
        job->finish(job, &slab, &team);
        if (s->stages_ranks) {
            const gs_cpu_kernels *kernels = gs_cpu_kernels_for(sizeof(double));
            gs_write_keys(&(gs_codec){.encoder = kernels, .sorter = kernels}, block->result,
                          slab.result.data, self->spare);
        }
    }
}

static void run(slabs *s, size_t count, bool takes_turns, gs_team_task *task, gs_cancel *cancel) {
    s->threads = takes_turns ? 1 : gs_workers_for(count, 1);
    gs_team team;
    if (gs_job_check(s->job, gs_team_open(&team, s->threads,
                                          (gs_scratch_sizes){
                                              s->stages_ranks ? s->most_keys * sizeof(double) : 0,
                                              start_of(s, PARTS), 0},
                                          GS_SHARE_NOTHING, cancel))) {
        gs_team_run(&team, count, gs_team_share(&team, count, s->most_keys), task, s);
        gs_job_check(s->job, gs_team_close(&team));
    }
}

// Equal rows

static void serve_blocks(void *context, size_t begin, size_t end, const gs_team *self) {
    const slabs *s = context;
    for (size_t number = begin; number < end && s->job->status == GS_OK; number++) {
        gs_step_rows block;
        gs_take_block(&block, s->rows, s->blocks, number);
        sort_and_finish(s, &block, (gs_slab){.rows = block.input.rows}, self);
    }
}

void gs_sort_slabs(gs_job *job, const gs_rows *rows) {
    const bool on_device = job->sorter;
    slabs s = {job, .rows = rows,
               .blocks = gs_neighbours(rows, on_device ? DEVICE_SLAB : SLAB, DEVICE_SLAB)};
    s.most_rows = s.blocks.rows;
    s.most_keys = s.most_rows * rows->length;
    const bool takes_turns = on_device || s.most_keys > MAX_OWN_SLAB ||
                             gs_workers_for(s.most_keys, GS_MIN_SHARE) > 2 * s.blocks.count;
    s.stages_ranks = job->request->step.kind == GS_RANKS && !takes_turns &&
                     rows->values.element_stride != sizeof(double);
    run(&s, s.blocks.count, takes_turns, serve_blocks, rows->cancel);
}

// Ragged rows

static gs_step_rows take_ragged_rows(const slabs *s, size_t first, size_t end) {
    const gs_array *input = &s->job->request->input;
    const gs_array *result = &s->job->request->step.result;
    const size_t start = (size_t)s->ragged.offsets[first];
    const size_t length = (size_t)s->ragged.offsets[end] - start;
    const gs_matrix keys = {input->data, input->dtype, 1, 0, 0, input->strides[0]};
    const gs_matrix all = {result->data,
                           result->dtype,
                           1,
                           (size_t)result->shape[0],
                           result->strides[result->ndim - 1],
                           result->strides[0]};
    const bool reduces = s->job->request->step.kind == GS_QUANTILES;
    gs_step_rows rows = {.input = gs_stretch(keys, start, length),
                         .result =
                             reduces ? gs_one_row(all, first) : gs_stretch(all, start, length)};
    rows.result.rows = reduces ? end - first : 1;
    return rows;
}

static void serve_ragged_slab(const slabs *s, size_t number, const gs_team *self) {
    const ptrdiff_t *offsets = s->ragged.offsets;
    size_t first = gs_rows_within(&s->ragged, 0, ROW_WEIGHT, number * s->weight);
    const size_t end = gs_rows_within(&s->ragged, 0, ROW_WEIGHT, (number + 1) * s->weight);
    // Only the first row can be too long for the slab.
    const size_t length = first < end ? (size_t)(offsets[first + 1] - offsets[first]) : 0;
    if (length > s->weight) {
        if ((length > MAX_OWN_SLAB) == s->takes_longest) {
            const gs_step_rows block = take_ragged_rows(s, first, first + 1);
            gs_rows row;
            gs_rows_of_one(&row, &block, 0, self);
            gs_serve_rows(s->job, &row);
        }
        first++;
    }
    if (first < end && !s->takes_longest) {
        ptrdiff_t *own = (ptrdiff_t *)(self->workspace + start_of(s, ROW_NOTES));
        for (size_t row = first; row <= end; row++) {
            own[row - first] = offsets[row] - offsets[first];
        }
        const gs_step_rows block = take_ragged_rows(s, first, end);
        sort_and_finish(s, &block, (gs_slab){.rows = end - first, .offsets = own}, self);
    }
}

static void serve_ragged_slabs(void *context, size_t begin, size_t end, const gs_team *self) {
    const slabs *s = context;
    for (size_t number = begin; number < end && s->job->status == GS_OK; number++) {
        serve_ragged_slab(s, number, self);
    }
}

void gs_sort_ragged_slabs(gs_job *job, gs_cancel *cancel) {
    const bool on_device = job->sorter;
    slabs s = {job, .ragged = gs_ragged_of(job->request)};
    const size_t keys = (size_t)job->request->input.shape[0];
    const size_t total = keys + (s.ragged.rows * ROW_WEIGHT);
    s.weight = gs_min(on_device ? DEVICE_SLAB : SLAB, total);
    s.most_keys = gs_min(2 * s.weight, keys);
    s.most_rows = gs_min(s.weight, s.ragged.rows);
    const size_t count = gs_ceil_div(total, s.weight);
    run(&s, count, on_device, serve_ragged_slabs, cancel);
    s.takes_longest = true;
    const gs_team alone = gs_team_without_scratch(1, cancel);
    serve_ragged_slabs(&s, 0, keys > MAX_OWN_SLAB ? count : 0, &alone);
}
