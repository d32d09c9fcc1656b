// Copies an array of shape (outer, lines, columns) with its last two axes swapped.
// A tile passes through shared memory, so that loads and stores both coalesce.
// Its width and its height, TILE / width, are powers of two, and the width divides THREADS.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "vulkan/sort/merge_constants.h"
#define CONSTANTS gs_transpose_constants
#include "lib/prelude.glsl"
#include "lib/memory.glsl"

const bool WIDE = ELEMENT_SIZE == 8;

shared uint tile[(WIDE ? 2 : 1) * PADDED_TILE];

// Sizes and places are (line, column) in the source.
struct Region {
    uint matrix; // Where it begins, in both arrays.
    uvec2 matrix_size;
    uvec2 corner;
    uvec2 size; // The part of the tile that lies within the matrix.
};

// Groups go across the matrix's shorter side first. Neighbouring tiles share the cache lines at
// their edges, and a line that leaves the cache half written costs a read and a second write.
Region find_region() {
    uvec2 size = uvec2(args.lines, args.columns);
    uvec2 full = uvec2(TILE >> findLSB(args.tile_width), args.tile_width);
    uvec2 tiles = ((size - 1) >> findLSB(full)) + 1;
    bool is_tall = size.x > size.y;
    uvec2 across = divide(group_id(), is_tall ? tiles.y : tiles.x);
    uvec2 along = divide(across.x, is_tall ? tiles.x : tiles.y);
    uvec2 corner = (is_tall ? uvec2(along.y, across.y) : uvec2(across.y, along.y)) * full;
    return Region(along.x * size.x * size.y, size, corner, min(full, size - corner));
}

void load_region(uint thread, Region region) {
    uint shift = findLSB(args.tile_width);
    uvec2 place = uvec2(thread >> shift, thread & (args.tile_width - 1));
    uint pitch = region.matrix_size.y;
    uint first = region.matrix + (region.corner.x + place.x) * pitch + region.corner.y + place.y;
    uint slots = place.y < region.size.y ? region.size.x << shift : 0;
    Sweep sweep = sweep_of(thread, slots, first, (THREADS >> shift) * pitch);
    Bits elements[ITEMS];
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        Address address = sweep_address(sweep, args.source, i, ELEMENT_SIZE);
        if (reaches(sweep, i)) {
            elements[i] = load(address, ELEMENT_SIZE);
        }
    }
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        uint at = padded(thread) + i * padded(THREADS);
        tile[at] = elements[i].y;
        if (WIDE) {
            tile[PADDED_TILE + at] = elements[i].x;
        }
    }
}

// Consecutive threads go down one column and on into the next, so that even short columns are
// stored in whole cache lines.
void store_region(uint thread, Region region, uint size) {
    uint lines = region.size.x;
    uvec2 place = divide(thread, lines).yx;
    uvec2 stride = divide(THREADS, lines).yx;
    uint pitch = region.matrix_size.x;
    uint corner = region.matrix + region.corner.y * pitch + region.corner.x;
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        if (place.y < region.size.y) {
            uint at = padded(place.x * args.tile_width + place.y);
            Bits bits = INDEXED ? index_bits(tile[at], size)
                                : Bits(WIDE ? tile[PADDED_TILE + at] : 0, tile[at]);
            store(advance(args.target, corner + place.y * pitch + place.x, size), size, bits);
        }
        place += stride;
        place += place.x < lines ? uvec2(0) : uvec2(-lines, 1);
    }
}

void main() {
    uint thread = gl_LocalInvocationIndex;
    Region region = find_region();
    load_region(thread, region);
    barrier();
    if (INDEXED && args.target_size == 8) {
        store_region(thread, region, 8);
    } else {
        store_region(thread, region, ELEMENT_SIZE);
    }
}
