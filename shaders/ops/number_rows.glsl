// Sorted rows as the arithmetic that GLSL shares with C reads them. The CPU's counterpart is
// csrc/cpu/rows/numbers.h.

#include "common/numbers.h"
#include "ops/sorted_rows.glsl"
#include "ops/sorted_elements.glsl"

struct gs_number_row {
    Row row;
    gs_format format;
};

// This is gs_number_of with one rounding in place of two. It is inlined wherever a row is read, so
// its size decides how long a kernel takes to compile.
gs_real gs_number_at(gs_number_row numbers, uint64_t position) {
    gs_format format = numbers.format;
    uint64_t element = element_at(numbers.row, uint(position));
    uint64_t sign = gs_sign_of(element, format);
    uint64_t whole = (sign != 0 ? 0 - element : element) >> (64 - format.width);
    int scale = 0;
    if (format.fraction != 0) {
        uint64_t magnitude = (element ^ sign) >> (64 - format.width);
        int doublings = max(int(magnitude >> format.fraction) - 1, 0);
        whole = magnitude - (uint64_t(doublings) << format.fraction);
        scale = int(gs_least_exponent(format)) - GS_REAL_BIAS + doublings - int(format.fraction);
    }
    return gs_is_infinite(element, format) ? sign | GS_INFINITY : nearest_real(sign, whole, scale);
}

void store_result(Address array, uint number, uint64_t element, gs_format format) {
    store(advance(array, number, format.width / 8), format.width / 8, unpackUint2x32(element));
}
