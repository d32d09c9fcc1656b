// Turns pairs of elements into quantiles, and puts those in the result. One thread serves one pair.
//
// The arithmetic takes long to compile, so it is in one kernel that serves every window and dtype.
// It also needs 64-bit integers. For the baseline the host does it, and leaves each quantile in
// place of the pair's low element.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "vulkan/windows/constants.h"
#define CONSTANTS gs_interpolate_constants
#include "lib/prelude.glsl"
#include "lib/memory.glsl"

layout(buffer_reference, std430, buffer_reference_align = 8) readonly buffer Pairs {
    gs_pair pairs[];
};

#ifdef FAST
#include "common/quantile.h"

layout(buffer_reference, std430, buffer_reference_align = 8) readonly buffer Formula {
    gs_quantile_formula formula;
};

layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer Picks {
    gs_pick picks[];
};

Bits quantile_of(gs_pair pair) {
    gs_quantile_formula formula = Formula(args.formula).formula;
    if (pair.count < args.least_count) {
        return unpackUint2x32(gs_missing(formula.result));
    }
    Bits weight = Picks(args.picks).picks[pair.count - args.least_count].weight;
    return unpackUint2x32(gs_quantile_of(formula, packUint2x32(pair.low), packUint2x32(pair.high),
                                         packUint2x32(weight)));
}
#else
Bits quantile_of(gs_pair pair) { return pair.low; }
#endif

void main() {
    uint number = group_id() * THREADS + gl_LocalInvocationIndex;
    if (number >= args.pair_count) {
        return;
    }
    gs_pair pair = Pairs(args.pairs).pairs[number];
    if (pair.position != GS_NO_OUTPUT) {
        store(advance(args.result, pair.position, args.result_size), args.result_size,
              quantile_of(pair));
    }
}
