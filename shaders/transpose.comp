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

void main() {
    uint thread = gl_LocalInvocationIndex;
    uint lines = pass.source_length;
    uint columns = pass.source_inner;
    uint width = pass.tile_width;
    uint height = TILE / width;
    uint across = ceil_div(columns, width);
    uint down = ceil_div(lines, height);
    uint first_column = group_id() % across * width;
    uint first_line = group_id() / across % down * height;
    uint matrix = group_id() / across / down * lines * columns;

    uint column = first_column + thread % width;
    uint line = first_line + thread / width;
    Bits elements[ITEMS];
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        elements[i] = Bits(0);
        if (column < columns && line < lines) {
            elements[i] =
                load_element(pass.source_keys, matrix + line * columns + column, ELEMENT_SIZE);
        }
        line += THREADS / width;
    }
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        uint cell = padded(thread) + i * padded(THREADS);
        tile[cell] = elements[i].y;
        if (WIDE) {
            tile[PADDED_TILE + cell] = elements[i].x;
        }
    }
    barrier();

    line = first_line + thread % height;
    column = first_column + thread / height;
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        if (column < columns && line < lines) {
            uint cell = padded((line - first_line) * width + column - first_column);
            uint position = matrix + column * lines + line;
            if (INDEXED) {
                store_index(pass.target_keys, position, has_flag(WIDE_INDICES), tile[cell]);
            } else {
                Bits element = Bits(WIDE ? tile[PADDED_TILE + cell] : 0, tile[cell]);
                store_element(pass.target_keys, position, ELEMENT_SIZE, element);
            }
        }
        column += THREADS / height;
    }
}
