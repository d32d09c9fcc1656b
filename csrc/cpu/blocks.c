// Sorts rows that fit the cache. A block of neighbouring rows is read, sorted and written as one,
// so that short rows fill the vectors and rows along another axis use whole cache lines.
#include "cpu/methods.h"
#include "cpu/placement.h"
#include "cpu/ties.h"
#include "system/arithmetic.h"

enum {
    BLOCK_LENGTH = 1 << 12, // Elements, when nothing asks for more.
    // Rows that lie side by side are taken enough at a time to fill several cache lines, while the
    // block stays within the second-level cache; then one line, until they are too long for that.
    WIDE_LINE_SIZE = 4 * GS_CACHE_LINE,
    CACHED_BLOCK_SIZE = 1 << 18,
    MAX_BLOCK_LENGTH = 1 << 20,
    // Beside a larger block, prefetched lines would be evicted before their turn.
    MAX_PREFETCHING_SIZE = 3 << 19,
};

typedef struct block_job {
    const gs_plan *plan;
    size_t block_rows;
    size_t neighbours; // Rows along the last of the other axes, which no block goes beyond.
    size_t blocks_per_line;
} block_job;

static bool lies_across(const gs_matrix *matrix) {
    return matrix->rows > 1 && gs_magnitude(matrix->stride) < gs_magnitude(matrix->step);
}

// Moves the first `keep` of each row together.
static void drop_tails(const gs_plan *plan, char *sorted, size_t rows) {
    const size_t kept_size = plan->rows->keep * plan->sorter->key_size;
    const size_t row_size = plan->rows->length * plan->sorter->key_size;
    for (size_t row = 1; row < rows && kept_size < row_size; row++) {
        memmove(sorted + (row * kept_size), sorted + (row * row_size), kept_size);
    }
}

static void sort_keys(const gs_plan *plan, const gs_operands *block, const gs_team *self,
                      gs_lookahead *ahead) {
    const gs_kernels *sorter = plan->sorter;
    const size_t rows = block->input.rows;
    const size_t length = block->input.length;
    if (lies_across(&block->input) && length <= sorter->max_height && rows >= sorter->lanes) {
        // Memory already has these rows one to a lane.
        gs_read_keys(plan, self->keys, gs_transposed(block->input), self->spare);
        sorter->sort_columns(self->keys, length, rows, ahead);
        gs_write_keys(plan, gs_transposed(block->values), self->keys, self->spare);
        return;
    }
    gs_read_keys(plan, self->keys, block->input, self->spare);
    sorter->sort_rows(self->keys, self->spare, rows, length, ahead);
    drop_tails(plan, self->keys, rows);
    gs_write_keys(plan, block->values, self->keys, self->spare);
}

static void sort_words(const gs_plan *plan, const gs_operands *block, const gs_team *self,
                       gs_lookahead *ahead) {
    const size_t rows = block->input.rows;
    const size_t length = block->input.length;
    gs_read_keys(plan, self->spare, block->input, self->keys);
    gs_range range = gs_full_range(plan->encoder->key_size);
    if (plan->form == GS_PREFIX_WORDS) {
        range = gs_empty_range();
        plan->encoder->widen_range(&range, self->spare, rows * length);
    }
    const gs_packing packing = gs_packing_for(plan, range);
    plan->encoder->pack(self->keys, self->spare, rows, length, 0, &packing);
    plan->sorter->sort_rows(self->keys, self->spare, rows, length, ahead);
    gs_break_ties(plan, &block->input, self->keys, length, &packing, self->spare);
    drop_tails(plan, self->keys, rows);
    gs_write_words(plan, block, 0, plan->rows->keep, self->keys, self->spare);
}

static gs_operands block_at(const block_job *job, size_t number) {
    const size_t line = number / job->blocks_per_line;
    const size_t first = (number % job->blocks_per_line) * job->block_rows;
    return gs_operands_at(job->plan->rows, (line * job->neighbours) + first,
                          gs_min(job->block_rows, job->neighbours - first));
}

static void sort_block_range(void *context, size_t begin, size_t end, const gs_team *self) {
    const block_job *job = context;
    const gs_plan *plan = job->plan;
    const size_t block_size = job->block_rows * plan->rows->length * plan->sorter->key_size;
    gs_operands next = block_at(job, begin);
    for (size_t number = begin; number < end; number++) {
        const gs_operands block = next;
        gs_lines list[3];
        gs_lookahead ahead = {.list = list};
        if (number + 1 < end) {
            next = block_at(job, number + 1);
            gs_lookahead_add_matrix(&ahead, next.input);
        }
        gs_lookahead_add_matrix(&ahead, block.values);
        gs_lookahead_add_matrix(&ahead, block.indices);
        if (block_size > MAX_PREFETCHING_SIZE) {
            ahead.count = 0;
        }
        if (plan->form == GS_KEYS) {
            sort_keys(plan, &block, self, &ahead);
        } else if (block.input.rows > 1 || !gs_place_directly(plan, &block, self)) {
            sort_words(plan, &block, self, &ahead);
        }
    }
}

static bool any_lies_across(const gs_rows *rows) {
    const gs_operands all = gs_operands_at(rows, 0, rows->shape[rows->ndim - 1]);
    return lies_across(&all.input) || lies_across(&all.values) || lies_across(&all.indices);
}

bool gs_blocks_suit(const gs_rows *rows) {
    return rows->length <= GS_CHUNK / 2 ||
           (rows->length <= MAX_BLOCK_LENGTH / 4 && any_lies_across(rows));
}

static size_t rows_per_block(const gs_plan *plan, unsigned workers) {
    const gs_rows *rows = plan->rows;
    const size_t key_size = plan->encoder->key_size;
    size_t count = gs_ceil_div(BLOCK_LENGTH, rows->length);
    if (rows->length > plan->sorter->max_height && any_lies_across(rows)) {
        const size_t lines = gs_max(CACHED_BLOCK_SIZE / GS_CACHE_LINE / rows->length, 1);
        count = gs_min(lines * GS_CACHE_LINE, WIDE_LINE_SIZE) / key_size;
        count = gs_min(count, MAX_BLOCK_LENGTH / rows->length);
        count = gs_min(count, gs_ceil_div(rows->count, workers));
    } else if (rows->length <= plan->sorter->max_height) {
        count = gs_round_up(count, gs_max(plan->sorter->lanes, GS_CACHE_LINE / key_size));
    }
    return gs_min(count, rows->shape[rows->ndim - 1]);
}

gs_status gs_sort_blocks(const gs_plan *plan, unsigned workers) {
    const gs_rows *rows = plan->rows;
    block_job job = {.plan = plan, .neighbours = rows->shape[rows->ndim - 1]};
    job.block_rows = rows_per_block(plan, workers);
    job.blocks_per_line = gs_ceil_div(job.neighbours, job.block_rows);
    const size_t blocks = rows->count / job.neighbours * job.blocks_per_line;
    const size_t block_length = job.block_rows * rows->length;

    const gs_needs needs = {block_length * plan->item_size, gs_placement_store_size(plan)};
    gs_team team;
    GS_TRY(gs_team_open(&team, (unsigned)gs_min(workers, blocks), needs, false, rows->cancel));
    gs_team_run(&team, blocks, gs_team_share(&team, blocks, block_length), sort_block_range, &job);
    return gs_team_close(&team);
}
