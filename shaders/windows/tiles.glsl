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

// Where a cell's element comes from. A cell that is cut off gets the greatest key, which an integer
// may have too, so the kernels keep track of such cells.
struct Origin {
    uint position;   // In the source. It is valid for every cell, so that loads need no test.
    bool is_beyond;  // Whether it lies beyond a border that repeats no element.
    bool is_cut_off; // Whether such a border cuts it off. If not, the cell is the constant.
};

// Takes one more axis into account, on which the cell has that coordinate in the source.
void add_axis(inout Origin origin, gs_tiled_axis axis, int coordinate) {
    int source = gs_border_source(axis.border, coordinate, int(axis.source_length));
    origin.position += uint(max(source, 0)) * axis.source_stride;
    origin.is_beyond = origin.is_beyond || source < 0;
    origin.is_cut_off = origin.is_cut_off || (source < 0 && axis.border == GS_BORDER_CUT_OFF);
}

// The coordinate in the source of the first cell of the tile that starts at an output.
int first_cell_at(gs_tiled_axis axis, uint first_output) {
    return int(axis.first_output + first_output - axis.before);
}

Bits key_beyond_border(Origin origin) {
    return mix(unfolded_key(table.constant), PADDING.key, bvec2(origin.is_cut_off));
}

struct Output {
    uint corner;   // Of its window.
    uint position; // In the result, or GS_NO_OUTPUT.
    uint number;   // Among all those of the batch's tiles.
};
