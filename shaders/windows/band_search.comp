// Finds windows' results by the sets of bands.glsl. One thread serves one output: it bisects the
// bands for the one that holds the wanted member, and then looks through that band alone.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "windows/bands.glsl"

const uint SCAN_WORDS = 1;
#include "windows/ranked.glsl"

// Of the window that the thread is serving.
uint first_slot; // Of its tile, in the batch.
uint corner;

uint count_before_offset(uint offset, uint set) {
    uint slot = first_slot + corner + offset;
    uvec2 entry = set_entry(slot / 32, set).value;
    return entry.y + bitCount(entry.x & (1u << slot % 32) - 1);
}

uint count_in_run(uint number, uint set) {
    gs_offset_run run = run_at(number);
    return count_before_offset(run.end, set) - count_before_offset(run.begin, set);
}

// How many of the window's cells are in a set. Four runs at a time keep more loads in flight.
uint count_in_window(uint set) {
    uint count = 0;
    uint run = 0;
    [[dont_unroll]] for (; run + 4 <= table.run_count; run += 4) {
        [[unroll]] for (uint i = 0; i < 4; i++) {
            count += count_in_run(run + i, set);
        }
    }
    [[dont_unroll]] for (; run < table.run_count; run++) {
        count += count_in_run(run, set);
    }
    return count;
}

// A window of one run is a range of offsets. Any other has a bit for each offset within its span.
uint members_in_word(uint word) {
    Address word_places = advance(args.sorted_places, first_slot + 32 * word, 4);
    uint offsets[32];
    uint members = 0;
    [[unroll]] for (uint first = 0; first < 32; first += 4) {
        uvec4 places = Block(advance(word_places, first, 4)).value;
        [[unroll]] for (uint i = 0; i < 4; i++) {
            offsets[first + i] = places[i] - corner;
            members |= offsets[first + i] < table.span ? 1u << (first + i) : 0;
        }
    }
    [[dont_flatten]] if (!is_null(args.footprint_bits)) {
        uint marked = 0;
        [[unroll]] for (uint i = 0; i < 32; i++) {
            uint offset = min(offsets[i], table.span);
            marked |= (word_at(args.footprint_bits, offset / 32).value >> offset % 32 & 1) << i;
        }
        members = marked;
    }
    return members;
}

Start start_for_member(uint k) {
    uint low = 0;
    uint members = 0;
    [[dont_unroll]] for (uint high = table.bands; high - low > 1;) {
        uint probe = (low + high) / 2;
        uint earlier = count_in_window(probe);
        bool is_reached = earlier <= k;
        low = is_reached ? probe : low;
        high = is_reached ? high : probe;
        members = is_reached ? earlier : members;
    }
    return Start(low * table.band_words, members);
}

Start start_for_rank(uint rank) {
    uint band = rank / 32 / table.band_words;
    return Start(band * table.band_words, band == 0 ? 0 : count_in_window(band));
}

uint count_present() { return count_in_window(0); }

Bits key_at_place(uint place) { return load_element(args.keys, first_slot + place, KEY_SIZE); }

Bits own_key_at(uint place) { return key_at_place(place); }

Bits key_at_rank(uint rank) {
    return key_at_place(word_at(args.sorted_places, first_slot + rank).value);
}

// The output of that number in a tile, with any number of axes.
Output locate_output(uint tile_number, uint output_in_tile, uint number) {
    Output found = Output(0, 0, number);
    uint place_stride = 1;
    bool is_in_array = true;
    [[dont_unroll]] for (uint axis_number = 0; axis_number < table.axis_count; axis_number++) {
        gs_tiled_axis axis = axis_at(axis_number);
        uint within = take_digit(output_in_tile, axis.tile_outputs);
        uint coordinate = take_digit(tile_number, axis.tiles) * axis.tile_outputs.value + within;
        is_in_array = is_in_array && coordinate < axis.outputs;
        found.corner += within * place_stride;
        found.position += coordinate * axis.result_stride;
        place_stride *= axis.tile_cells.value;
    }
    found.position = is_in_array ? found.position : GS_NO_OUTPUT;
    return found;
}

void main() {
    read_table();
    uint number = group_id() * THREADS + gl_LocalInvocationIndex;
    uint tile_in_batch = number;
    uint output_in_tile = take_digit(tile_in_batch, table.tile_outputs);
    if (tile_in_batch < args.tiles) {
        Output wanted = locate_output(args.first_tile + tile_in_batch, output_in_tile, number);
        first_slot = tile_in_batch * table.tile_slots.value;
        corner = wanted.corner;
        serve_window(wanted);
    }
}
