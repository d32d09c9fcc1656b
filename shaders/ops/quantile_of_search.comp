// The quantiles' part in searches that many workgroups share. It runs twice: after the first count,
// to give each search its ranks, and after the last round, to make a quantile of the keys found.
// One thread serves one search.
#version 450
#extension GL_GOOGLE_include_directive : require
#pragma no_baseline

#include "vulkan/ops/quantiles_constants.h"
#define CONSTANTS gs_quantile_search_constants
#include "lib/prelude.glsl"
#include "lib/memory.glsl"
#include "lib/items.glsl"
#include "lib/keys.glsl"
#include "select/stored_search.glsl"
#include "ops/quantile_search.glsl"

void main() {
    uint number = group_id() * THREADS + gl_LocalInvocationIndex;
    if (number >= args.rows * args.quantiles) {
        return;
    }
    StoredSearch search = search_at(number);
    gs_position at = position_for(number, search.value.missing);
    if (is_null(args.result)) {
        search.value.ranks[0] = uint(at.low);
        search.value.ranks[1] = uint(at.high);
    } else {
        store_found_quantile(number, search.value, at.weight);
    }
}
