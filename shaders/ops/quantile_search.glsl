// What a quantile asks of a radix search, and what it makes of the answer.

#include "ops/quantile_table.glsl"

// The weight of a row that has no quantile.
const uint64_t NO_WEIGHT = ~uint64_t(0);

// The ranks around quantile `number`, given how many of its row's elements are missing.
gs_position position_for(uint number, uint missing) {
    Table table = Table(args.table);
    uint count = count_of(table, args.source.row_length, missing);
    gs_probability probability = table.probabilities[number / args.rows];
    gs_position at = gs_position_of(table.formula, probability, max(count, 1));
    at.weight = count == 0 ? NO_WEIGHT : at.weight;
    return at;
}

void store_found_quantile(uint number, gs_search search, uint64_t weight) {
    Table table = Table(args.table);
    uint64_t low = packUint2x32(decode(search.prefixes[0]));
    uint64_t high = packUint2x32(decode(search.prefixes[1]));
    uint64_t quantile = weight == NO_WEIGHT ? gs_missing(table.formula.result)
                                            : gs_quantile_of(table.formula, low, high, weight);
    store_quantile(table, args.result, number, quantile);
}
