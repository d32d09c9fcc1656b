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
struct Window {
    uint matrix; // Where it begins, in both arrays.
    uvec2 matrix_size;
    uvec2 corner;
    uvec2 size; // The part of the tile that lies within the matrix.
};

// Groups go across the matrix's shorter side first. Neighbouring tiles share the cache lines at
// their edges, and a line that leaves the cache half written costs a read and a second write.
Window find_window() {
    uvec2 size = uvec2(args.lines, args.columns);
    uvec2 full = uvec2(TILE >> findLSB(args.tile_width), args.tile_width);
    uvec2 tiles = ((size - 1) >> findLSB(full)) + 1;
    bool is_tall = size.x > size.y;
    uvec2 across = divide(group_id(), is_tall ? tiles.y : tiles.x);
    uvec2 along = divide(across.x, is_tall ? tiles.x : tiles.y);
    uvec2 corner = (is_tall ? uvec2(along.y, across.y) : uvec2(across.y, along.y)) * full;
    return Window(along.x * size.x * size.y, size, corner, min(full, size - corner));
}

void load_window(uint thread, Window window) {
    uint shift = findLSB(args.tile_width);
    uvec2 place = uvec2(thread >> shift, thread & (args.tile_width - 1));
    uint pitch = window.matrix_size.y;
    uint first = window.matrix + (window.corner.x + place.x) * pitch + window.corner.y + place.y;
    uint slots = place.y < window.size.y ? window.size.x << shift : 0;
    Sweep sweep = sweep_of(thread, slots, first, (THREADS >> shift) * pitch);
    Bits elements[ITEMS];
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        Address address = sweep_address(sweep, args.source, i, ELEMENT_SIZE);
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
}

// Threads go down the columns with no gaps, so that short ones are stored in whole cache lines too.
void store_window(uint thread, Window window, uint size) {
    uint lines = window.size.x;
    uvec2 place = divide(thread, lines).yx;
    uvec2 stride = divide(THREADS, lines).yx;
    uint pitch = window.matrix_size.x;
    uint corner = window.matrix + window.corner.y * pitch + window.corner.x;
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        if (place.y < window.size.y) {
            uint cell = padded(place.x * args.tile_width + place.y);
            Bits bits = INDEXED ? index_bits(tile[cell], size)
                                : Bits(WIDE ? tile[PADDED_TILE + cell] : 0, tile[cell]);
            store(advance(args.target, corner + place.y * pitch + place.x, size), size, bits);
        }
        place += stride;
        place += place.x < lines ? uvec2(0) : uvec2(-lines, 1);
    }
}

void main() {
    uint thread = gl_LocalInvocationIndex;
    Window window = find_window();
    load_window(thread, window);
    barrier();
    if (INDEXED && args.target_size == 8) {
        store_window(thread, window, 8);
    } else {
        store_window(thread, window, ELEMENT_SIZE);
    }
}
