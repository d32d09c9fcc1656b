// What the kernels that find quantiles share. They need 64-bit integers, so none has a baseline.

#include "common/quantile.h"

// As the host uploads it.
layout(buffer_reference, std430, buffer_reference_align = 8) buffer Table {
    uint report;
    gs_quantile_formula formula;
    gs_probability probabilities[];
};

// How many of a row's first elements its quantiles are taken from. Zero if it has none.
uint count_of(Table table, uint size, uint missing) {
    if (missing == size && size != 0 && table.formula.skips_nan != 0) {
        table.report = 1;
    }
    return missing == 0 || table.formula.skips_nan != 0 ? size - missing : 0;
}

void store_quantile(Table table, Address result, uint number, uint64_t quantile) {
    uint size = table.formula.result.width / 8;
    store(advance(result, number, size), size, unpackUint2x32(quantile));
}
