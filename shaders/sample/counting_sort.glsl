// Puts a bucket's items roughly in order, by a counting sort with as many bins as there are items.
// The bins divide the range between the bucket's two splitters evenly.

// Maps the items of a bucket linearly to bins.
struct Scale {
    Item least;
    bool one_key;
    uint shift;
    uint factor;
};

// How far the item lies above the least that the bucket can hold. The index counts as a lower digit
// where 64 bits have room for it. Wide keys are subtracted word by word, because NVIDIA's compiler
// moves all of `items` out of the registers if an item is read only as one 64-bit number.
uint64_t distance_to(Item item, Scale scale) {
    uint64_t by_key = WIDE_KEYS ? packUint2x32(key_subtract(item.key, scale.least.key))
                                : uint64_t(item.key.y - scale.least.key.y);
    if (!INDEXED || (WIDE_KEYS && !scale.one_key)) {
        return by_key;
    }
    return (WIDE_KEYS ? 0 : by_key * args.target.original_length) + item.index - scale.least.index;
}

// The top 32 bits that the bucket's range uses.
uint leading_bits(uint64_t distance, uint shift) {
    return INDEXED || WIDE_KEYS ? uint(distance << shift >> 32) : uint(distance) << shift - 32;
}

Scale scale_between(Splitter low, Splitter high, uint bin_count) {
    Scale scale = Scale(Item(low.key, low.tie), key_equal(low.key, high.key), 0, 0);
    Item most = Item(high.key, high.copies > 0 ? high.tie : args.target.original_length);
    uint64_t range = distance_to(most, scale) | 1;
    uvec2 words = unpackUint2x32(range);
    scale.shift = words.y > 0 ? 31 - findMSB(words.y) : 63 - findMSB(words.x);
    // A little under 2^32, so that no rounding leads past the last bin.
    scale.factor = uint(float(bin_count) * 4294900000.0 / float(leading_bits(range, scale.shift)));
    return scale;
}

uint bin_of(Item item, Scale scale) {
    uint share = leading_bits(distance_to(item, scale), scale.shift);
    return min(high_product(share, scale.factor), TILE - 1);
}

// A bin with this many items takes the finish's exchanges too long to sort.
const uint CROWDED = 12;

shared uint has_crowded_bin;

// The counts lie in the tile's first `extent` slots. A barrier must follow.
void clear_counts(uint thread, uint extent) {
    if (thread / 32 * STRIPE < extent) {
        [[unroll]] for (uint i = 0; i < ITEMS; i++) {
            tile[thread * ITEMS + i] = 0;
        }
    }
    if (INDEXED) {
        has_crowded_bin = 0;
    }
}

// Adds one to a bin's count, and returns the count before. Given a constant to add, NVIDIA's
// compiler tests before each addition whether all lanes share a bin, and so does them in turn.
uint count_item(uint bin, uint thread, uint extent) {
    return atomicAdd(tile[bin], uint(thread * ITEMS < extent));
}

// Replaces each bin's count by its first slot. The whole workgroup calls.
void accumulate_counts(uint thread, uint extent) {
    uint first_bin = thread * ITEMS;
    bool has_bins = thread / 32 * STRIPE < extent;
    uint sum = 0;
    if (has_bins) {
        uint most = 0;
        [[unroll]] for (uint i = 0; i < ITEMS; i++) {
            sum += tile[first_bin + i];
            most = max(most, tile[first_bin + i]);
        }
        if (INDEXED && most >= CROWDED) {
            atomicOr(has_crowded_bin, 1);
        }
    }
    sum = scan(sum).before;
    if (has_bins) {
        [[unroll]] for (uint i = 0; i < ITEMS; i++) {
            uint count = tile[first_bin + i];
            tile[first_bin + i] = sum;
            sum += count;
        }
    }
    barrier();
}

// A crowded bin most likely holds the copies of one key, whose indices are spread over the row. So
// its slots become the bins of a second count, which divide the row evenly.
uint bin_by_index(uint bin, uint index, uint extent) {
    uint first = tile[bin];
    uint count = (bin + 1 < extent ? tile[bin + 1] : extent) - first;
    return first + high_product(index * (0xFFFFFFFFu / args.target.original_length), count);
}

// Writes `items` to the first `extent` slots of the tile, in the order of their bins. An item that
// `binned` does not reach stays in its slot. The whole workgroup calls.
void place_in_bins(uint thread, uint extent, Sweep binned, Scale scale) {
    bool has_items = thread / 32 * STRIPE < extent;
    uint slots[ITEMS]; // At first each item's bin, and in the upper half its rank there.
    clear_counts(thread, extent);
    barrier();
    if (has_items) {
        [[unroll]] for (uint i = 0; i < ITEMS; i++) {
            uint bin = reaches(binned, i) ? bin_of(items[i], scale) : striped_slot(thread, i);
            slots[i] = count_item(bin, thread, extent) << 16 | bin;
        }
    }
    barrier();
    accumulate_counts(thread, extent);
    if (INDEXED && has_crowded_bin != 0) {
        if (has_items) {
            [[unroll]] for (uint i = 0; i < ITEMS; i++) {
                slots[i] = bin_by_index(slots[i] & 0xFFFF, items[i].index, extent);
            }
        }
        barrier();
        clear_counts(thread, extent);
        barrier();
        if (has_items) {
            [[unroll]] for (uint i = 0; i < ITEMS; i++) {
                slots[i] |= count_item(slots[i], thread, extent) << 16;
            }
        }
        barrier();
        accumulate_counts(thread, extent);
    }
    if (has_items) {
        [[unroll]] for (uint i = 0; i < ITEMS; i++) {
            slots[i] = tile[slots[i] & 0xFFFF] + (slots[i] >> 16);
        }
    }
    barrier();
    if (has_items) {
        [[unroll]] for (uint i = 0; i < ITEMS; i++) {
            write_item(slots[i], items[i]);
        }
    }
}
