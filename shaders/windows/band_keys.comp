// Copies the keys of a batch of tiles, and marks the cells that count. One thread serves one slot.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "windows/bands.glsl"

shared uint absent_cells[THREADS / 32];

Origin origin_of(uint tile_number, uint place) {
    Origin origin = Origin(0, false, false);
    [[dont_unroll]] for (uint number = 0; number < table.axis_count; number++) {
        gs_tiled_axis axis = axis_at(number);
        uint first_output = take_digit(tile_number, axis.tiles) * axis.tile_outputs.value;
        int within = int(take_digit(place, axis.tile_cells));
        add_axis(origin, axis, first_cell_at(axis, first_output) + within);
    }
    return origin;
}

void main() {
    read_table();
    uint thread = gl_LocalInvocationIndex;
    uint slot = group_id() * THREADS + thread;
    uint tile_in_batch = slot;
    uint place = take_digit(tile_in_batch, table.tile_slots);
    bool is_in_batch = tile_in_batch < args.tiles;
    if (thread % 32 == 0) {
        absent_cells[thread / 32] = 0;
    }
    barrier();

    if (is_in_batch) {
        // The spare slots count as cut off. The sort is stable, so they end up after every cell.
        Origin origin = Origin(0, true, true);
        if (place < table.tile_cells) {
            origin = origin_of(args.first_tile + tile_in_batch, place);
        }
        Bits key = unfolded_key(load_element(args.source, origin.position, ELEMENT_SIZE));
        key = mix(key, key_beyond_border(origin), bvec2(origin.is_beyond));
        store(advance(args.keys, slot, KEY_SIZE), KEY_SIZE, with_tied_zeros(key));
        if (origin.is_cut_off || is_missing(key)) {
            atomicOr(absent_cells[thread / 32], 1u << thread % 32);
        }
    }
    barrier();
    if (is_in_batch && thread % 32 == 0) {
        set_entry(slot / 32, 0).value = uvec2(~absent_cells[thread / 32], 0);
    }
}
