// Writes the result of a window whose cells have been picked.

layout(buffer_reference, std430, buffer_reference_align = 16) readonly restrict buffer Picks {
    gs_pick picks[];
};

layout(buffer_reference, std430, buffer_reference_align = 8) writeonly restrict buffer Pairs {
    gs_pair pairs[];
};

bool has_result(uint count) { return count >= table.least_count; }

// For a count with no result, it is the pick of the least count that has one.
gs_pick pick_for(uint count) {
    return Picks(args.picks).picks[max(count, table.least_count) - table.least_count];
}

void write_pair(Output wanted, uint count, Bits low_key, Bits high_key) {
    Pairs(args.pairs).pairs[wanted.number] =
        gs_pair(decode(low_key), decode(high_key), count, wanted.position);
}

void write_element(Output wanted, uint count, Bits key) {
    store(advance(args.result, wanted.position, ELEMENT_SIZE), ELEMENT_SIZE,
          mix(table.missing, decode(key), bvec2(has_result(count))));
}
