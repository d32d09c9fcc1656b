// Merge path for several runs at once. It cuts the outputs of each merge into tiles, and finds for
// the end of each tile how many of the outputs so far come from every run. Equal keys go in the
// order of their runs. That is the order of their indices, unless a sample sort has shuffled them.
//
// The search is a chain of dependent loads, so a team of WAYS * PROBES threads shortens it. Each
// run has a cursor, which starts at its beginning. In each round the team samples every run at
// PROBES equal steps past its cursor, and the cursors move over the PROBES least of all samples.
// Less than one step of each other run can precede the last of those, so with
//
//     PROBES * step + (WAYS - 1) * (step - 1) <= the items that remain to be taken
//
// no cursor goes too far. About (WAYS - 1) / (PROBES + WAYS - 1) of the rest is left each time.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "vulkan/sort/merge_constants.h"
#define CONSTANTS gs_partition_constants
#include "lib/prelude.glsl"
#include "lib/memory.glsl"
#include "lib/items.glsl"
#include "merge/pass.glsl"
#include "merge/slices.glsl"

const uint PROBES = ITEMS; // A power of two.
const uint TEAM = WAYS * PROBES;

shared uvec2 samples[THREADS]; // A tie-break, then the key's high word.
shared uint low_words[THREADS];
shared uint steps_taken[THREADS / PROBES];
shared uint rounds_needed;

// Rounds a step down to its top two bits. All tiles then sample the same few positions, which stay
// in the cache.
uint round_step(uint longest) {
    uint shift = max(findMSB(longest), 1) - 1;
    return max(longest >> shift << shift, 1);
}

bool follows(uint thread, Item item) {
    Bits key = Bits(WIDE_KEYS ? low_words[thread] : 0, samples[thread].y);
    return pair_less(item, Item(key, samples[thread].x));
}

// Sets `steps_taken` to how many of the team's `steps` least samples each run has. Every thread
// ranks its own sample, by a binary search among the samples of each run. The thread whose rank is
// exactly `steps` has then found those counts.
void take_least_samples(uint team, Item mine, uint steps) {
    uint counts[WAYS];
    uint rank = 0;
    [[unroll]] for (uint way = 0; way < WAYS; way++) {
        uint first = (team * WAYS + way) * PROBES;
        uint next = first;
        [[unroll]] for (uint stride = PROBES / 2; stride > 0; stride /= 2) {
            next += follows(next + stride - 1, mine) ? 0 : stride;
        }
        counts[way] = next - first + uint(!follows(next, mine));
        rank += counts[way];
    }
    if (rank == steps && mine.index != PADDING.index) {
        [[unroll]] for (uint way = 0; way < WAYS; way++) {
            steps_taken[team * WAYS + way] = counts[way];
        }
    }
}

// Takes `remaining` items from the team's runs, and returns where that leaves this thread's run.
// The whole workgroup calls.
uint find_slice_end(uint cursor, uint end, uint remaining) {
    uint thread = gl_LocalInvocationIndex;
    if (thread == 0) {
        rounds_needed = 1;
    }
    barrier();
    for (uint round = 0; round < rounds_needed; round++) {
        uint step = round_step((remaining + WAYS - 1) / (PROBES + WAYS - 1));
        uint steps = min(remaining, PROBES);
        uint reach = cursor + (thread % PROBES + 1) * step;
        Item mine = PADDING;
        if (reach <= end && steps > 0) {
            mine = Item(key_before(reach), thread);
            if (INDEXED && args.is_shuffled != 0) {
                mine.index = word_at(args.source.indices, reach - 1).value;
            }
        }
        samples[thread] = uvec2(mine.index, mine.key.y);
        if (WIDE_KEYS) {
            low_words[thread] = mine.key.x;
        }
        barrier();

        take_least_samples(thread / TEAM, mine, steps);
        remaining -= steps * step;
        if (remaining > 0 && thread % TEAM == 0) {
            atomicMax(rounds_needed, round + 2);
        }
        barrier();
        // Only input that another thread changes meanwhile can lead past the end.
        cursor += steps > 0 ? min(steps_taken[thread / PROBES] * step, end - cursor) : 0;
    }
    return cursor;
}

void main() {
    uint thread = gl_LocalInvocationIndex;
    uint merged = min(args.pass.run * args.pass.ways, args.pass.row_length);
    uint tiles_per_merge = ceil_div(merged, args.tile_length);
    uint tiles_per_row = args.pass.row_length / merged * tiles_per_merge +
                         ceil_div(args.pass.row_length % merged, args.tile_length);
    uint tile = group_id() * (THREADS / TEAM) + thread / TEAM;
    bool exists = tile < args.pass.rows * tiles_per_row;
    uint in_row = tile % tiles_per_row;
    uint row = min(tile / tiles_per_row, args.pass.rows - 1);
    // Segments are planned as rows of the longest one's length, and a shorter one has empty tiles.
    bool is_listed = !is_null(args.segments);
    uvec2 span = is_listed ? span_at(args.segments, row).value : span_of_row(row);
    span.y = min(span.y, args.pass.row_length);
    Merge merge = find_merge(row, span, in_row / tiles_per_merge);
    uint begin = min(in_row % tiles_per_merge * args.tile_length, merge.size);
    uint end = min(begin + args.tile_length, merge.size);

    uint way = thread % TEAM / PROBES;
    uint first = run_begin(merge, way);
    uint last = run_begin(merge, way + 1);
    bool takes_all = end == merge.size;
    uint slice_end = find_slice_end(takes_all ? last : first, last, exists && !takes_all ? end : 0);
    if (!exists || thread % PROBES != 0) {
        return;
    }

    // Where one tile's slice ends, the next tile's begins.
    if (way == 0) {
        uint position = output_position(merge, begin, args.target_inner);
        header_of(tile).value =
            is_listed ? uvec4(merge.begin + begin, end - begin, span.x / args.original_length, 0)
                      : uvec4(position, end - begin, row, 0);
    }
    if (begin == 0) {
        Word(slice_address(tile, way)).value = first;
    }
    Word(advance(slice_address(tile, way), 1, 4)).value = slice_end;
    if (end < merge.size) {
        Word(slice_address(tile + 1, way)).value = slice_end;
    }
}
