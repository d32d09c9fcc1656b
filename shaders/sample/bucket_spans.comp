// Prepares the second level of splitting. One workgroup serves one bucket of the first: it adds up
// the bucket's pieces to find its span, and cuts it into tasks of one tile each.
#version 450
#extension GL_GOOGLE_include_directive : require
#pragma no_baseline

#include "vulkan/sort/sample_constants.h"
#define CONSTANTS gs_bucket_spans_constants
#include "lib/prelude.glsl"
#include "lib/memory.glsl"
#include "lib/scan.glsl"
#include "sample/pieces.glsl"

// The fields of a Stretch are written one by one, since only the thread that begins the next
// stretch knows where this one ends.
const uint FIRST_PIECE = 0, END_PIECE = 1, POSITION = 2, SKIPPED = 3;

Piece pieces[ITEMS];

// Loads the thread's share of the TILE pieces from `first` on, and returns their sums.
Piece load_pieces(uint thread, uint first, uint end) {
    Piece sums = Piece(0, 0);
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        pieces[i] = load_piece(args.pieces, first + thread * ITEMS + i, end);
        sums = Piece(sums.offset + pieces[i].offset, sums.size + pieces[i].size);
    }
    return sums;
}

void main() {
    uint thread = thread_in_lane_order();
    uint bucket = group_id();
    uint row = bucket / args.ways;
    uint tile_length = args.tile_length;
    uint row_begin = row * args.row_length;
    uint first_piece = bucket % args.ways * args.tiles + first_tile_of(row, row_begin, tile_length);
    uint end_piece = first_piece + ceil_div(args.row_length, tile_length);

    Piece own = Piece(0, 0);
    for (uint first = first_piece; first < end_piece; first += TILE) {
        Piece sums = load_pieces(thread, first, end_piece);
        own = Piece(own.offset + sums.offset, own.size + sums.size);
    }
    uint begin = row_begin + scan(own.offset).total;
    barrier();
    uint size = scan(own.size).total;
    uint first_task = first_tile_of(bucket, begin, tile_length);

    uint done = 0;
    for (uint first = first_piece; first < end_piece; first += TILE) {
        barrier();
        Sums sums = scan(load_pieces(thread, first, end_piece).size);
        uint passed = done + sums.before;
        uint next = ceil_div(passed, tile_length);
        // A piece is no longer than a tile, so at most one task begins in it.
        [[unroll]] for (uint i = 0; i < ITEMS; i++) {
            uint start = next * tile_length;
            if (start < passed + pieces[i].size) {
                uint number = first + thread * ITEMS + i;
                uint task = first_task + next;
                task_part(args.tasks, task).value =
                    uvec4(begin + start, min(tile_length, size - start), bucket, task);
                stretch_word(args.tasks, task, FIRST_PIECE).value = number;
                stretch_word(args.tasks, task, POSITION).value =
                    row_begin + (number - first_piece) * tile_length;
                stretch_word(args.tasks, task, SKIPPED).value = start - passed;
                if (next > 0) {
                    stretch_word(args.tasks, task - 1, END_PIECE).value = number + 1;
                }
                next++;
            }
            passed += pieces[i].size;
        }
        done += sums.total;
    }
    if (thread == 0) {
        span_at(args.spans, bucket).value = uvec2(begin, size);
        uint end_task = first_task + ceil_div(size, tile_length);
        if (size > 0) {
            stretch_word(args.tasks, end_task - 1, END_PIECE).value = end_piece;
        }
        if (end_task < first_tile_of(bucket + 1, begin + size, tile_length)) {
            task_part(args.tasks, end_task).value = uvec4(0);
        }
    }
}
