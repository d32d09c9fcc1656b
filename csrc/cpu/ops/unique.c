// The distinct elements of a host array: one for each run of the sorted array. If indices are
// wanted and elements repeat, a dictionary finds them without a sort.
#include "ops/unique.h"

#include "cpu/distinct/encoding.h"
#include "cpu/distinct/runs.h"
#include "cpu/ops/row_operation.h"

static ptrdiff_t *index_output(const gs_call *call, size_t output) {
    return (ptrdiff_t *)call->outputs[output].data;
}

// From the sorted array ---------------------------------------------------------------------------

typedef struct run_listing {
    const gs_call *call;
    gs_matrix values; // Sorted.
    gs_matrix indices;
} run_listing;

// The first element of the input that is equal to this one. Zeros, or NaNs, can be equal and have
// different bits, and a sort of values alone does not keep those in their order.
static uint64_t first_equal_to(const gs_array *input, uint64_t bits) {
    const gs_folding folding = gs_folding_for(input->dtype);
    for (ptrdiff_t i = 0; i < input->shape[0]; i++) {
        const uint64_t own = gs_reorder_bytes(
            gs_load_bits(input->data + (i * input->strides[0]), input->dtype.size), input->dtype);
        if (gs_folded(own, folding) == gs_folded(bits, folding)) {
            return own;
        }
    }
    return bits;
}

GS_SPECIALIZED void list_values(const run_listing *listing, const gs_run_batch *runs,
                                size_t first_run, size_t size) {
    const gs_matrix sorted = listing->values;
    const bool is_stable = listing->indices.data;
    const gs_array *output = &listing->call->outputs[GS_UNIQUE_VALUES];
    const ptrdiff_t stride = output->strides[0];
    char *next = output->data + ((ptrdiff_t)(runs->first_number + first_run) * stride);
    for (size_t run = first_run, count = runs->count; run < count; run++, next += stride) {
        uint64_t element = gs_load_bits(gs_stretch(sorted, runs->bounds[run], 1).data, size);
        if (!is_stable &&
            element != gs_load_bits(gs_stretch(sorted, runs->bounds[run + 1] - 1, 1).data, size)) {
            element = first_equal_to(listing->call->inputs, element);
        }
        gs_store_bits(next, size, element);
    }
}

// There may be as many runs as elements, so each output has a tight loop of its own.
static void list_runs(const void *context, const gs_run_batch *runs) {
    const run_listing *listing = context;
    ptrdiff_t *counts = index_output(listing->call, GS_UNIQUE_COUNTS);
    ptrdiff_t *first_indices = index_output(listing->call, GS_UNIQUE_FIRST_INDICES);
    ptrdiff_t *inverse = index_output(listing->call, GS_UNIQUE_INVERSE);
    const gs_matrix indices = listing->indices;
    const size_t length = listing->values.length;
    const size_t number = runs->first_number;
    const size_t count = runs->count;
    // A run that began before this batch is listed by the batch in which it began.
    const size_t first_run = runs->bounds[0] < runs->begin ? 1 : 0;
    GS_FOR_SIZE(listing->values.dtype.size, list_values, listing, runs, first_run);
    for (size_t run = first_run; counts && run < count; run++) {
        counts[number + run] = (ptrdiff_t)(runs->bounds[run + 1] - runs->bounds[run]);
    }
    if (!indices.data) {
        return;
    }
    for (size_t run = first_run; first_indices && run < count; run++) {
        first_indices[number + run] = (ptrdiff_t)gs_index_at(indices, runs->bounds[run], length);
    }
    const gs_matrix target = {(char *)inverse, .length = length, .element_stride = sizeof *inverse};
    for (size_t i = runs->begin; inverse && i < runs->end; i++) {
        gs_prefetch_indexed(target, indices, i);
        inverse[gs_index_at(indices, i, length)] =
            (ptrdiff_t)(number + runs->run_of[i - runs->begin]);
    }
}

static void read_block(gs_row_operation *operation, const gs_sorted_block *block,
                       const gs_team *team) {
    const run_listing listing = {operation->job->call, block->values, block->indices};
    operation->report = gs_visit_runs(block->values, true, list_runs, &listing, team);
}

// By dictionary -----------------------------------------------------------------------------------

// An element's code is the number of its value, so the codes are the inverse.
static uint64_t list_value(void *context, const gs_distinct_value *value) {
    gs_row_operation *operation = context;
    const gs_call *call = operation->job->call;
    const gs_array *values = &call->outputs[GS_UNIQUE_VALUES];
    ptrdiff_t *first_indices = index_output(call, GS_UNIQUE_FIRST_INDICES);
    ptrdiff_t *counts = index_output(call, GS_UNIQUE_COUNTS);
    gs_store_bits(values->data + ((ptrdiff_t)value->number * values->strides[0]),
                  values->dtype.size, value->element);
    if (first_indices) {
        first_indices[value->number] = (ptrdiff_t)value->first_index;
    }
    if (counts) {
        counts[value->number] = (ptrdiff_t)value->count;
    }
    atomic_store_explicit(&operation->report, value->number + 1, memory_order_relaxed);
    return value->number;
}

static bool try_dictionary(gs_row_operation *operation, const gs_call_rows *rows) {
    gs_row_block row;
    gs_take_block(&row, rows, gs_blocks_of(&rows->input, 0, 1), 0);
    const gs_encoding encoding = {
        row.values,        false, list_value, operation, row.outputs[GS_UNIQUE_INVERSE],
        rows->input.cancel};
    bool is_done = false;
    return !gs_note_status(operation, gs_try_to_encode(&encoding, &is_done)) || is_done;
}

gs_status gs_cpu_unique(const gs_job *job) {
    const bool needs_indices = index_output(job->call, GS_UNIQUE_FIRST_INDICES) ||
                               index_output(job->call, GS_UNIQUE_INVERSE);
    // A sort of values alone counts frequent keys, which is faster than a dictionary.
    gs_row_operation operation = {read_block, needs_indices ? try_dictionary : NULL,
                                  .skips_indices = !needs_indices};
    return gs_run_on_rows(job, &operation);
}
