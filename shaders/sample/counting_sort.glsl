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

// A bin with this many items takes the finish's exchanges longer to sort than a second pass takes.
const uint CROWDED = 12;

// How many items the fullest bin got in each pass, if it is crowded.
shared uint fullest_bin[2];

uint bins[ITEMS]; // Each item's bin, and in the upper half its rank there.

// Counts the items into their bins, and leaves each bin's first slot in the tile. The whole
// workgroup calls.
void count_into_bins(uint thread, uint extent, uint pass) {
    uint first_bin = thread * ITEMS;
    bool has_items = first_bin < extent;
    if (has_items) {
        [[unroll]] for (uint i = 0; i < ITEMS; i++) {
            tile[first_bin + i] = 0;
        }
    }
    fullest_bin[pass] = 0;
    barrier();
    if (has_items) {
        // Given a constant, NVIDIA's compiler tests before each addition whether all lanes share
        // a bin, and so does them one after another.
        uint one = uint(thread / 32 * STRIPE < extent);
        uint last = 0;
        [[unroll]] for (uint i = 0; i < ITEMS; i++) {
            bins[i] |= atomicAdd(tile[bins[i]], one) << 16;
            last = max(last, bins[i]);
        }
        if (INDEXED && last >> 16 >= CROWDED - 1) {
            atomicMax(fullest_bin[pass], (last >> 16) + 1);
        }
    }
    barrier();
    uint sum = 0;
    if (has_items) {
        [[unroll]] for (uint i = 0; i < ITEMS; i++) {
            sum += tile[first_bin + i];
        }
    }
    sum = scan(sum).before;
    if (has_items) {
        [[unroll]] for (uint i = 0; i < ITEMS; i++) {
            uint count = tile[first_bin + i];
            tile[first_bin + i] = sum;
            sum += count;
        }
    }
    barrier();
}

// A crowded bin most likely holds the copies of one key. Their indices are spread over the row, or
// over the part of it that a frequent splitter gives this bucket. So this divides the bin's slots
// among them by index, as the bins of a second pass.
uint bin_by_index(Item item, uint bin, uint extent, Splitter low, Splitter high) {
    uint first = tile[bin];
    uint count = (bin + 1 < extent ? tile[bin + 1] : extent) - first;
    uint least = key_equal(item.key, low.key) ? low.tie : 0;
    bool is_bounded = all(bvec2(high.copies > 0, key_equal(item.key, high.key)));
    uint most = is_bounded ? high.tie : args.target.original_length;
    float share = float(item.index - least) / float(most - least + 1);
    return first + min(uint(share * float(count)), count - 1);
}

// Writes `items` to the first `extent` slots of the tile, in the order of their bins. An item that
// `binned` does not reach stays in its slot. Returns how many the fullest bin got, or 0 if none is
// crowded. The whole workgroup calls.
uint place_in_bins(uint thread, uint extent, Sweep binned, uint size, Splitter low, Splitter high) {
    bool has_items = thread * ITEMS < extent;
    if (has_items) {
        Scale scale = scale_between(low, high, size);
        [[unroll]] for (uint i = 0; i < ITEMS; i++) {
            bins[i] = reaches(binned, i) ? bin_of(items[i], scale) : striped_slot(thread, i);
        }
    }
    count_into_bins(thread, extent, 0);
    uint fullest = fullest_bin[0];
    if (INDEXED && fullest != 0) {
        if (has_items) {
            [[unroll]] for (uint i = 0; i < ITEMS; i++) {
                bins[i] = bin_by_index(items[i], bins[i] & 0xFFFF, extent, low, high);
            }
        }
        barrier();
        count_into_bins(thread, extent, 1);
        fullest = fullest_bin[1];
    }
    if (has_items) {
        [[unroll]] for (uint i = 0; i < ITEMS; i++) {
            bins[i] = tile[bins[i] & 0xFFFF] + (bins[i] >> 16);
        }
    }
    barrier();
    if (has_items) {
        [[unroll]] for (uint i = 0; i < ITEMS; i++) {
            write_item(bins[i], items[i]);
        }
    }
    return fullest;
}
