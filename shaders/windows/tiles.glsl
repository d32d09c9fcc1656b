// What every kernel that reads windows starts with: where the cells and the outputs of a tile lie.
// csrc/vulkan/windows/constants.h explains the terms.

#include "vulkan/windows/constants.h"
#define CONSTANTS gs_window_constants
#include "lib/prelude.glsl"
#include "lib/memory.glsl"
#include "lib/items.glsl"
#include "lib/keys.glsl"
#include "ops/borders.h"

layout(buffer_reference, std430, buffer_reference_align = 16) readonly restrict buffer Table {
    gs_window_table head;
    gs_tiled_axis axes[];
};

layout(buffer_reference, std430, buffer_reference_align = 8) readonly restrict buffer Runs {
    gs_offset_run runs[];
};

// Each kernel reads it first. The compiler keeps only the fields that are used.
gs_window_table table;

void read_table() { table = Table(args.table).head; }

gs_tiled_axis axis_at(uint number) { return Table(args.table).axes[number]; }

gs_offset_run run_at(uint number) { return Runs(args.runs).runs[number]; }

// Takes the lowest digit off a number in a mixed radix.
uint take_digit(inout uint number, gs_divisor radix) {
    uint high, low;
    umulExtended(number, radix.multiplier, high, low);
    uint quotient = (high + number) >> radix.shift;
    uint digit = number - quotient * radix.value;
    number = quotient;
    return digit;
}

// Where an element's rank is wanted, -0.0 ties with 0.0. Elsewhere it comes first.
Bits with_tied_zeros(Bits key) {
    bool folds = table.writes == GS_WRITES_RANKS && has_flag(GS_FLOAT_KEYS);
    return mix(key, low_zero(), bvec2(folds && key_equal(key, high_zero())));
}

bool is_missing(Bits key) { return key_less(table.last_present, key); }

// A cell that is cut off has the greatest key, which an integer may have too.
struct Cell {
    Bits key;
    bool is_cut_off;
};

// Finds any cell of any tile, beyond the borders too.
Cell cell_at(uint tile_number, uint place) {
    uint position = 0;
    bool is_constant = false;
    bool is_cut_off = false;
    [[dont_unroll]] for (uint number = 0; number < table.axis_count; number++) {
        gs_tiled_axis axis = axis_at(number);
        uint first_output = take_digit(tile_number, axis.tiles) * axis.tile_outputs.value;
        int coordinate = int(axis.first_output + first_output - axis.before +
                             take_digit(place, axis.tile_cells));
        int source = gs_border_source(axis.border, coordinate, int(axis.source_length));
        is_constant = is_constant || source < 0;
        is_cut_off = is_cut_off || (source < 0 && axis.border == GS_BORDER_CUT_OFF);
        position += uint(max(source, 0)) * axis.source_stride;
    }
    Bits element = load_element(args.source, position, ELEMENT_SIZE);
    Bits key = unfolded_key(mix(element, table.constant, bvec2(is_constant)));
    return Cell(mix(key, PADDING.key, bvec2(is_cut_off)), is_cut_off);
}

struct Output {
    uint corner;   // Of its window.
    uint position; // In the result, or GS_NO_OUTPUT.
    uint number;   // Among all those of the batch's tiles.
};
