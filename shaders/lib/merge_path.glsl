// Merge path within a workgroup (Odeh, Green, Mwassi, Shmueli and Birk, 2012): each thread finds
// where the path of two runs crosses its own diagonal, then merges ITEMS items from there.
//
// The two runs lie back to back in shared memory, the left one rising and the right one falling.
// A merge walks inwards from both ends. When one run is used up, its cursor meets the other's
// greatest item, which is never taken early, so the walk needs no bounds checks.

#include "lib/shared_items.glsl"

// ITEMS is odd or a power of two. Threads' parts start that many slots apart, which is free of bank
// conflicts in the first case and needs padding in the second.
uint cell_of(uint slot) { return ITEMS % 2 == 1 ? slot : padded(slot); }

// `first_slot` is a multiple of ITEMS, so no padding falls within the part.
void write_items(uint first_slot, bool rising) {
    uint cell = cell_of(first_slot);
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        write_item(cell + i, items[rising ? i : ITEMS - 1 - i]);
    }
}

// Merges slots [begin, middle), rising, with [middle, end), falling. `items` receives the outputs
// from number `diagonal` on.
void merge_runs(uint begin, uint middle, uint end, uint diagonal) {
    // The split is a pair of cursors this far apart.
    uint gap = end - begin - diagonal;
    uint left = max(begin + gap, middle) - gap;
    uint limit = min(begin + diagonal, middle);
    while (left < limit) {
        uint probe = (left + limit) / 2;
        if (less(read_item(cell_of(probe + gap)), read_item(cell_of(probe)))) {
            limit = probe;
        } else {
            left = probe + 1;
        }
    }

    // The right cursor is kept negated, so that both advance by one and their sum is known at every
    // step. One variable then follows whichever run gave the last output, and the other run's next
    // item is held.
    int cursor = int(left);
    int sum = 1 - int(gap);
    Item held = read_item(cell_of(left + gap - 1));
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        items[i] = read_item(cell_of(abs(cursor)));
        cursor = (less(held, items[i]) ? sum + int(i) - cursor : cursor) + 1;
        order(items[i], held);
    }
}

// Threads [first, middle) hold one sorted run in their `items` and [middle, end) another.
// Afterwards they hold the two merged, or padding past the first `wanted` outputs. The whole
// workgroup calls; a thread at or past its `end` only keeps the barriers.
void merge_threads(uint thread, uint first, uint middle, uint end, uint wanted) {
    barrier();
    if (thread < middle) {
        write_items(thread * ITEMS, true);
    } else if (thread < end) {
        write_items((middle + end - 1 - thread) * ITEMS, false);
    }
    barrier();
    uint diagonal = (thread - first) * ITEMS;
    if (thread < end && diagonal < wanted) {
        merge_runs(first * ITEMS, middle * ITEMS, end * ITEMS, diagonal);
    } else {
        [[unroll]] for (uint i = 0; i < ITEMS; i++) {
            items[i] = PADDING;
        }
    }
}
