// Copies the keys of a batch of tiles, and marks the cells that count. One thread serves one slot.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "windows/bands.glsl"

shared uint absent_cells[THREADS / 32];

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
        // The sort is stable, so the spare slots end up after every cell.
        Cell cell = Cell(PADDING.key, true);
        if (place < table.tile_cells) {
            cell = cell_at(args.first_tile + tile_in_batch, place);
        }
        store(advance(args.keys, slot, KEY_SIZE), KEY_SIZE, with_tied_zeros(cell.key));
        if (cell.is_cut_off || is_missing(cell.key)) {
            atomicOr(absent_cells[thread / 32], 1u << thread % 32);
        }
    }
    barrier();
    if (is_in_batch && thread % 32 == 0) {
        set_entry(slot / 32, 0).value = uvec2(~absent_cells[thread / 32], 0);
    }
}
