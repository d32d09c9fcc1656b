#include "ops/sigma_clipping.h"

#include "common/keys.h"

// The standard deviation of a normal distribution whose MAD is 1.
static const double normal_std_per_mad = 1.482602218505602;

gs_clipping_rule gs_clipping_rule_of(const gs_call *call) {
    const gs_parameter *given = call->parameters;
    return (gs_clipping_rule){
        .source = gs_format_of(call->inputs->dtype),
        .result = gs_format_of(call->outputs->dtype),
        .sigma_lower = given[GS_CLIP_SIGMA_LOWER].real,
        .sigma_upper = given[GS_CLIP_SIGMA_UPPER].real,
        .std_per_mad = given[GS_CLIP_SPREADS_BY_MAD].integer ? normal_std_per_mad : 0,
        .most_rounds = (uint64_t)given[GS_CLIP_MOST_ROUNDS].integer,
        .ddof = (uint64_t)given[GS_CLIP_DDOF].integer,
        .centres_on_mean = given[GS_CLIP_CENTRES_ON_MEAN].integer != 0,
    };
}

gs_status gs_check_sigma_clipping(const gs_call *call) {
    const gs_parameter *given = call->parameters;
    const gs_dtype values = call->inputs->dtype;
    GS_TRY(gs_require(call, values.kind != GS_TIME, "numbers, not times"));
    GS_TRY(gs_require(call,
                      given[GS_CLIP_SIGMA_LOWER].real > 0 && given[GS_CLIP_SIGMA_UPPER].real > 0 &&
                          given[GS_CLIP_MOST_ROUNDS].integer > 0 &&
                          given[GS_CLIP_DDOF].integer >= 0,
                      "positive sigmas and rounds, and a ddof that is not negative"));
    const size_t size = gs_is_float(values) && values.size <= sizeof(float) ? 4 : 8;
    const bool has_bounds = gs_is_present(&call->outputs[GS_CLIPPED_LOW]);
    for (size_t i = 0; i < (has_bounds ? GS_CLIPPED_OUTPUTS : GS_CLIPPED_LOW); i++) {
        const gs_array *output = &call->outputs[i];
        GS_TRY(gs_check_reduction(call, output, 1));
        GS_TRY(gs_require(call, output->dtype.kind == GS_FLOAT && output->dtype.size == size,
                          "float32 outputs for floats of up to 32 bits, and otherwise float64"));
    }
    return GS_OK;
}
