// Sorts a tile by words of 32 bits, each a key's prefix above its cell's index. They sort over
// twice as fast as words that hold a whole key. Insertion then orders the few keys that share a
// prefix.
#pragma once

// Floats on both sides of zero span nearly all keys, though most of that is a gap around zero: the
// exponents that are too small to occur. Prefixes leave the gap out.
typedef struct key_spread {
    key low;
    key high; // Of the keys other than the filler.
    key gap_low;
    key gap_high;
} key_spread;

static inline key wrapping_sum(key a, key_bits b) {
    return (key)((key_bits)a + b);
}

// Adding a constant to every key turns the order round a circle. So each bound is a plain minimum
// or maximum, once the keys that it must pass over have wrapped round to the other end.
static key_spread spread_of(const key *keys, size_t count, const gs_special_keys *special) {
    const key_bits past_filler = (key_bits)KEY_MIN - (key_bits)special->filler;
    const key_bits past_low_zero = (key_bits)KEY_MIN - (key_bits)special->low_zero;
    const key_bits past_high_zero = (key_bits)KEY_MAX - (key_bits)special->high_zero;
    key low = KEY_MAX;
    key high = KEY_MIN;
    key below_zero = KEY_MIN;
    key above_zero = KEY_MAX;
    for (size_t i = 0; i < count; i++) {
        const key for_high = wrapping_sum(keys[i], past_filler);
        const key for_below = wrapping_sum(keys[i], past_low_zero);
        const key for_above = wrapping_sum(keys[i], past_high_zero);
        low = keys[i] < low ? keys[i] : low;
        high = for_high > high ? for_high : high;
        below_zero = for_below > below_zero ? for_below : below_zero;
        above_zero = for_above < above_zero ? for_above : above_zero;
    }
    below_zero = wrapping_sum(below_zero, -past_low_zero);
    above_zero = wrapping_sum(above_zero, -past_high_zero);
    return (key_spread){
        .low = low,
        .high = wrapping_sum(high, -past_filler),
        .gap_low = below_zero < special->low_zero ? below_zero + 1 : KEY_MIN,
        .gap_high = above_zero > special->high_zero ? above_zero - 1 : KEY_MAX,
    };
}

// How far a key is from the gap, wrapped round if it is below.
static inline key_bits outside_gap(key value, key_spread spread) {
    const key raised = value > spread.gap_low ? value : spread.gap_low;
    return (key_bits)value - (key_bits)(raised < spread.gap_high ? raised : spread.gap_high);
}

// How many keys the prefixes must tell apart.
static inline key_bits range_of(key_spread spread) {
    return outside_gap(spread.high, spread) - outside_gap(spread.low, spread);
}

// Gives a little of the gap back at each end, so that the zeros within it do not share a prefix
// with the nearest other keys.
static key_spread with_room_for_zeros(key_spread spread, const gs_special_keys *special) {
    const key_bits margin = (range_of(spread) >> 10) + 1;
    if (spread.gap_low != KEY_MIN) {
        const key_bits room = (key_bits)special->low_zero - (key_bits)spread.gap_low;
        spread.gap_low = wrapping_sum(spread.gap_low, (key_bits)gs_min(margin, room));
    }
    if (spread.gap_high != KEY_MAX) {
        const key_bits room = (key_bits)spread.gap_high - (key_bits)special->high_zero;
        spread.gap_high = wrapping_sum(spread.gap_high, -(key_bits)gs_min(margin, room));
    }
    return spread;
}

static void make_prefixes(int32_t *restrict prefixes, const void *cells, size_t count,
                          unsigned index_bits, const gs_special_keys *special) {
    const key *restrict keys = cells;
    const key filler = (key)special->filler;
    const key low_zero = (key)special->low_zero;
    const key_spread spread = with_room_for_zeros(spread_of(keys, count, special), special);
    const key_bits base = outside_gap(spread.low, spread);
    const key_bits range = range_of(spread);
    // The filler has the top prefix to itself, and one more is spent on parting -0.0 from 0.0.
    const uint32_t top = UINT32_MAX >> index_bits;
    unsigned shift = (unsigned)gs_max(gs_bit_width(range) + index_bits, 32) - 32;
    shift += range >> shift >= top - 1;
    for (size_t i = 0; i < count; i++) {
        const key_bits scaled =
            ((outside_gap(keys[i], spread) - base) >> shift) + (keys[i] > low_zero);
        const uint32_t prefix = keys[i] == filler ? top : scaled;
        prefixes[i] = (int32_t)((prefix << index_bits) ^ (uint32_t)INT32_MIN);
    }
}

