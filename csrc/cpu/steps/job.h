// What the files of this folder share. steps.c routes rows to slabs.c, which sorts them a few at a
// time for the step's own file to finish, or to selecting.c, which finds quantiles without a sort.
#pragma once

#include "common/ragged.h"
#include "common/recipe.h"
#include "cpu/matrix.h"
#include "cpu/steps/steps.h"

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
    const size_t *hidden; // How many of each row's last values stand for masked ones, or null.
    gs_matrix result;
} gs_slab;

typedef struct gs_job {
    const gs_request *request;
    const gs_sorter *sorter;
    gs_recipe recipe;
    const gs_probability *probabilities;
    _Atomic gs_status status;
    atomic_size_t tally;
} gs_job;

// steps.c

// In these `rows`, the values are the step's result and the indices its mask.
void gs_serve_rows(gs_job *job, const gs_rows *rows);

static inline bool gs_rows_lie_across(const gs_rows *rows) {
    return gs_magnitude(rows->input.strides[rows->ndim - 1]) < gs_magnitude(rows->input.step);
}

// Blocks of about `keys`. Rows that lie across come a vector's width at a time, within `most_keys`.
gs_blocks gs_neighbours(const gs_rows *rows, size_t keys, size_t most_keys);
void gs_take_block(gs_step_rows *block, const gs_rows *rows, gs_blocks blocks, size_t number);
void gs_rows_of_one(gs_rows *rows, const gs_step_rows *block, size_t row, const gs_team *self);

// Keeps the first failure. True if `status` is none.
bool gs_job_check(gs_job *job, gs_status status);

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

// staging.c

// Returns the input if it is plain, and otherwise a copy at `target` in the host's byte order,
// where masked elements are the last in any order. Adds each row's count of those to `hidden`.
gs_matrix gs_stage(gs_matrix input, gs_matrix mask, char *target, size_t *hidden);

// Back to back, and across if `model` is.
gs_matrix gs_packed_like(gs_matrix model, char *data);

// quantiles.c
void gs_write_quantiles(gs_job *job, const gs_slab *slab, const gs_team *team);

// How many of a row's first elements its quantiles are taken from. Zero if it has none.
// `missing` leaves out the hidden ones.
size_t gs_counted(gs_job *job, size_t length, size_t hidden, size_t missing);

static inline void gs_store_quantile(gs_matrix result, size_t row, size_t number,
                                     uint64_t element) {
    const size_t size = result.dtype.size;
    gs_store_bits(gs_stretch(gs_one_row(result, row), number, 1).data, size,
                  element >> (64 - (8 * size)));
}

// selecting.c
bool gs_selecting_pays(const gs_rows *rows);
void gs_select_quantiles(gs_job *job, const gs_rows *rows);
