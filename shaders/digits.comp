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

void main() {
    uint thread = gl_LocalInvocationIndex;
    // Neighbouring groups read the same stretch for different quantiles, and so share a cache.
    uvec2 stretch = divide(group_id(), args.quantiles);
    uvec2 place = divide(stretch.x, ceil_div(args.row_length, GS_SEARCH_STRETCH));
    Search search = search_at(stretch.y * args.rows + place.x);
    Bits low = unpackUint2x32(search.prefixes[0]);
    Bits high = unpackUint2x32(search.prefixes[1]);
    Bits known = unpackUint2x32(~(~uint64_t(0) >> args.known_bits));
    for (uint i = thread; i < 2 * DIGITS; i += THREADS) {
        counts[i] = 0;
    }
    barrier();

    uint begin = place.y * GS_SEARCH_STRETCH;
    uint size = min(args.row_length - begin, GS_SEARCH_STRETCH);
    uint first = place.x * args.row_length + begin + thread;
    uint missing = 0;
    for (uint done = 0; done < size; done += TILE) {
        Sweep sweep = sweep_of(thread, size - done, first + done, THREADS);
        Bits elements[ITEMS];
        [[unroll]] for (uint i = 0; i < ITEMS; i++) {
            if (reaches(sweep, i)) {
                Address element = sweep_address(sweep, args.source, i, ELEMENT_SIZE);
                elements[i] = load(element, ELEMENT_SIZE);
            }
        }
        [[unroll]] for (uint i = 0; i < ITEMS; i++) {
            if (reaches(sweep, i)) {
                Bits key = encode(elements[i]);
                missing += uint(key_less(args.last_present, key));
                bool is_low = key_equal(key & known, low);
                if (is_low || key_equal(key & known, high)) {
                    atomicAdd(counts[digit_of(key) + (is_low ? 0 : DIGITS)], 1);
                }
            }
        }
    }
    if (args.known_bits == 0 && missing != 0) {
        atomicAdd(counts[MISSING], missing);
    }
    barrier();
    for (uint i = thread; i < 2 * DIGITS; i += THREADS) {
        if (counts[i] != 0) {
            atomicAdd(search.counts[i], counts[i]);
        }
    }
}
