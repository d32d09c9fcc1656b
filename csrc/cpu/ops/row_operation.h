// What the files of this folder share. steps.c routes rows to slabs.c, which sorts them a few at a
// time for the step's own file to finish. Long rows may take a shortcut that sorts far less:
// selecting.c for quantiles, and grouping.c for the other steps.
#pragma once

#include "common/ragged.h"
#include "ops/quantiles.h"
#include "cpu/rows/matrix.h"
#include "cpu/ops/steps.h"

// The same rows in each array. Ragged rows lie end to end in one row of the input.
typedef struct gs_step_rows {
    gs_matrix input;
    gs_matrix mask; // Its data may be null.
    gs_matrix result;
} gs_step_rows;

// Some rows, sorted.
typedef struct gs_slab {
    size_t rows;
    const ptrdiff_t *offsets; // Null for equal rows.
    gs_matrix values;
    gs_matrix indices; // If the step needs them. Those of ragged rows count from the slab's start.
    const size_t *hidden; // How many of each row's last values stand for masked ones, or null.
    gs_matrix result;
} gs_slab;

typedef struct gs_job gs_job;

// A step's own work.
typedef void gs_finish(gs_job *job, const gs_slab *slab, const gs_team *team);
gs_finish gs_write_quantiles, gs_write_ranks, gs_write_distinct;

// All the elements of a row that equal one. Elements are in the host's byte order.
typedef struct gs_group {
    size_t number; // In sorted order.
    size_t before; // The elements of earlier groups.
    size_t count;
    size_t first; // Where it first occurs, as `element`.
    uint64_t element;
    uint64_t last_element; // Of the last group.
} gs_group;

// The same work for one group. Returns what each of its elements receives.
typedef uint64_t gs_answer(gs_job *job, const gs_group *group);
gs_answer gs_rank_of_group, gs_number_of_group;

struct gs_job {
    const gs_request *request;
    const gs_sorter *sorter;
    gs_finish *finish;
    gs_answer *answer; // Null if groups are of no use.
    bool needs_indices;
    gs_recipe recipe; // These two are for quantiles.
    const gs_probability *probabilities;
    _Atomic gs_status status;
    atomic_size_t tally;
};

// steps.c

// In these `rows`, the values are the step's result and the indices its mask.
void gs_serve_rows(gs_job *job, const gs_rows *rows);

static inline bool gs_rows_lie_across(const gs_rows *rows) {
    return gs_magnitude(rows->input.strides[rows->ndim - 1]) <
           gs_magnitude(rows->input.element_stride);
}

// Blocks of about `keys`. Rows that lie across come a vector's width at a time, within `most_keys`.
gs_blocks gs_neighbours(const gs_rows *rows, size_t keys, size_t most_keys);
void gs_take_block(gs_step_rows *block, const gs_rows *rows, gs_blocks blocks, size_t number);
void gs_rows_of_one(gs_rows *rows, const gs_step_rows *block, size_t row, const gs_team *self);

// Keeps the first failure. True if `status` is none.
bool gs_job_check(gs_job *job, gs_status status);

// Only the first time writes, so threads do not fight over the line.
static inline void gs_raise_tally(gs_job *job) {
    if (job->tally == 0) {
        job->tally = 1;
    }
}

// For a call made within a task. Only the calling thread may poll.
static inline gs_cancel *gs_cancel_within(const gs_team *self) {
    return self->worker == 0 ? self->cancel : NULL;
}

// slabs.c
void gs_sort_slabs(gs_job *job, const gs_rows *rows);
void gs_sort_ragged_slabs(gs_job *job, gs_cancel *cancel);

static inline gs_matrix gs_row_in_slab(const gs_slab *slab, gs_matrix matrix, size_t row) {
    const ptrdiff_t *offsets = slab->offsets;
    return offsets
               ? gs_stretch(matrix, (size_t)offsets[row], (size_t)(offsets[row + 1] - offsets[row]))
               : gs_one_row(matrix, row);
}

// Moved up to the top of 64 bits.
GS_SPECIALIZED uint64_t gs_element_at(gs_matrix row, size_t position, size_t size) {
    return gs_load_bits(gs_stretch(row, position, 1).data, size) << (64 - (8 * size));
}

// They are the last of a sorted row.
GS_SPECIALIZED size_t gs_count_missing(gs_matrix row, gs_format format, size_t size) {
    if (row.length == 0 || !gs_is_missing(gs_element_at(row, row.length - 1, size), format)) {
        return 0;
    }
    size_t first = 0;
    for (size_t span = row.length; span > 1; span -= span / 2) {
        const size_t probe = first + (span / 2);
        first = gs_is_missing(gs_element_at(row, probe - 1, size), format) ? first : probe;
    }
    return row.length - first;
}

// It is below `bound` even if another thread changed the input during the sort.
static inline size_t gs_index_at(gs_matrix indices, size_t position, size_t bound) {
    const char *index = gs_stretch(indices, position, 1).data;
    return gs_min(indices.dtype.size == 4 ? gs_load_bits(index, 4) : gs_load_bits(index, 8),
                  bound - 1);
}

// For a loop that writes where indices point: asks for a later place, unless all fit a cache.
static inline void gs_prefetch_indexed(gs_matrix target, gs_matrix indices, size_t position) {
    const size_t later = position + 32;
    if (target.length > GS_CHUNK && later < indices.length) {
        GS_PREFETCH(gs_stretch(target, gs_index_at(indices, later, target.length), 1).data);
    }
}

// staging.c

// Returns the input if it is plain, and otherwise a copy at `target` in the host's byte order,
// where masked elements are the last in any order. Adds each row's count of those to `hidden`.
gs_matrix gs_stage(gs_matrix input, gs_matrix mask, char *target, size_t *hidden);

// Back to back, and across if `model` is.
gs_matrix gs_packed_like(gs_matrix model, char *data);

// quantiles.c

// How many of a row's first elements its quantiles are taken from. Zero if it has none.
// `missing` leaves out the hidden ones.
size_t gs_counted(gs_job *job, size_t length, size_t hidden, size_t missing);

static inline void gs_store_quantile(gs_matrix result, size_t row, size_t number,
                                     uint64_t element) {
    const size_t size = result.dtype.size;
    gs_store_bits(gs_stretch(gs_one_row(result, row), number, 1).data, size,
                  element >> (64 - (8 * size)));
}

// grouping.c. False if the rows are not one long row with enough repeats.
bool gs_serve_by_groups(gs_job *job, const gs_rows *rows);

// selecting.c
bool gs_selecting_pays(const gs_rows *rows);
void gs_select_quantiles(gs_job *job, const gs_rows *rows);
