// Writes the least element of each cell of rows that are not contiguous. One thread serves one
// cell, and its neighbours the same cell of the neighbouring rows. The minima form contiguous rows.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "vulkan/select/select_constants.h"
#define CONSTANTS gs_minima_constants
#include "select/candidates.glsl"

void main() {
    uint number = group_id() * THREADS + gl_LocalInvocationIndex;
    if (number >= args.count) {
        return;
    }
    uint inner = args.source.inner;
    uvec2 by_column = divide(number, inner);
    uvec2 by_cell = divide(by_column.x, args.cells_per_row);
    Row row = row_at(by_cell.x * inner + by_column.y);
    uint begin = by_cell.y * WAYS;
    Bits least = PADDING.key;
    [[dont_unroll]] for (uint first = begin; first < begin + WAYS; first += ITEMS) {
        [[unroll]] for (uint i = 0; i < ITEMS; i++) {
            uint offset = min(first + i, row.size - 1) * inner;
            keys[i] = load_element(args.source.elements, row.start + offset, ELEMENT_SIZE);
        }
        [[unroll]] for (uint i = 0; i < ITEMS; i++) {
            Bits key = encode(keys[i]);
            least = mix(key, least, bvec2(key_less(least, key)));
        }
    }
    store(advance(args.minima, row.number * args.cells_per_row + by_cell.y, ELEMENT_SIZE),
          ELEMENT_SIZE, decode(least));
}
