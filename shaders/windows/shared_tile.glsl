// Brings a tile's keys into the shared memory of the workgroup that serves it, in order of place.
// The kernel defines LOADS, the most cells for each thread, and AXES, the number of axes along
// which the tile has more than one cell.

// The first of the array's axes, as far as they concern this tile.
gs_divisor tile_cells[GS_WORKGROUP_AXES];
gs_divisor tile_outputs[GS_WORKGROUP_AXES];
uvec3 result_strides;
uvec3 outputs_in_array; // Fewer than `tile_outputs` at the array's far ends.
uint first_result;

shared bool has_absent_cells;
shared uint cut_off_cells[THREADS * LOADS / 32]; // A bit for each place.

uint tile_number() { return args.first_tile + group_id(); }

uvec3 coordinates_of(uint number, gs_divisor extents[GS_WORKGROUP_AXES]) {
    uvec3 coordinates = uvec3(0);
    [[unroll]] for (uint axis = 0; axis < AXES; axis++) {
        coordinates[axis] = axis == AXES - 1 ? number : take_digit(number, extents[axis]);
    }
    return coordinates;
}

uint offset_of(uvec3 coordinates, uvec3 strides) {
    uvec3 terms = coordinates * strides;
    return terms.x + terms.y + terms.z;
}

// Finds the tile's first output and first cell. False if any of its cells is beyond a border.
bool locate_tile(out uint first_source) {
    uint rest = tile_number();
    bool is_inside = true;
    first_source = 0;
    first_result = 0;
    outputs_in_array = uvec3(1);
    [[dont_unroll]] for (uint number = 0; number < table.axis_count; number++) {
        gs_tiled_axis axis = axis_at(number);
        uint first_output = take_digit(rest, axis.tiles) * axis.tile_outputs.value;
        int first_cell = int(axis.first_output + first_output - axis.before);
        int end_cell = first_cell + int(axis.tile_cells.value);
        is_inside = is_inside && first_cell >= 0 && end_cell <= int(axis.source_length);
        first_source += uint(first_cell) * axis.source_stride;
        first_result += first_output * axis.result_stride;
        outputs_in_array = mix(outputs_in_array, uvec3(axis.outputs - first_output),
                               equal(uvec3(number), uvec3(0, 1, 2)));
    }
    return is_inside;
}

// The common case needs no border's arithmetic, and issues all its loads before it needs the first.
// Returns whether the thread met a NaN or NaT.
bool load_inner_tile(uint thread, uint first_source) {
    uvec3 strides =
        uvec3(axis_at(0).source_stride, axis_at(1).source_stride, axis_at(2).source_stride);
    Bits elements[LOADS];
    [[unroll]] for (uint i = 0; i < LOADS; i++) {
        uint place = min(thread + i * THREADS, table.tile_cells - 1);
        uint position = first_source + offset_of(coordinates_of(place, tile_cells), strides);
        elements[i] = load_element(args.source, position, ELEMENT_SIZE);
    }
    bool has_missing = false;
    [[unroll]] for (uint i = 0; i < LOADS; i++) {
        Bits key = unfolded_key(elements[i]);
        has_missing = any(bvec2(has_missing, is_missing(key)));
        write_key(thread + i * THREADS, key);
    }
    return has_missing;
}

// Returns whether the thread met a cell that is absent.
bool load_border_tile(uint thread) {
    bool has_absent = false;
    [[dont_unroll]] for (uint place = thread; place < table.tile_cells; place += THREADS) {
        Cell cell = cell_at(tile_number(), place);
        write_key(place, cell.key);
        if (cell.is_cut_off) {
            atomicOr(cut_off_cells[place / 32], 1u << place % 32);
        }
        has_absent = has_absent || cell.is_cut_off || is_missing(cell.key);
    }
    return has_absent;
}

// The whole workgroup calls.
void load_tile(uint thread) {
    for (uint word = thread; word < cut_off_cells.length(); word += THREADS) {
        cut_off_cells[word] = 0;
    }
    if (thread == 0) {
        has_absent_cells = false;
    }
    barrier();
    [[unroll]] for (uint axis = 0; axis < GS_WORKGROUP_AXES; axis++) {
        tile_cells[axis] = axis_at(axis).tile_cells;
        tile_outputs[axis] = axis_at(axis).tile_outputs;
        result_strides[axis] = axis_at(axis).result_stride;
    }
    uint first_source;
    bool is_inside = locate_tile(first_source);
    if (is_inside ? load_inner_tile(thread, first_source) : load_border_tile(thread)) {
        has_absent_cells = true;
    }
    barrier();
}

// Whether the cell at `place`, whose key is given, does not count.
bool is_absent(uint place, Bits key) {
    return any(bvec2(is_missing(key), (cut_off_cells[place / 32] >> place % 32 & 1) != 0));
}

// The tile's output of that number, at those coordinates.
Output output_at(uint number, uvec3 coordinates) {
    uvec3 place_strides = uvec3(1, tile_cells[0].value, tile_cells[0].value * tile_cells[1].value);
    bool is_in_array = all(lessThan(coordinates, outputs_in_array));
    uint position = first_result + offset_of(coordinates, result_strides);
    return Output(offset_of(coordinates, place_strides), is_in_array ? position : GS_NO_OUTPUT,
                  group_id() * table.tile_outputs.value + number);
}
