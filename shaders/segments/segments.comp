// The first pass of a merge sort where tile.comp does not serve: over listed segments, or over
// rows of items that a selection has kept. Each team of threads sorts one run, which is a whole
// segment or a tile's worth of a longer one.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "vulkan/sort/segments_constants.h"
#define CONSTANTS gs_segments_constants
#include "lib/thread_items.glsl"
#include "lib/team_sort.glsl"

// The run's span, and its row. The span is empty for a team that has no run.
uvec3 find_run(uint team, uint teams) {
    uvec2 by_run = divide(group_id(), args.runs_per_segment);
    uint number = by_run.x * teams + team;
    if (team >= teams || number >= args.count) {
        return uvec3(0);
    }
    bool is_listed = !is_null(args.segments);
    uvec2 segment =
        is_listed ? span_at(args.segments, number).value : uvec2(number, 1) * args.longest;
    segment.y = min(segment.y, args.longest);
    uint skipped = min(by_run.y * args.run, segment.y);
    return uvec3(segment.x + skipped, min(args.run, segment.y - skipped),
                 is_listed ? segment.x / args.target.original_length : number);
}

void main() {
    // Longer segments of the class may need runs that this one lacks.
    if (args.teams == 1 && find_run(0, 1).y == 0) {
        return;
    }
    uint thread = thread_in_lane_order();
    uvec2 by_team = divide(thread, args.team_size);
    uint member = by_team.y;
    uvec3 run = find_run(by_team.x, args.teams);
    uint row = run.z;

    // A team's members take every `team_size`th item, so that they touch memory side by side.
    uint own_count = ceil_div(run.y - min(member, run.y), args.team_size);
    Sweep sweep = Sweep(run.x + member, args.team_size, int(own_count * THREADS));
    load_keys(sweep, args.source.keys);
    load_indices(sweep, args.source.indices, row * args.target.original_length);
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        items[i] = choose(reaches(sweep, i), items[i], PADDING);
    }

    sort_team(thread, member, args.team_size, args.shuffle_lanes, run.y > 0, run.y);
    decode_items(row);

    barrier();
    write_items(thread * ITEMS, true);
    barrier();
    uint first_slot = (thread - member) * ITEMS + member;
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        items[i] = read_item(shared_index(min(first_slot + i * args.team_size, TILE - 1)));
    }
    store_items(sweep);
}
