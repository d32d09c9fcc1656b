// Clips sorted rows for some rounds, and writes their statistics. One thread serves one row.
#version 450
#extension GL_GOOGLE_include_directive : require
#pragma no_baseline

#include "vulkan/ops/sigma_clipping_constants.h"
#define CONSTANTS gs_clipping_constants
#include "lib/prelude.glsl"
#include "lib/memory.glsl"
#include "ops/moment_tree.glsl"
#include "ops/clipping_rounds.h"

// A row that settled in an earlier dispatch repeats its last round, and so gets the same bounds.
gs_clipping_round run_rounds(gs_clipping_rule rule, gs_clipped_row row, gs_interval finite,
                             uint number) {
    gs_clipping_round latest;
    latest.kept = finite;
    if (args.pass > 1) {
        uvec2 saved = span_at(args.intervals, number).value;
        latest.kept = gs_interval(saved.x, saved.x + saved.y);
    }
    uint rounds = 0;
    do {
        latest = gs_clip(rule, row, latest.kept);
    } while (!gs_has_settled(latest) && ++rounds < args.rounds);

    if (!is_null(args.intervals)) {
        gs_interval next = latest.given;
        if (!gs_has_settled(latest)) {
            next = latest.kept;
            Table(args.table).unsettled_pass = args.pass;
        }
        span_at(args.intervals, number).value = uvec2(next.begin, gs_count_in(next));
    }
    return latest;
}

void main() {
    uint number = group_id() * THREADS + gl_LocalInvocationIndex;
    if (number >= args.sorted.rows) {
        return;
    }
    gs_clipping_rule rule = Table(args.table).rule;
    Row place = row_at(number);
    uint first = is_null(args.sorted.offsets) ? number * args.sorted.row_length : place.start;
    gs_clipped_row row = gs_clipped_row(gs_number_row(place, rule.source), first);
    gs_interval finite =
        gs_finite_part(row.numbers, place.size - count_missing(place, rule.source));

    bool wants_bounds = !is_null(args.outputs[GS_CLIPPED_LOW]);
    gs_clipped_stats stats = gs_no_stats(rule);
    if (gs_count_in(finite) != 0) {
        stats = gs_stats_after(rule, row, finite, run_rounds(rule, row, finite, number),
                               wants_bounds);
    }
    [[unroll]] for (uint i = 0; i < GS_CLIPPED_OUTPUTS; i++) {
        if (i < GS_CLIPPED_LOW || wants_bounds) {
            store_result(args.outputs[i], number, stats.outputs[i], rule.result);
        }
    }
}
