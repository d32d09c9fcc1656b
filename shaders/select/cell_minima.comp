// Writes the least element of each cell of contiguous rows. A workgroup serves one tile of one row,
// which passes through shared memory so that the loads coalesce whatever the size of a cell.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "vulkan/select/select_constants.h"
#define CONSTANTS gs_minima_constants
#include "select/candidates.glsl"

const uint SHARED_SLOTS = PADDED_TILE;
#include "lib/shared_items.glsl"

// ITEMS and CELL are powers of two. A thread reduces ITEMS consecutive keys, which are several
// cells or a part of one.
const uint CELL = WAYS;
const uint PART = CELL < ITEMS ? CELL : ITEMS;

Bits lesser(Bits a, Bits b) {
    return WIDE_KEYS ? mix(b, a, bvec2(key_less(a, b))) : Bits(0, min(a.y, b.y));
}

Bits least_of(uint first_slot, uint count, uint stride) {
    Bits least = PADDING.key;
    [[unroll]] for (uint i = 0; i < count; i++) {
        least = lesser(least, read_key(padded(first_slot) + padded(i * stride)));
    }
    return least;
}

void store_minimum(Row row, uint position, Bits key) {
    uint cell = position / CELL;
    if (cell < args.cells_per_row) {
        store(advance(args.minima, row.number * args.cells_per_row + cell, ELEMENT_SIZE),
              ELEMENT_SIZE, decode(key));
    }
}

void main() {
    uint thread = gl_LocalInvocationIndex;
    uvec2 by_row = divide(group_id(), ceil_div(args.source.row_length, TILE));
    Row row = row_at(by_row.x);
    uint first = by_row.y * TILE;
    // Cells past the end of a short row get the greatest key. Ties go to earlier cells, so they
    // never displace a real one.
    Bits greatest = Bits(WIDE_KEYS ? ~0u : 0, ~0u << UNIT_SHIFT);
    load_tile(thread, row, first, max(first, row.size), decode(greatest));
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        write_key(padded(striped_slot(thread, 0)) + padded(32 * i), keys[i]);
    }
    barrier();
    uint slot = thread * ITEMS;
    if (CELL <= ITEMS) {
        [[unroll]] for (uint part = 0; part < ITEMS; part += PART) {
            store_minimum(row, first + slot + part, least_of(slot + part, PART, 1));
        }
    } else {
        write_key(padded(slot), least_of(slot, PART, 1));
        barrier();
        if (thread < TILE / CELL) {
            store_minimum(row, first + thread * CELL, least_of(thread * CELL, CELL / ITEMS, ITEMS));
        }
    }
}
