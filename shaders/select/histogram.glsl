// The first half of a search's round: counts the next digit of the keys that match its prefixes.

struct Filter {
    bool is_first; // The first round has no prefix to match, and alone counts the missing keys.
    uint known_bits;
    Bits low;
    Bits high;
};

uint missing;

uint digit_of(Bits key, uint known_bits) {
    return WIDE_KEYS ? uint(packUint2x32(key) << known_bits >> (64 - GS_DIGIT_BITS))
                     : key.y << known_bits >> (32 - GS_DIGIT_BITS);
}

void count(Bits key, Filter by) {
    uint digit = digit_of(key, by.known_bits);
    if (by.is_first) {
        missing += uint(key_less(args.last_present, key));
        atomicAdd(counts[digit], 1);
        return;
    }
    Bits prefix = key & unpackUint2x32(~(~uint64_t(0) >> by.known_bits));
    bool is_low = key_equal(prefix, by.low);
    if (any(bvec2(is_low, key_equal(prefix, by.high)))) {
        atomicAdd(counts[digit + (is_low ? 0 : DIGITS)], 1);
    }
}

// Sets `counts` from the `size` elements that start at `first`. The whole workgroup calls.
void count_digits(uint first, uint size, bool is_first, uint known_bits, uint64_t prefixes[2]) {
    uint thread = gl_LocalInvocationIndex;
    Filter by =
        Filter(is_first, known_bits, unpackUint2x32(prefixes[0]), unpackUint2x32(prefixes[1]));
    for (uint i = thread; i < counts_in_use(prefixes); i += THREADS) {
        counts[i] = 0;
    }
    missing = 0;
    barrier();
    [[dont_unroll]] for (uint done = 0; done < size; done += TILE) {
        Sweep sweep = sweep_of(thread, min(size - done, TILE), first + done + thread, THREADS);
        Bits elements[ITEMS];
        [[unroll]] for (uint i = 0; i < ITEMS; i++) {
            Address address = sweep_address(sweep, args.source, i, ELEMENT_SIZE);
            elements[i] = reaches(sweep, i) ? load(address, ELEMENT_SIZE) : Bits(0);
        }
        [[unroll]] for (uint i = 0; i < ITEMS; i++) {
            if (reaches(sweep, i)) {
                count(encode(elements[i]), by);
            }
        }
    }
    if (missing != 0) {
        atomicAdd(counts[MISSING], missing);
    }
    barrier();
}
