// Writes one element for each run of a sorted row, and what else is wanted of the run.
#include "cpu/ops/row_operation.h"
#include "cpu/distinct/runs.h"

typedef struct listing {
    gs_slab slab;
    const gs_request *request;
} listing;

// For zeros or NaNs that differ in their bits, and that no stable sort has ordered.
static uint64_t first_like(const gs_array *input, uint64_t bits) {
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

uint64_t gs_number_of_group(gs_job *job, const gs_group *group) {
    const gs_last_step *step = &job->request->step;
    const gs_array *result = &step->result;
    gs_store_bits(result->data + ((ptrdiff_t)group->number * result->strides[0]),
                  result->dtype.size, group->element);
    if (step->distinct.firsts) {
        step->distinct.firsts[group->number] = (ptrdiff_t)group->first;
    }
    if (step->distinct.counts) {
        step->distinct.counts[group->number] = (ptrdiff_t)group->count;
    }
    atomic_store_explicit(&job->tally, group->number + 1, memory_order_relaxed);
    return group->number;
}

GS_SPECIALIZED void list_elements(const listing *l, const gs_run_batch *runs, size_t first_run,
                                  size_t size) {
    const gs_matrix values = l->slab.values;
    const bool is_stable = l->slab.indices.data;
    const ptrdiff_t step = l->request->step.result.strides[0];
    char *next =
        l->request->step.result.data + ((ptrdiff_t)(runs->first_number + first_run) * step);
    for (size_t run = first_run, count = runs->count; run < count; run++, next += step) {
        uint64_t element = gs_load_bits(gs_stretch(values, runs->bounds[run], 1).data, size);
        if (!is_stable &&
            element != gs_load_bits(gs_stretch(values, runs->bounds[run + 1] - 1, 1).data, size)) {
            element = first_like(&l->request->input, element);
        }
        gs_store_bits(next, size, element);
    }
}

// Each output has a loop of its own, since a row may have as many runs as elements.
static void list_runs(const void *context, const gs_run_batch *runs) {
    const listing *l = context;
    const gs_distinct wanted = l->request->step.distinct;
    const gs_matrix indices = l->slab.indices;
    const size_t length = l->slab.values.length;
    const size_t number = runs->first_number;
    const size_t count = runs->count;
    const size_t first_run = runs->bounds[0] < runs->begin; // An earlier batch lists that one.
    GS_FOR_SIZE(l->slab.values.dtype.size, list_elements, l, runs, first_run);
    for (size_t run = first_run; wanted.counts && run < count; run++) {
        wanted.counts[number + run] = (ptrdiff_t)(runs->bounds[run + 1] - runs->bounds[run]);
    }
    if (!indices.data) {
        return;
    }
    for (size_t run = first_run; wanted.firsts && run < count; run++) {
        wanted.firsts[number + run] = (ptrdiff_t)gs_index_at(indices, runs->bounds[run], length);
    }
    const gs_matrix inverse = {(char *)wanted.inverse, .length = length,
                               .element_stride = sizeof(ptrdiff_t)};
    for (size_t i = runs->begin; wanted.inverse && i < runs->end; i++) {
        gs_prefetch_indexed(inverse, indices, i);
        wanted.inverse[gs_index_at(indices, i, length)] =
            (ptrdiff_t)(number + runs->run_of[i - runs->begin]);
    }
}

void gs_write_distinct(gs_job *job, const gs_slab *slab, const gs_team *team) {
    job->tally =
        gs_visit_runs(slab->values, true, list_runs, &(listing){*slab, job->request}, team);
}
