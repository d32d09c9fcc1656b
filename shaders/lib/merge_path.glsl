// Merge path within a workgroup (Odeh, Green, Mwassi, Shmueli and Birk, 2012): each thread finds
// where the path of two runs crosses its own diagonal, then merges ITEMS items from there.
//
// The two runs lie back to back in shared memory, the left one rising and the right one falling.
// A merge walks inwards from both ends. When one run is used up, its cursor meets the other's
// greatest item, which is never taken early, so the walk needs no bounds checks.

#include "lib/shared_items.glsl"

// Where a slot lies in shared memory. Neighbouring threads work ITEMS slots apart. If ITEMS is odd,
// they use different banks as it is. Otherwise it is a power of two, and padding separates them.
uint shared_index(uint slot) { return ITEMS % 2 == 1 ? slot : padded(slot); }

// Writes the thread's items to consecutive slots. `first_slot` is a multiple of ITEMS, so no
// padding falls between them.
void write_items(uint first_slot, bool rising) {
    uint at = shared_index(first_slot);
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        write_item(at + i, items[rising ? i : ITEMS - 1 - i]);
    }
}

// Merges slots [begin, middle), rising, with [middle, end), falling. `items` receives the outputs
// from number `diagonal` on.
void merge_runs(uint begin, uint middle, uint end, uint diagonal) {
    // A binary search along the diagonal. Whatever share of its outputs the left run gives, the
    // cursors of the two runs end up `gap` slots apart, so only the left one is searched for.
    uint gap = end - begin - diagonal;
    uint left = max(begin + gap, middle) - gap;
    uint limit = min(begin + diagonal, middle);
    while (left < limit) {
        uint probe = (left + limit) / 2;
        if (less(read_item(shared_index(probe + gap)), read_item(shared_index(probe)))) {
            limit = probe;
        } else {
            left = probe + 1;
        }
    }

    // The serial merge needs one load for each output, and no branch. `held` is the next item of
    // one run, and `cursor` points at the next item of the other. The lesser of the two is the
    // output and the greater is held, so the cursor changes runs whenever the held item wins. The
    // right run's cursor is negated: then both count upwards, their sum grows by one with each
    // output, and either can be computed from the other.
    int cursor = int(left);
    int sum = 1 - int(gap);
    Item held = read_item(shared_index(left + gap - 1));
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        items[i] = read_item(shared_index(abs(cursor)));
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
