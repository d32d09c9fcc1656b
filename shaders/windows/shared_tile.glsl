// Brings a tile's keys into the shared memory of the workgroup that serves it, in order of place.
// The kernel defines LOADS, the most cells for each thread, and AXES, the number of axes along
// which the tile has more than one cell.

// Those axes, and where the workgroup's tile lies along them.
gs_tiled_axis axes[GS_WORKGROUP_AXES];
ivec3 first_cell;
uvec3 outputs_in_array; // Fewer than the tile has room for, at the array's far ends.

uint source_start; // The position that the other axes contribute.
uint first_result;

shared bool has_absent_cells;
shared uint cut_off_cells[THREADS * LOADS / 32]; // A bit for each place.

// One field of each of the axes.
#define ALONG_AXES(field) uvec3(axes[0].field, axes[1].field, axes[2].field)

uvec3 coordinates_of(uint number, gs_divisor first_extent, gs_divisor second_extent) {
    uint x = AXES == 1 ? number : take_digit(number, first_extent);
    uint y = AXES == 1 ? 0 : AXES == 2 ? number : take_digit(number, second_extent);
    return uvec3(x, y, AXES == 3 ? number : 0);
}

uvec3 cell_coordinates(uint place) {
    return coordinates_of(place, axes[0].tile_cells, axes[1].tile_cells);
}

uvec3 output_coordinates(uint number) {
    return coordinates_of(number, axes[0].tile_outputs, axes[1].tile_outputs);
}

uint offset_of(uvec3 coordinates, uvec3 strides) {
    uvec3 terms = coordinates * strides;
    return terms.x + terms.y + terms.z;
}

void locate_tile() {
    uint rest = args.first_tile + group_id();
    source_start = 0;
    first_result = 0;
    [[unroll]] for (uint number = 0; number < GS_WORKGROUP_AXES; number++) {
        gs_tiled_axis axis = axes[number] = axis_at(number);
        uint first_output = take_digit(rest, axis.tiles) * axis.tile_outputs.value;
        first_cell[number] = first_cell_at(axis, first_output);
        outputs_in_array[number] = axis.outputs - first_output;
        source_start += number < AXES ? 0 : uint(first_cell[number]) * axis.source_stride;
        first_result += first_output * axis.result_stride;
    }
    [[dont_unroll]] for (uint number = GS_WORKGROUP_AXES; number < table.axis_count; number++) {
        gs_tiled_axis axis = axis_at(number);
        uint coordinate = take_digit(rest, axis.tiles);
        source_start += (axis.first_output + coordinate) * axis.source_stride;
        first_result += coordinate * axis.result_stride;
    }
}

bool crosses_border() {
    ivec3 end_cell = first_cell + ivec3(ALONG_AXES(tile_cells.value));
    return any(lessThan(first_cell, ivec3(0))) ||
           any(greaterThan(end_cell, ivec3(ALONG_AXES(source_length))));
}

// A cell's position in the source, if it lies within the borders.
uint inner_position_of(uint place) {
    uvec3 strides = ALONG_AXES(source_stride);
    uvec3 first = uvec3(first_cell.x, AXES > 1 ? first_cell.y : 0, AXES > 2 ? first_cell.z : 0);
    return source_start + offset_of(first, strides) + offset_of(cell_coordinates(place), strides);
}

Origin origin_of(uint place) {
    ivec3 coordinates = first_cell + ivec3(cell_coordinates(place));
    Origin origin = Origin(source_start, false, false);
    [[unroll]] for (uint axis = 0; axis < AXES; axis++) {
        add_axis(origin, axes[axis], coordinates[axis]);
    }
    return origin;
}

// The arithmetic of borders is too long to unroll, so this leaves its results in shared memory.
// Returns whether any of the thread's cells lies beyond a border that repeats no element.
bool map_border_tile(uint thread, out uint positions[LOADS]) {
    bool has_cell_beyond = false;
    [[dont_unroll]] for (uint place = thread; place < THREADS * LOADS; place += THREADS) {
        Origin origin = origin_of(min(place, table.tile_cells - 1));
        tile[place] = origin.position;
        has_cell_beyond = has_cell_beyond || origin.is_beyond;
    }
    [[unroll]] for (uint i = 0; i < LOADS; i++) {
        positions[i] = tile[thread + i * THREADS];
    }
    return has_cell_beyond;
}

// Issues all the loads before it needs the first.
void load_keys_at(uint thread, uint positions[LOADS]) {
    Bits elements[LOADS];
    [[unroll]] for (uint i = 0; i < LOADS; i++) {
        elements[i] = load_element(args.source, positions[i], ELEMENT_SIZE);
    }
    bool has_missing = false;
    [[unroll]] for (uint i = 0; i < LOADS; i++) {
        Bits key = unfolded_key(elements[i]);
        has_missing = any(bvec2(has_missing, is_missing(key)));
        write_key(thread + i * THREADS, key);
    }
    if (has_missing) {
        has_absent_cells = true;
    }
}

void replace_cells_beyond_borders(uint thread) {
    [[dont_unroll]] for (uint place = thread; place < table.tile_cells; place += THREADS) {
        Origin origin = origin_of(place);
        if (origin.is_beyond) {
            Bits key = key_beyond_border(origin);
            write_key(place, key);
            if (origin.is_cut_off || is_missing(key)) {
                has_absent_cells = true;
            }
        }
        if (origin.is_cut_off) {
            atomicOr(cut_off_cells[place / 32], 1u << place % 32);
        }
    }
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
    locate_tile();
    uint positions[LOADS];
    bool has_cell_beyond = false;
    [[dont_flatten]] if (crosses_border()) {
        has_cell_beyond = map_border_tile(thread, positions);
    } else {
        [[unroll]] for (uint i = 0; i < LOADS; i++) {
            positions[i] = inner_position_of(min(thread + i * THREADS, table.tile_cells - 1));
        }
    }
    load_keys_at(thread, positions);
    if (has_cell_beyond) {
        replace_cells_beyond_borders(thread);
    }
    barrier();
}

// Whether the cell at `place`, whose key is given, does not count.
bool is_absent(uint place, Bits key) {
    return any(bvec2(is_missing(key), (cut_off_cells[place / 32] >> place % 32 & 1) != 0));
}

// The tile's output of that number, at those coordinates.
Output output_at(uint number, uvec3 coordinates) {
    uvec3 cells = ALONG_AXES(tile_cells.value);
    bool is_in_array = true;
    [[unroll]] for (uint axis = 0; axis < AXES; axis++) {
        is_in_array = all(bvec2(is_in_array, coordinates[axis] < outputs_in_array[axis]));
    }
    uint position = first_result + offset_of(coordinates, ALONG_AXES(result_stride));
    return Output(offset_of(coordinates, uvec3(1, cells.x, cells.x * cells.y)),
                  is_in_array ? position : GS_NO_OUTPUT,
                  group_id() * table.tile_outputs.value + number);
}
