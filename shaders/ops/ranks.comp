// Writes the rank of each sorted element where its index points. One thread serves one element.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "vulkan/ops/ranks_constants.h"
#define CONSTANTS gs_ranks_constants
#include "ops/ties.glsl"
#include "lib/halves.glsl"

// The number of the row that holds an element of the array.
uint row_around(uint element) {
    if (is_null(args.sorted.offsets)) {
        uvec2 across = divide(element, args.sorted.inner);
        return across.x / args.sorted.row_length * args.sorted.inner + across.y;
    }
    uint row = 0;
    for (uint step = 1u << findMSB(args.sorted.rows); step > 0; step /= 2) {
        uint probe = min(row + step, args.sorted.rows - 1);
        row = offset_at(probe) <= element ? probe : row;
    }
    return row;
}

// How many equal elements lie next to this one in a direction, up to `most`. The search gallops, so
// an element without ties costs one load.
uint count_ties(Row row, uint position, int direction, uint most, Bits key) {
    uint ties = 0;
    uint step = 1;
    for (bool gallops = true; step != 0; step = gallops ? 2 * step : step / 2) {
        bool is_tie = ties + step <= most &&
                      key_equal(key_at(row, position + uint(direction) * (ties + step)), key);
        ties += is_tie ? step : 0;
        gallops = gallops && is_tie;
    }
    return ties;
}

void main() {
    uint number = group_id() * THREADS + gl_LocalInvocationIndex;
    if (number >= args.count) {
        return;
    }
    bool is_ragged = !is_null(args.sorted.offsets);
    uint row_number = row_around(number);
    Row row = row_at(row_number);
    uint position = divide(number - row.start, args.sorted.inner).x;
    if (position >= row.size) {
        return;
    }
    Bits key = key_at(row, position);
    // Unless NaN is skipped, one anywhere spoils the row, and it would be the last element.
    Bits deciding = args.skips_nan != 0 ? key : key_at(row, row.size - 1);
    bool is_missing = key_less(args.last_present, deciding);

    // An average rank can end in a half, so ranks are computed doubled.
    uint twice = 2 * position + 2;
    if (is_missing && !is_null(args.report)) {
        Word(args.report).value = 1;
    }
    if (!is_missing && args.low_weight != 0) {
        twice -= args.low_weight * count_ties(row, position, -1, position, key);
    }
    if (!is_missing && args.high_weight != 0) {
        twice += args.high_weight * count_ties(row, position, 1, row.size - 1 - position, key);
    }
    if (!is_null(args.tree)) {
        uint first_place = is_ragged ? row.start : row_number * row.size;
        twice = 2 * (count_groups(first_place + position) - count_groups(first_place) + 1);
    }
    // The indices of ragged rows count from the array's start.
    uint index = min(word_at(args.indices, number).value, args.sorted.row_length - 1);
    uint target = (is_ragged ? 0 : row.start) + index * args.sorted.inner;
    WordPair(advance(args.result, target, 8)).value =
        is_missing ? Bits(0, 0x7FF80000u) : half_of(twice);
}
