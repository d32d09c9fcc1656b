// The first pass: turns elements into items and sorts each run of `pass.run` within a workgroup.
//
// A tile is a window on the (outer, length, inner) array: `tile_width` neighbouring rows wide, and
// either one run long or, when it spans all of `inner`, `tile_slabs` whole rows long. The window
// is copied to and from shared memory in the array's own order, so accesses coalesce on any axis.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "sort.glsl"
#include "merge_path.glsl"
#include "networks.glsl"

struct Window {
    uint first_row;
    uint run_number;
    uint columns; // Those of `tile_width` that lie within the array.
    uint slabs;   // Likewise of `tile_slabs`.
};

Window find_window() {
    uint across = ceil_div(pass.source_inner, pass.tile_width);
    uint runs = ceil_div(pass.source_length, pass.run);
    uint column = group_id() % across * pass.tile_width;
    uint slab = group_id() / across / runs * pass.tile_slabs;
    return Window(slab * pass.source_inner + column, group_id() / across % runs,
                  min(pass.tile_width, pass.source_inner - column),
                  min(pass.tile_slabs, pass.rows / pass.source_inner - slab));
}

// A thread's share of a window's copy: slots thread, thread + THREADS, ... below `slots`.
struct Sweep {
    uint position;
    uint step;
    uint slots;
};

// A window narrower than `inner` has a width that divides THREADS, so a thread keeps its column.
Sweep plan_sweep(uint thread, Window window, uint corner, uint run_length, uint inner) {
    uint width = pass.tile_width;
    uint column = thread % width;
    return Sweep(corner + thread / width * inner + column,
                 width == inner ? THREADS : THREADS / width * inner,
                 column < window.columns ? window.slabs * run_length * width : 0);
}

void load_window(uint thread, Window window, uint run_length) {
    uint corner = position_of(window.first_row, window.run_number * pass.run, pass.source_length,
                              pass.source_inner);
    Sweep sweep = plan_sweep(thread, window, corner, run_length, pass.source_inner);
    // All loads are issued before the first is needed.
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        items[i].key = Bits(0);
        if (thread + i * THREADS < sweep.slots) {
            items[i].key =
                load_element(pass.source_keys, sweep.position + i * sweep.step, ELEMENT_SIZE);
        }
    }
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        write_key(padded(thread) + i * padded(THREADS), items[i].key);
    }
}

void store_window(uint thread, Window window, uint kept) {
    uint corner = target_position(window.first_row, window.run_number * pass.kept_run);
    Sweep sweep = plan_sweep(thread, window, corner, kept, pass.target_inner);
    uint width = pass.tile_width;
    uint position = sweep.position;
    for (uint slot = thread; slot < sweep.slots; slot += THREADS) {
        Item item = read_item(padded(slot));
        // Finding the row takes divisions, and only shared keys need it.
        uint row = window.first_row;
        if (has_flag(WRITES_KEYS) && is_shared(item.key)) {
            row += slot / (kept * width) * width + slot % width;
        }
        store_item(position, item, row);
        position += sweep.step;
    }
}

void main() {
#ifdef FAST
    // Lanes need not follow gl_LocalInvocationIndex.
    uint thread = gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID;
#else
    uint thread = gl_LocalInvocationIndex;
#endif
    Window window = find_window();
    uint run_begin = window.run_number * pass.run;
    uint run_length = min(pass.run, pass.source_length - run_begin);
    load_window(thread, window, run_length);

    // Each row of the window has a team of consecutive threads.
    uint width = pass.tile_width;
    uint team_size = pass.tile_length / ITEMS;
    uint team = thread / team_size;
    uint member = thread % team_size;
    uint slab = team / width;
    uint column = team % width;
    bool has_row = slab < window.slabs && column < window.columns;

    barrier();
    uint first_slot = (slab * run_length + member) * width + column;
    uint available = has_row ? run_length : 0;
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        uint element = member + i * team_size;
        items[i] = PADDING;
        if (element < available) {
            Bits bits = read_key(padded(first_slot + i * team_size * width));
            items[i] = Item(encode(bits), run_begin + element);
        }
    }

    sort_thread();
#ifdef FAST
    if (ITEMS == 1u << ITEMS_LOG2) {
        merge_lanes(pass.shuffle_lanes);
    }
#endif
    uint team_end = has_row ? thread - member + team_size : 0;
    [[dont_unroll]] for (uint span = pass.shuffle_lanes; span < team_size; span *= 2) {
        uint first = thread - (member & (2 * span - 1));
        merge_threads(thread, first, min(first + span, team_end), min(first + 2 * span, team_end));
    }

    barrier();
    uint kept = min(run_length, pass.kept_run);
    uint wanted = has_row ? count_within(member * ITEMS, ITEMS, kept) : 0;
    first_slot = (slab * kept + member * ITEMS) * width + column;
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        if (i < wanted) {
            write_item(padded(first_slot + i * width), items[i]);
        }
    }
    barrier();
    store_window(thread, window, kept);
}
