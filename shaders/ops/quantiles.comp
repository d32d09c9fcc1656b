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

// The size is not specialized, so that one long compilation serves every dtype.
uint64_t element_at(Row row, uint position) {
    uint size = args.sorted.element_size;
    return packUint2x32(load_element(args.sorted.values, place_in(row, position), size));
}

// They are the last of a sorted row.
uint count_missing(Row row, gs_format format) {
    if (row.size == 0 || !gs_is_missing(element_at(row, row.size - 1), format)) {
        return 0;
    }
    uint first = 0;
    for (uint span = row.size; span > 1; span -= span / 2) {
        uint probe = first + span / 2;
        first = gs_is_missing(element_at(row, probe - 1), format) ? first : probe;
    }
    return row.size - first;
}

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
