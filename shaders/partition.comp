// Finds the split at the end of each tile of a merge pass: how many items of each run precede that
// diagonal. One thread serves one tile. Equal keys go in the order of their runs.
//
// With r items still to take from k runs, look ceil(r / k) items ahead in each. Fewer than r items
// can precede the least of those, so its run advances that far. Each round takes 1 / k of the rest.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "sort.glsl"
#include "merges.glsl"

void main() {
    uint number = group_id() * THREADS + gl_LocalInvocationIndex;
    if (number >= pass.rows * tiles_per_row()) {
        return;
    }
    MergeTile tile = find_tile(number);
    uint runs = ceil_div(tile.merge.size, pass.run);

    // A merge's last diagonal takes everything, with no search.
    bool takes_all = tile.end == tile.merge.size;
    uint taken[WAYS];
    [[unroll]] for (uint way = 0; way < WAYS; way++) {
        taken[way] = takes_all ? run_length(tile.merge, way) : 0;
    }

    for (uint remaining = takes_all ? 0 : tile.end; remaining > 0;) {
        uint step = ceil_div(remaining, runs);
        Bits ahead[WAYS];
        [[unroll]] for (uint way = 0; way < WAYS; way++) {
            ahead[way] = Bits(0);
            if (taken[way] + step <= run_length(tile.merge, way)) {
                ahead[way] = load_key(run_begin(tile.merge, way) + taken[way] + step - 1);
            }
        }
        uint winner = WAYS;
        Bits least = Bits(0);
        [[unroll]] for (uint way = 0; way < WAYS; way++) {
            bool within = taken[way] + step <= run_length(tile.merge, way);
            if (within && (winner == WAYS || key_less(ahead[way], least))) {
                winner = way;
                least = ahead[way];
            }
        }
        [[unroll]] for (uint way = 0; way < WAYS; way++) {
            taken[way] += way == winner ? step : 0;
        }
        remaining -= step;
    }

    [[unroll]] for (uint way = 0; way < WAYS; way++) {
        store_word(pass.splits, number * WAYS + way, taken[way]);
    }
}
