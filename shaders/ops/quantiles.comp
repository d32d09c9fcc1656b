// Reads quantiles off sorted rows. One thread serves one quantile of one row.
#version 450
#extension GL_GOOGLE_include_directive : require
#pragma no_baseline

#include "vulkan/ops/quantiles_constants.h"
#define CONSTANTS gs_quantiles_constants
#include "lib/prelude.glsl"
#include "lib/memory.glsl"
#include "ops/sorted_rows.glsl"
#include "ops/quantile_table.glsl"
#include "ops/sorted_elements.glsl"

void main() {
    uint number = group_id() * THREADS + gl_LocalInvocationIndex;
    if (number >= args.count) {
        return;
    }
    Table table = Table(args.table);
    gs_quantile_formula formula = table.formula;
    Row row = row_at(number % args.sorted.rows);
    uint count = count_of(table, row.size, count_missing(row, formula.source));
    uint64_t quantile = gs_missing(formula.result);
    if (count != 0) {
        gs_probability probability = table.probabilities[number / args.sorted.rows];
        gs_position at = gs_position_of(formula, probability, count);
        quantile = gs_quantile_of(formula, element_at(row, uint(at.low)),
                                  element_at(row, uint(at.high)), at.weight);
    }
    store_quantile(table, args.result, number, quantile);
}
