// Bins spans by size class. It runs twice: to count each class, and then, given a list, to write
// the spans there class after class. Empty spans are left out.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "vulkan/sort/segments_constants.h"
#define CONSTANTS gs_size_classes_constants
#include "lib/prelude.glsl"
#include "lib/memory.glsl"

shared uint counts[GS_SIZE_CLASSES];
shared uint longest[GS_SIZE_CLASSES];
shared uint most_kept[GS_SIZE_CLASSES];

uint class_of(uint size) { return size == GS_BAD_LENGTH ? 0 : findMSB(max(size, 4) - 1) + 1; }

// The fields of gs_size_class.
const uint COUNT = 0, LONGEST = 1, LISTED = 2, MOST_KEPT = 3;

Word field(uint size_class, uint number) { return word_at(args.classes, 4 * size_class + number); }

uint kept_offset(uint row) { return Word(advance(args.kept_offsets, row, 8)).value; }

// Room in the list for `count` spans of one class.
uint reserve(uint size_class, uint count) {
    uint first = atomicAdd(field(size_class, LISTED).value, count);
    for (uint earlier = 0; earlier < size_class; earlier++) {
        first += field(earlier, COUNT).value;
    }
    return first;
}

void main() {
    uint thread = gl_LocalInvocationIndex;
    if (thread < GS_SIZE_CLASSES) {
        counts[thread] = longest[thread] = most_kept[thread] = 0;
    }
    uvec2 spans[ITEMS];
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        uint number = group_id() * TILE + i * THREADS + thread;
        spans[i] = number < args.count ? span_at(args.spans, number).value : uvec2(0);
    }
    barrier();
    uint ranks[ITEMS];
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        if (spans[i].y > 0) {
            ranks[i] = atomicAdd(counts[class_of(spans[i].y)], 1);
            if (is_null(args.list)) {
                atomicMax(longest[class_of(spans[i].y)], spans[i].y);
            }
            if (is_null(args.list) && !is_null(args.kept_offsets)) {
                uint row = group_id() * TILE + i * THREADS + thread;
                atomicMax(most_kept[class_of(spans[i].y)], kept_offset(row + 1) - kept_offset(row));
            }
        }
    }
    barrier();
    if (thread < GS_SIZE_CLASSES && counts[thread] > 0) {
        if (is_null(args.list)) {
            atomicAdd(field(thread, COUNT).value, counts[thread]);
            atomicMax(field(thread, LONGEST).value, longest[thread]);
            atomicMax(field(thread, MOST_KEPT).value, most_kept[thread]);
        } else {
            counts[thread] = reserve(thread, counts[thread]);
        }
    }
    barrier();
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        if (!is_null(args.list) && spans[i].y > 0) {
            span_at(args.list, counts[class_of(spans[i].y)] + ranks[i]).value = spans[i];
        }
    }
}
