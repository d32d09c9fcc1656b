// Reads median absolute deviations off sorted rows. One thread serves one row.
#version 450
#extension GL_GOOGLE_include_directive : require
#pragma no_baseline

#include "vulkan/ops/median_abs_deviation_constants.h"
#define CONSTANTS gs_mad_constants
#include "lib/prelude.glsl"
#include "lib/memory.glsl"
#include "ops/number_rows.glsl"
#include "ops/deviations.h"

// As the host uploads it.
layout(buffer_reference, std430, buffer_reference_align = 8) buffer Table {
    uint report;
    uint skips_nan;
    gs_real scale;
    gs_format source;
    gs_format result;
};

void main() {
    uint number = group_id() * THREADS + gl_LocalInvocationIndex;
    if (number >= args.sorted.rows) {
        return;
    }
    Table table = Table(args.table);
    gs_number_row sorted = gs_number_row(row_at(number), table.source);
    uint nans = count_missing(sorted.row, sorted.format);
    if (nans != 0) {
        table.report = 1;
    }
    uint count = nans == 0 || table.skips_nan != 0 ? sorted.row.size - nans : 0;
    gs_format result = table.result;
    store_result(args.result, number, gs_mad_of_row(sorted, count, table.scale, result), result);
}
