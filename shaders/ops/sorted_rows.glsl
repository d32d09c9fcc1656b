// The rows of `args.sorted`, equal or ragged, as an operation reads them.

struct Row {
    uint start;
    uint size;
};

// The sort has checked the offsets, but another thread may have changed them since.
uint offset_at(uint number) {
    uint size = args.sorted.offset_size;
    Bits bits = load_element(args.sorted.offsets, number, size);
    return min(size == 8 ? bits.x : bits.y >> (32 - 8 * size), args.sorted.row_length);
}

Row equal_row_at(uint number) {
    uint size = args.sorted.row_length;
    return Row(position_of(number, 0, size, args.sorted.inner), size);
}

Row row_at(uint number) {
    if (is_null(args.sorted.offsets)) {
        return equal_row_at(number);
    }
    uint start = offset_at(number);
    return Row(start, max(offset_at(number + 1), start) - start);
}

uint place_in(Row row, uint position) { return row.start + position * args.sorted.inner; }
