// Copies an array of shape (rows / source_inner, source_length, source_inner) with its last two
// axes swapped. A tile passes through shared memory, so that loads and stores both coalesce.
// Its width and its height, TILE / width, are powers of two that divide THREADS.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "prelude.glsl"
#include "memory.glsl"
#include "pass.glsl"

const bool WIDE = ELEMENT_SIZE == 8;

shared uint tile[(WIDE ? 2 : 1) * PADDED_TILE];

// Walks a tile of `width` columns, a few whole lines at a time, in a matrix of `size` (lines,
// columns). `corner` is the tile's first line and column.
Sweep sweep_tile(uint thread, uint matrix, uvec2 size, uvec2 corner, uint width) {
    uint shift = findLSB(width);
    uvec2 place = corner + uvec2(thread >> shift, thread & (width - 1));
    uint slots = place.y < size.y ? min(size.x - corner.x, TILE) << shift : 0;
    return sweep_of(thread, slots, matrix + place.x * size.y + place.y,
                    (THREADS >> shift) * size.y);
}

void store_tile(uint thread, Sweep sweep, uint size) {
    uint width = pass.tile_width;
    uint shift = findLSB(TILE) - findLSB(width);
    uint first_slot = (thread & ((1u << shift) - 1)) * width + (thread >> shift);
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        uint cell = padded(first_slot + i * (THREADS >> shift));
        Bits bits = INDEXED ? index_bits(tile[cell], size)
                            : Bits(WIDE ? tile[PADDED_TILE + cell] : 0, tile[cell]);
        Address address = sweep_address(sweep, pass.target_keys, i, size);
        if (reaches(sweep, i)) {
            store(address, size, bits);
        }
    }
}

void main() {
    uint thread = gl_LocalInvocationIndex;
    uvec2 size = uvec2(pass.source_length, pass.source_inner);
    uint width = pass.tile_width;
    uint height = TILE >> findLSB(width);
    uvec2 by_column = divide(group_id(), ((size.y - 1) >> findLSB(width)) + 1);
    uvec2 by_line = divide(by_column.x, ((size.x - 1) >> findLSB(height)) + 1);
    uvec2 corner = uvec2(by_line.y * height, by_column.y * width);
    uint matrix = by_line.x * size.x * size.y;

    Sweep sweep = sweep_tile(thread, matrix, size, corner, width);
    Bits elements[ITEMS];
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        Address address = sweep_address(sweep, pass.source_keys, i, ELEMENT_SIZE);
        if (reaches(sweep, i)) {
            elements[i] = load(address, ELEMENT_SIZE);
        }
    }
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        uint cell = padded(thread) + i * padded(THREADS);
        tile[cell] = elements[i].y;
        if (WIDE) {
            tile[PADDED_TILE + cell] = elements[i].x;
        }
    }
    barrier();

    sweep = sweep_tile(thread, matrix, size.yx, corner.yx, height);
    if (INDEXED && has_flag(WIDE_INDICES)) {
        store_tile(thread, sweep, 8);
    } else {
        store_tile(thread, sweep, ELEMENT_SIZE);
    }
}
