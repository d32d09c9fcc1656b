// Merges one tile: the slices of up to WAYS runs between two splits.
//
// Each pair of slices gets as many threads as its items need. They load the pair and merge it, and
// then neighbouring teams merge until one run is left. So a pass over memory does several levels.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "sort.glsl"
#include "merge_path.glsl"
#include "merges.glsl"

const uint PAIRS = WAYS / 2;

struct Slice {
    uint begin;
    uint size;
};

shared Slice slices[WAYS];

Slice find_slice(MergeTile tile, uint way) {
    uint begin = tile.begin == 0 ? 0 : load_word(pass.splits, (group_id() - 1) * WAYS + way);
    uint end = load_word(pass.splits, group_id() * WAYS + way);
    return Slice(run_begin(tile.merge, way) + begin, end - min(begin, end));
}

// Lays the pair out for merge_runs, with padding between the two to fill the team's slots.
void load_pair(uint thread, uint first, uint end, Slice left, Slice right) {
    uint team_size = end - first;
    uint last_slot = team_size * ITEMS - 1;
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        uint slot = thread - first + i * team_size;
        bool is_left = slot < left.size;
        items[i] = PADDING;
        if (is_left || last_slot - slot < right.size) {
            items[i] = load_item(is_left ? left.begin + slot : right.begin + last_slot - slot);
        }
    }
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        write_item(cell_of(first * ITEMS + thread - first + i * team_size), items[i]);
    }
}

void main() {
    uint thread = gl_LocalInvocationIndex;
    MergeTile tile = find_tile(group_id());
    uint size = tile.end - tile.begin;
    if (thread < WAYS) {
        slices[thread] = find_slice(tile, thread);
    }
    barrier();

    // Team p is threads [bounds[p], bounds[p + 1]).
    uint bounds[PAIRS + 1];
    bounds[0] = 0;
    uint total = 0;
    uint pair = 0;
    uint first = 0;
    uint end = 0;
    [[unroll]] for (uint p = 0; p < PAIRS; p++) {
        uint pair_size = slices[2 * p].size + slices[2 * p + 1].size;
        total += pair_size;
        bounds[p + 1] = bounds[p] + ceil_div(pair_size, ITEMS);
        if (thread >= bounds[p]) {
            pair = p;
            first = bounds[p];
            end = bounds[p + 1];
        }
    }
    // Splits cross only if the caller let another thread write to the buffers meanwhile.
    if (total != size) {
        return;
    }

    Slice left = slices[2 * pair];
    if (thread < end) {
        load_pair(thread, first, end, left, slices[2 * pair + 1]);
    }
    barrier();
    if (thread < end) {
        merge_runs(first * ITEMS, first * ITEMS + left.size, end * ITEMS, (thread - first) * ITEMS);
    }

    [[dont_unroll]] for (uint span = 1; 2 * span < pass.ways; span *= 2) {
        uint first_pair = pair & ~(2 * span - 1);
        uint middle = 0;
        [[unroll]] for (uint p = 0; p <= PAIRS; p++) {
            first = p <= first_pair ? bounds[p] : first;
            middle = p <= first_pair + span ? bounds[p] : middle;
            end = p <= first_pair + 2 * span ? bounds[p] : end;
        }
        merge_threads(thread, first, middle, end);
    }

    barrier();
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        write_item(cell_of(thread * ITEMS + i), items[i]);
    }
    barrier();
    uint position = output_position(tile.merge, tile.begin + thread);
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        if (thread + i * THREADS < size) {
            store_item(position + i * THREADS * pass.target_inner,
                       read_item(cell_of(thread) + i * cell_of(THREADS)), tile.merge.row);
        }
    }
}
