// The elements of sorted rows, as csrc/common/format.h takes them. Include that first.

// The size is not specialized, so that one long compilation serves every dtype.
uint64_t element_at(Row row, uint position) {
    uint size = args.sorted.element_size;
    return packUint2x32(load_element(args.sorted.values, place_in(row, position), size));
}

// NaN and NaT are the last of a sorted row.
uint count_missing(Row row, gs_format format) {
    if (row.size == 0 || !gs_is_missing(element_at(row, row.size - 1), format)) {
        return 0;
    }
    uint first = 0;
    for (uint span = row.size; span > 1; span -= span / 2) {
        uint probe = first + span / 2;
        first = gs_is_missing(element_at(row, probe - 1), format) ? first : probe;
    }
    return row.size - first;
}
