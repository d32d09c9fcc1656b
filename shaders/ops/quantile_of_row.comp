// Finds one quantile of one row by radix selection, all in one workgroup.
#version 450
#extension GL_GOOGLE_include_directive : require
#pragma no_baseline

#include "vulkan/ops/quantiles_constants.h"
#define CONSTANTS gs_quantile_search_constants
#define RANKS 2
#include "select/row_search.glsl"
#include "ops/quantile_search.glsl"

shared gs_position wanted;
uint own_missing = 0;

// Neighbouring workgroups read the same row for different quantiles, and so share a cache.
uint quantile_number() {
    uvec2 by_quantile = divide(group_id(), args.quantiles);
    return by_quantile.y * args.rows + by_quantile.x;
}

void inspect_tile() { own_missing += count_missing(args.last_present); }

void choose_ranks(uint thread, Row row, inout gs_search search) {
    uint missing = scan(own_missing).total;
    if (thread == 0) {
        wanted = position_for(quantile_number(), missing);
    }
    barrier();
    search.ranks = uint[](uint(wanted.low), uint(wanted.high));
}

bool is_finished(gs_search search) { return has_found_keys(search); }

void main() {
    uint thread = thread_in_lane_order();
    gs_search search = search_row(thread, row_at(divide(group_id(), args.quantiles).x));
    if (thread == 0) {
        store_found_quantile(quantile_number(), search, wanted.weight);
    }
}
