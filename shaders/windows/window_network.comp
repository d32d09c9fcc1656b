// Small windows: each thread passes a whole window, of ITEMS cells, through a sorting network in
// its registers. The wanted rank is a constant, so the compiler drops every comparison that cannot
// affect it.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "windows/tiles.glsl"

layout(constant_id = 5) const uint AXES = 1;
layout(constant_id = 6) const uint LOADS = 1;
layout(constant_id = 7) const uint RUN_LENGTH = 1; // The window is given as runs of this length.
layout(constant_id = 8) const uint RANK = 0;       // The low pick when all the cells count.
layout(constant_id = 9) const bool WRITES_PAIRS = false;

const uint SHARED_SLOTS = THREADS * LOADS;
const uint RUNS = ITEMS / RUN_LENGTH;
Item items[ITEMS];

#include "lib/shared_items.glsl"
#include "lib/networks.glsl"
#include "windows/shared_tile.glsl"
#include "windows/results.glsl"

uint run_offsets[RUNS];

uint place_of(uint corner, uint i) { return corner + run_offsets[i / RUN_LENGTH] + i % RUN_LENGTH; }

// Absent cells sort last, which would leave the wanted cell at a lower rank than RANK. Giving some
// of them the least key instead moves it back there. The host has checked that there are enough.
// Returns how many cells count.
uint balance_absent_cells(uint corner) {
    bool is_cell_absent[ITEMS];
    uint count = ITEMS;
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        is_cell_absent[i] = is_absent(place_of(corner, i), items[i].key);
        count -= uint(is_cell_absent[i]);
    }
    int shortfall = int(RANK - pick_for(count).low);
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        Bits substitute = Bits(shortfall > 0 ? 0 : ~0u);
        items[i].key = mix(items[i].key, substitute, bvec2(is_cell_absent[i]));
        shortfall -= int(is_cell_absent[i]);
    }
    return count;
}

// Sorts all the items but the last, by Parberry's pairwise network (1992). It has as many
// comparisons as the odd-even merge sort of networks.glsl, but one rank depends on fewer of them.
void sort_all_but_last() {
    const uint SORTED = ITEMS - 1;
    [[unroll]] for (uint level = 0; level < ITEMS_LOG2; level++) {
        [[unroll]] for (uint number = 0; number < SORTED / 2; number++) {
            uint i = lower_index(number, 1u << level);
            if (i + (1u << level) < SORTED) {
                order(items[i], items[i + (1u << level)]);
            }
        }
    }
    // Each stride, from the longest, has stages of `steps` strides: 2^k - 1, then half that, to 1.
    uint stride = (1u << ITEMS_LOG2) / 4;
    uint most_steps = 1;
    uint steps = 1;
    [[unroll]] for (uint stage = 0; stage < ITEMS_LOG2 * (ITEMS_LOG2 - 1) / 2; stage++) {
        [[unroll]] for (uint number = 0; number < SORTED / 2; number++) {
            uint i = lower_index(number, stride) + stride;
            if (i + steps * stride < SORTED) {
                order(items[i], items[i + steps * stride]);
            }
        }
        stride = steps == 1 ? stride / 2 : stride;
        most_steps = steps == 1 ? 2 * most_steps + 1 : most_steps;
        steps = steps == 1 ? most_steps : steps / 2;
    }
}

// The last item then needs no network: clamping it between two neighbours gives a rank of them all.
Bits key_at_rank(uint rank) {
    Item item = items[ITEMS - 1];
    if (rank < ITEMS - 1) {
        Item above = items[rank];
        order(item, above);
    }
    if (rank > 0) {
        Item below = items[max(rank, 1) - 1];
        order(below, item);
    }
    return item.key;
}

void main() {
    uint thread = gl_LocalInvocationIndex;
    read_table();
    load_tile(thread);
    [[unroll]] for (uint run = 0; run < RUNS; run++) {
        run_offsets[run] = run_at(run).begin;
    }
    bool all_count = !has_absent_cells;

    uint outputs = table.tile_outputs.value;
    [[dont_unroll]] for (uint number = thread; number < outputs; number += THREADS) {
        Output wanted = output_at(number, output_coordinates(number));
        [[unroll]] for (uint i = 0; i < ITEMS; i++) {
            items[i].key = read_key(place_of(wanted.corner, i));
        }
        uint count = ITEMS;
        [[dont_flatten]] if (!all_count) {
            count = balance_absent_cells(wanted.corner);
        }
        sort_all_but_last();
        Bits low = key_at_rank(RANK);
        if (WRITES_PAIRS) {
            gs_pick pick = pick_for(count);
            Bits next = key_at_rank(min(RANK + 1, ITEMS - 1));
            write_pair(wanted, count, low, mix(low, next, bvec2(pick.high != pick.low)));
        } else if (wanted.position != GS_NO_OUTPUT) {
            write_element(wanted, count, low);
        }
    }
}
