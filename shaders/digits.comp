// Counts the next digit of the keys that match a search's prefixes, in one stretch of its row.
#version 450
#extension GL_GOOGLE_include_directive : require

#define CONSTANTS gs_search_constants
#include "searches.glsl"

shared uint counts[2 * DIGITS];

uint digit_of(Bits key) {
    return WIDE_KEYS ? uint(packUint2x32(key) << args.known_bits >> (64 - GS_DIGIT_BITS))
                     : key.y << args.known_bits >> (32 - GS_DIGIT_BITS);
}

// The first round has no prefix to match, and alone counts the missing keys.
const bool IS_FIRST = WAYS == 0;

Bits low, high, known;
uint missing = 0;

void count(Bits element) {
    Bits key = encode(element);
    if (IS_FIRST) {
        missing += uint(key_less(args.last_present, key));
        atomicAdd(counts[digit_of(key)], 1);
        return;
    }
    bool is_low = key_equal(key & known, low);
    if (any(bvec2(is_low, key_equal(key & known, high)))) {
        atomicAdd(counts[digit_of(key) + (is_low ? 0 : DIGITS)], 1);
    }
}

void main() {
    uint thread = gl_LocalInvocationIndex;
    // Neighbouring groups read the same stretch for different quantiles, and so share a cache.
    uvec2 stretch = divide(group_id(), args.quantiles);
    uvec2 place = divide(stretch.x, ceil_div(args.row_length, GS_SEARCH_STRETCH));
    Search search = search_at(stretch.y * args.rows + place.x);
    low = unpackUint2x32(search.prefixes[0]);
    high = unpackUint2x32(search.prefixes[1]);
    known = unpackUint2x32(~(~uint64_t(0) >> args.known_bits));
    uint used = low == high ? MISSING + 1 : 2 * DIGITS;
    for (uint i = thread; i < used; i += THREADS) {
        counts[i] = 0;
    }
    barrier();

    uint begin = place.y * GS_SEARCH_STRETCH;
    uint size = min(args.row_length - begin, GS_SEARCH_STRETCH);
    Address source = advance(args.source, place.x * args.row_length + begin, ELEMENT_SIZE);
    uint done = 0;
    for (; done + TILE <= size; done += TILE) {
        Address own = advance(source, done + thread, ELEMENT_SIZE);
        Bits elements[ITEMS];
        [[unroll]] for (uint i = 0; i < ITEMS; i++) {
            elements[i] = load_element(own, i * THREADS, ELEMENT_SIZE);
        }
        [[unroll]] for (uint i = 0; i < ITEMS; i++) {
            count(elements[i]);
        }
    }
    for (uint i = done + thread; i < size; i += THREADS) {
        count(load_element(source, i, ELEMENT_SIZE));
    }
    if (missing != 0) {
        atomicAdd(counts[MISSING], missing);
    }
    barrier();
    for (uint i = thread; i < used; i += THREADS) {
        if (counts[i] != 0) {
            atomicAdd(search.counts[i], counts[i]);
        }
    }
}
