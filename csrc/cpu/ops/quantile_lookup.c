#include "ops/quantile_lookup.h"

#include "common/elements.h"

static char *in_pair(const gs_array *pairs, ptrdiff_t number, ptrdiff_t which) {
    return pairs->data + (number * pairs->strides[0]) + (which * pairs->strides[1]);
}

// common/quantile.h keeps an element in the high bits of a word.
static unsigned unused_bits(gs_dtype dtype) {
    return 64 - (8 * dtype.size);
}

static uint64_t element_at(const gs_array *pairs, ptrdiff_t number, ptrdiff_t which) {
    const uint64_t bits = gs_load_bits(in_pair(pairs, number, which), pairs->dtype.size);
    return gs_reorder_bytes(bits, pairs->dtype) << unused_bits(pairs->dtype);
}

gs_status gs_cpu_quantile_lookup(const gs_job *job) {
    const gs_call *call = job->call;
    const gs_array *elements = &call->inputs[0];
    const gs_array *result = &call->outputs[0];
    const gs_array *ranks = &call->outputs[1];
    const gs_quantiles quantiles = gs_quantiles_of(call);
    const gs_quantile_formula formula = gs_formula_for(&quantiles, elements->dtype, result->dtype);
    const uint64_t count = call->parameters[GS_LOOKUP_COUNT].integer;
    for (ptrdiff_t i = 0; i < result->shape[0]; i++) {
        const gs_position at =
            gs_position_of(formula, gs_probability_at(&quantiles, (size_t)i), count);
        gs_store_bits(in_pair(ranks, i, 0), 8, at.low);
        gs_store_bits(in_pair(ranks, i, 1), 8, at.high);
        const uint64_t quantile = gs_quantile_of(formula, element_at(elements, i, 0),
                                                 element_at(elements, i, 1), at.weight);
        gs_store_bits(result->data + (i * result->strides[0]), result->dtype.size,
                      quantile >> unused_bits(result->dtype));
    }
    return GS_OK;
}
