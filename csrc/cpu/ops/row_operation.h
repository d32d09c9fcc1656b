// Runs an operation that computes something from each row in sorted order.
//
// The operation says how to read sorted rows. gs_run_on_rows then deals with layouts, masks, ragged
// rows, threads and devices: it sorts a block of rows at a time into scratch memory, and has the
// operation read the block while it is in the cache. No sorted copy of the whole input is made.
#pragma once

#include "cpu/rows/call_rows.h"
#include "cpu/rows/masking.h"
#include "ops/operation.h"

// A block of rows, and the same rows sorted.
typedef struct gs_sorted_block {
    size_t rows;
    // Null for equal rows. Ragged rows lie end to end in the one row of each matrix, except that
    // the outputs of a reduction have a row for each. gs_row_in_block finds a row in either form.
    const ptrdiff_t *offsets;
    gs_row_block given; // The caller's arrays.
    gs_matrix values;   // In the host's byte order. Masked elements come last.
    // Where each value came from, if the operation needs that. The indices of ragged rows count
    // from the start of the block, not of the row.
    gs_matrix indices;
    const size_t *masked; // The number in each row, or null if there is no mask.
    void *scratch; // The operation's `scratch_per_element` bytes for each element of the block.
} gs_sorted_block;

typedef struct gs_row_operation gs_row_operation;

// Writes the block's outputs. The team has no scratch memory. If it has several threads, the block
// is large enough to share among them.
typedef void gs_block_reader(gs_row_operation *operation, const gs_sorted_block *block,
                             const gs_team *team);

// Writes the outputs of equal rows by some method that sorts less, and returns true. It returns
// false if that would not pay, and then the rows are sorted.
typedef bool gs_shortcut(gs_row_operation *operation, const gs_call_rows *rows);

struct gs_row_operation {
    // The operation sets these.
    gs_block_reader *read_block;
    gs_shortcut *try_shortcut; // Optional. It is not tried when a GPU sorts.
    const void *context;
    // Ragged rows of at least this length are offered to the shortcut one by one. If it is zero,
    // only those that are too long for a block are.
    size_t shortcut_length;
    size_t scratch_per_element; // In bytes.
    bool reduces; // Its outputs are as gs_check_reduction describes, not in the input's shape.
    bool descending;
    bool skips_indices;   // This call does not need the indices that the table of operations lists.
    bool scatters_output; // It writes its first output where the indices point.

    // gs_run_on_rows sets these, and any thread may change the last two.
    const gs_job *job;
    _Atomic gs_status status;
    atomic_size_t report;
};

// Serves the job's call, and passes on the operation's report.
gs_status gs_run_on_rows(const gs_job *job, gs_row_operation *operation);

// For the operation's functions -------------------------------------------------------------------

// Keeps the operation's first failure. Returns whether `status` is GS_OK.
bool gs_note_status(gs_row_operation *operation, gs_status status);

// For a report that only has to be more than zero. Threads that find it set do not write it again,
// which would pass its cache line from core to core.
static inline void gs_raise_report(gs_row_operation *operation) {
    if (operation->report == 0) {
        operation->report = 1;
    }
}

// Sorts equal rows and has the operation read them. A shortcut that fails can fall back on this.
void gs_sort_and_read(gs_row_operation *operation, const gs_call_rows *rows);

// The same, as the `fall_back` of a gs_selection whose context is the operation.
static inline void gs_sort_missed_row(void *operation, const gs_call_rows *row) {
    gs_sort_and_read(operation, row);
}

// Writes the outputs of a block's rows from `begin` up to `end`.
typedef void gs_row_reader(gs_row_operation *operation, const gs_sorted_block *block, size_t begin,
                           size_t end, const gs_team *team);

// For a gs_block_reader that works row by row. If the rows are long, `read` is given the whole team
// for each. Otherwise they are dealt out among the team's threads.
void gs_read_rows(gs_row_operation *operation, const gs_sorted_block *block, const gs_team *team,
                  gs_row_reader *read);

// One row of the block's values, indices, mask or weights.
static inline gs_matrix gs_row_in_block(const gs_sorted_block *block, gs_matrix matrix,
                                        size_t row) {
    const ptrdiff_t *offsets = block->offsets;
    return offsets
               ? gs_stretch(matrix, (size_t)offsets[row], (size_t)(offsets[row + 1] - offsets[row]))
               : gs_one_row(matrix, row);
}

// For these two, an element has its bits at the top of the 64, as common/format.h takes it.
GS_SPECIALIZED uint64_t gs_element_at(gs_matrix row, size_t position, size_t size) {
    return gs_load_bits(gs_stretch(row, position, 1).data, size) << (64 - (8 * size));
}

static inline void gs_store_result(gs_matrix output, size_t row, size_t number, uint64_t element) {
    const size_t size = output.dtype.size;
    gs_store_bits(gs_stretch(gs_one_row(output, row), number, 1).data, size,
                  element >> (64 - (8 * size)));
}

// A binary search for the NaNs or NaTs that end a sorted row.
GS_SPECIALIZED size_t gs_count_nans(gs_matrix row, gs_format format, size_t size) {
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

GS_SPECIALIZED gs_row_census gs_census_of_row(const gs_sorted_block *block, size_t row,
                                              gs_format format, size_t size) {
    const gs_matrix values = gs_row_in_block(block, block->values, row);
    const size_t masked = block->masked ? block->masked[row] : 0;
    return (gs_row_census){
        values.length, masked,
        gs_count_nans(gs_stretch(values, 0, values.length - masked), format, size)};
}

// The index is below `bound` even if another thread changed the input during the sort.
static inline size_t gs_index_at(gs_matrix indices, size_t position, size_t bound) {
    const char *index = gs_stretch(indices, position, 1).data;
    return gs_min(indices.dtype.size == 4 ? gs_load_bits(index, 4) : gs_load_bits(index, 8),
                  bound - 1);
}

// For a loop that follows the indices into `target`: prefetches the element that a later position
// will need, unless the whole target fits the cache.
static inline void gs_prefetch_indexed(gs_matrix target, gs_matrix indices, size_t position) {
    const size_t later = position + 32;
    if (target.length > GS_CHUNK && later < indices.length) {
        GS_PREFETCH(gs_stretch(target, gs_index_at(indices, later, target.length), 1).data);
    }
}

// Between row_operation.c and sorted_rows.c -------------------------------------------------------

// Serves equal rows by the operation's shortcut if that takes them, and otherwise by sorting.
void gs_serve_equal_rows(gs_row_operation *operation, const gs_call_rows *rows);

// Serves the ragged rows into which the call's offsets cut `slice`, which has one row. In a
// reduction's outputs, `row_stride` leads from one ragged row's results to the next one's.
void gs_serve_ragged_rows(gs_row_operation *operation, const gs_row_block *slice,
                          gs_cancel *cancel);
