// Writes one element for each run of a sorted row, and what else is wanted of the run.
#include "cpu/steps/job.h"
#include "cpu/steps/runs.h"

typedef struct listing {
    gs_slab slab;
    const gs_request *request;
} listing;

static uint64_t bits_at(gs_matrix row, size_t position) {
    return gs_load_bits(gs_stretch(row, position, 1).data, row.dtype.size);
}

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

static inline void list_group(const gs_last_step *step, gs_group group) {
    const gs_array *result = &step->result;
    gs_store_bits(result->data + ((ptrdiff_t)group.number * result->strides[0]), result->dtype.size,
                  group.element);
    if (step->distinct.firsts) {
        step->distinct.firsts[group.number] = (ptrdiff_t)group.first;
    }
    if (step->distinct.counts) {
        step->distinct.counts[group.number] = (ptrdiff_t)group.count;
    }
}

uint64_t gs_number_of_group(gs_job *job, const gs_group *group) {
    list_group(&job->request->step, *group);
    atomic_store_explicit(&job->tally, group->number + 1, memory_order_relaxed);
    return group->number;
}

static void list_runs(const void *context, const gs_run_batch *runs) {
    const listing *l = context;
    const gs_slab slab = l->slab;
    const gs_distinct wanted = l->request->step.distinct;
    const size_t length = slab.values.length;
    for (size_t run = runs->bounds[0] < runs->begin; run < runs->count; run++) {
        const size_t begin = runs->bounds[run];
        const size_t end = runs->bounds[run + 1];
        gs_group group = {runs->first_number + run, begin, end - begin,
                          .element = bits_at(slab.values, begin)};
        if (slab.indices.data) {
            group.first = gs_index_at(slab.indices, begin, length);
        } else if (group.element != bits_at(slab.values, end - 1)) {
            group.element = first_like(&l->request->input, group.element);
        }
        list_group(&l->request->step, group);
    }
    const gs_matrix inverse = {(char *)wanted.inverse, .length = length, .step = sizeof(ptrdiff_t)};
    for (size_t i = runs->begin; wanted.inverse && slab.indices.data && i < runs->end; i++) {
        gs_prefetch_indexed(inverse, slab.indices, i);
        wanted.inverse[gs_index_at(slab.indices, i, length)] =
            (ptrdiff_t)(runs->first_number + runs->run_of[i - runs->begin]);
    }
}

void gs_write_distinct(gs_job *job, const gs_slab *slab, const gs_team *team) {
    job->tally =
        gs_visit_runs(slab->values, true, list_runs, &(listing){*slab, job->request}, team);
}