static void make_words(uint32_t *restrict words, const int32_t *restrict prefixes,
                       gs_window_tile tile) {
    // Whole vectors spare short rows a scalar tail. The next row overwrites the spill.
    const size_t step = LANES * KEY_BITS / 32;
    for (size_t row = 0; row < tile.rows; row++, words += tile.width, prefixes += tile.pitch) {
        for (size_t column = 0; column < tile.width; column += step) {
            const uint32_t first = (uint32_t)((row << tile.column_bits) + column);
            GS_UNROLLED_BY(1)
            for (uint32_t i = 0; i < step; i++) {
                words[column + i] = (uint32_t)prefixes[column + i] | (first + i);
            }
        }
    }
}

// Cuts the sorted words down to their indices, and fetches the keys that those name.
static void fetch_keys(gs_window_tile tile, size_t count, unsigned index_bits, uint32_t *offsets) {
    const uint32_t index_mask = (uint32_t)gs_index_mask(index_bits);
    const uint32_t column_mask = (uint32_t)gs_index_mask(tile.column_bits);
    uint32_t *restrict indices = tile.indices;
    for (size_t i = 0; i < count; i++) {
        const uint32_t index = indices[i] & index_mask;
        indices[i] = index;
        offsets[i] = ((index >> tile.column_bits) * (uint32_t)tile.pitch) + (index & column_mask);
    }
    const key *keys = (const key *)tile.keys;
    key *sorted = (key *)tile.sorted;
    GS_UNROLLED_BY(4)
    for (size_t i = 0; i < count; i++) {
        sorted[i] = keys[offsets[i]];
    }
}

// Moves the key at `position` down to its place, and returns how far that was.
static inline size_t insert(key *sorted, uint32_t *indices, size_t position) {
    const key moved = sorted[position];
    const uint32_t index = indices[position];
    size_t place = position;
    for (; place > 0 && sorted[place - 1] > moved; place--) {
        sorted[place] = sorted[place - 1];
        indices[place] = indices[place - 1];
    }
    sorted[place] = moved;
    indices[place] = index;
    return position - place;
}

// An insertion sort that skips a vector at a time while the keys are in order.
static bool finish_by_insertion(key *sorted, uint32_t *indices, size_t count) {
    size_t moves = 0;
    for (size_t i = 1; i < count && moves <= GS_MOVES_PER_CELL * count; i += LANES) {
        const unsigned descents = vec_greater(vec_load(sorted + i - 1), vec_load(sorted + i));
        if (descents != 0) {
            const size_t end = gs_min(i + LANES, count);
            for (size_t j = i + (size_t)GS_TRAILING_ZEROS(descents); j < end; j++) {
                moves += insert(sorted, indices, j);
            }
        }
    }
    return moves <= GS_MOVES_PER_CELL * count;
}

// For words that hold whole keys.
static void split_words(uint32_t *restrict indices, key *restrict sorted, size_t count) {
    for (size_t i = 0; i < count; i++) {
        sorted[i] = (int32_t)(indices[i] & ~UINT32_C(0xFFFF));
        indices[i] &= 0xFFFF;
    }
}

static bool sort_by_prefixes(const gs_window_tile *tile, const int32_t *prefixes,
                             unsigned index_bits, void *spare) {
    const size_t count = tile->rows * tile->width;
    make_words(tile->indices, prefixes ? prefixes : (const int32_t *)tile->keys, *tile);
    gs_cpu_kernels_for(sizeof(uint32_t))
        ->sort_rows(tile->indices, spare, 1, count, &(gs_lookahead){0});
    if (!prefixes) {
        split_words(tile->indices, (key *)tile->sorted, count);
        return true;
    }
    fetch_keys(*tile, count, index_bits, spare);
    return finish_by_insertion((key *)tile->sorted, tile->indices, count);
}

static void invert_order(uint32_t *restrict positions, const uint32_t *restrict indices,
                         size_t count) {
    GS_UNROLLED_BY(4)
    for (size_t i = 0; i < count; i++) {
        positions[indices[i]] = (uint32_t)i;
    }
}

static void look_up(const gs_window_plan *plan, const gs_window_tile *tile,
                    const int32_t *positions, void *keys) {
    const key *sorted = (const key *)tile->sorted;
    const size_t outputs = tile->width - (gs_last_axis(plan)->window.size - 1);
    for (size_t line = 0; line < plan->plane_lines; line++) {
        const size_t first = line * plan->line_length;
        GS_UNROLLED_BY(4)
        for (size_t i = first; i < first + outputs; i++) {
            ((key *)keys)[i] = sorted[positions[i]];
        }
    }
}
