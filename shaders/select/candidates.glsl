// Loads the keys of `args.source`, a tile at a time, in the striped layout.
//
// A row's candidates are numbered in the order of their positions. If they are whole rows, that
// number is the position; otherwise a list of cells leads from one to the other.

#include "lib/prelude.glsl"
#include "lib/memory.glsl"
#include "lib/items.glsl"
#include "lib/keys.glsl"
#include "lib/stripes.glsl"

layout(constant_id = 5) const bool HAS_CELLS = false;

struct Row {
    uint number;
    uint start;
    uint size;
    uint candidates; // With cells this may include some slots past the row's end.
};

Bits keys[ITEMS]; // ITEMS is at most 32.
uint present;     // A bit for each of `keys` that is a candidate.

// The same for every row of a dispatch, so that each gets equally many workgroups.
uint most_candidates() {
    return HAS_CELLS ? args.source.cell_count << args.source.cell_bits : args.source.row_length;
}

Row row_at(uint number) {
    uvec2 span = is_null(args.source.spans)
                     ? uvec2(position_of(number, 0, args.source.row_length, args.source.inner),
                             args.source.row_length)
                     : span_at(args.source.spans, number).value;
    return Row(number, span.x, span.y, HAS_CELLS ? most_candidates() : span.y);
}

uint position_in(Row row, uint candidate) {
    if (!HAS_CELLS) {
        return candidate;
    }
    uint bits = args.source.cell_bits;
    uint listed = min(candidate >> bits, args.source.cell_count - 1);
    uint cell = word_at(args.source.cells, row.number * args.source.cell_count + listed).value;
    return cell << bits | candidate & (1u << bits) - 1;
}

Bits element_at(Row row, uint position) {
    uint offset = min(position, row.size - 1) * (HAS_CELLS ? args.source.inner : 1);
    return load_element(args.source.elements, row.start + offset, ELEMENT_SIZE);
}

// Loads the candidates from `first` on, as far as `end` or a whole tile. Slots that are left get
// the key of `filler`, an element.
void load_tile(uint thread, Row row, uint first, uint end, Bits filler) {
    Sweep sweep = striped_sweep(thread, row.start + first, min(end - first, TILE));
    uint own_count = clamp(sweep.reach / int(THREADS), 0, int(ITEMS));
    present = own_count == 0 ? 0 : ~0u >> 32 - own_count;
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        if (HAS_CELLS) {
            uint position = position_in(row, first + striped_slot(thread, i));
            present &= position < row.size ? ~0u : ~(1u << i);
            keys[i] = element_at(row, position);
        } else {
            Address address = sweep_address(sweep, args.source.elements, i, ELEMENT_SIZE);
            keys[i] = reaches(sweep, i) ? load(address, ELEMENT_SIZE) : filler;
        }
    }
    // Encoding comes second, so that all the loads are in flight together.
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        keys[i] = encode(keys[i]);
    }
}

bool is_present(uint i) { return (present & 1u << i) != 0; }
