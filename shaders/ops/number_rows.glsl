// Sorted rows as the arithmetic that GLSL shares with C reads them. The CPU's counterpart is
// csrc/cpu/rows/numbers.h.

#include "common/numbers.h"
#include "ops/sorted_rows.glsl"
#include "ops/sorted_elements.glsl"

struct gs_number_row {
    Row row;
    gs_format format;
};

gs_real gs_number_at(gs_number_row numbers, uint64_t position) {
    return gs_number_of(element_at(numbers.row, uint(position)), numbers.format);
}

void store_result(Address array, uint number, uint64_t element, gs_format format) {
    store(advance(array, number, format.width / 8), format.width / 8, unpackUint2x32(element));
}
