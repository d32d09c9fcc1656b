// Sorts rows that fit the cache. A block of neighbouring rows is read, sorted and written as one,
// so that short rows fill the vectors and rows along another axis use whole cache lines.
#include "common/arithmetic.h"
#include "cpu/methods.h"
#include "cpu/ties.h"

enum {
    BLOCK_LENGTH = 1 << 12,      // Elements, when nothing asks for more.
    MAX_BLOCK_LENGTH = 1 << 20,  // Elements: a few of the longest rows.
    CROSSING_LINE_SIZE = 1 << 7, // Bytes to read at each position of rows that lie side by side.
};

typedef struct block_job {
    const gs_plan *plan;
    size_t block_rows;
    size_t neighbours; // Rows along the last of the other axes, which no block goes beyond.
    size_t blocks_per_line;
} block_job;

static bool lies_across(const gs_matrix *matrix) {
    return matrix->rows > 1 && labs(matrix->stride) < labs(matrix->step);
}

// Moves the first `keep` of each row together.
static void drop_tails(const gs_plan *plan, char *sorted, size_t rows) {
    const size_t kept_size = plan->rows->keep * plan->sorter->key_size;
    const size_t row_size = plan->rows->length * plan->sorter->key_size;
    for (size_t row = 1; row < rows && kept_size < row_size; row++) {
        memmove(sorted + (row * kept_size), sorted + (row * row_size), kept_size);
    }
}

static void sort_keys(const gs_plan *plan, const gs_operands *block, const gs_team *self) {
    const gs_kernels *sorter = plan->sorter;
    const size_t rows = block->input.rows;
    const size_t length = block->input.length;
    if (lies_across(&block->input) && length <= sorter->tile_height && rows >= sorter->lanes) {
        // Memory already has these rows one to a lane.
        gs_read_keys(plan, self->keys, gs_transposed(block->input), self->spare);
        sorter->sort_columns(self->keys, length, rows);
        gs_write_keys(plan, gs_transposed(block->values), self->keys, self->spare);
        return;
    }
    gs_read_keys(plan, self->spare, block->input, self->keys);
    sorter->sort_rows(self->keys, self->spare, rows, length);
    drop_tails(plan, self->keys, rows);
    gs_write_keys(plan, block->values, self->keys, self->spare);
}

static void sort_words(const gs_plan *plan, const gs_operands *block, const gs_team *self) {
    const size_t rows = block->input.rows;
    const size_t length = block->input.length;
    gs_read_keys(plan, self->keys, block->input, self->spare);
    gs_range range = gs_full_range(plan->encoder->key_size);
    if (plan->form == GS_PREFIX_WORDS) {
        range = gs_empty_range();
        plan->encoder->widen_range(&range, self->keys, rows * length);
    }
    const gs_packing packing = gs_packing_for(plan, range);
    plan->encoder->pack(self->spare, self->keys, rows, length, 0, &packing);
    plan->sorter->sort_rows(self->keys, self->spare, rows, length);
    gs_break_ties(plan, &block->input, self->keys, length, &packing, self->spare);
    drop_tails(plan, self->keys, rows);
    gs_write_words(plan, block, 0, plan->rows->keep, self->keys, self->spare);
}

static void sort_block_range(void *context, size_t begin, size_t end, const gs_team *self) {
    const block_job *job = context;
    for (size_t number = begin; number < end; number++) {
        const size_t line = number / job->blocks_per_line;
        const size_t first = (number % job->blocks_per_line) * job->block_rows;
        const gs_operands block = gs_operands_at(job->plan->rows, (line * job->neighbours) + first,
                                                 gs_min(job->block_rows, job->neighbours - first));
        if (job->plan->form == GS_KEYS) {
            sort_keys(job->plan, &block, self);
        } else {
            sort_words(job->plan, &block, self);
        }
    }
}

static size_t rows_per_block(const gs_plan *plan, size_t neighbours, unsigned workers) {
    const gs_rows *rows = plan->rows;
    const gs_operands all = gs_operands_at(rows, 0, neighbours);
    size_t count = gs_ceil_div(BLOCK_LENGTH, rows->length);
    if (lies_across(&all.input) || lies_across(&all.values) || lies_across(&all.indices)) {
        count = gs_max(count, CROSSING_LINE_SIZE / plan->encoder->key_size);
        count = gs_min(count,
                       gs_min(MAX_BLOCK_LENGTH / rows->length, gs_ceil_div(rows->count, workers)));
    }
    if (rows->length <= plan->sorter->tile_height) {
        count = gs_round_up(count, plan->sorter->lanes);
    }
    return gs_min(count, neighbours);
}

gs_status gs_sort_blocks(const gs_plan *plan, unsigned workers) {
    const gs_rows *rows = plan->rows;
    block_job job = {.plan = plan, .neighbours = rows->shape[rows->ndim - 1]};
    job.block_rows = rows_per_block(plan, job.neighbours, workers);
    job.blocks_per_line = gs_ceil_div(job.neighbours, job.block_rows);
    const size_t blocks = rows->count / job.neighbours * job.blocks_per_line;
    const size_t block_length = job.block_rows * rows->length;

    gs_team team;
    GS_TRY(gs_team_open(&team, (unsigned)gs_min(workers, blocks),
                        (gs_needs){.buffer_size = block_length * plan->item_size}, true,
                        rows->cancel));
    gs_team_run(&team, blocks, gs_team_share(&team, blocks, block_length), sort_block_range, &job);
    return gs_team_close(&team);
}
