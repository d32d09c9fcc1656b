// Adds a digit to each prefix of a search, and after the last one writes its quantile. One
// workgroup serves one search, and each thread ITEMS of the digits.
#version 450
#extension GL_GOOGLE_include_directive : require

#define CONSTANTS gs_search_constants
#include "searches.glsl"
#include "quantiles.glsl"

shared uint sums[2][THREADS];
shared uint places[2];
shared uint64_t prefixes[2];

// The weight of a row that has no quantile.
const uint64_t NO_WEIGHT = ~uint64_t(0);

void start(Search search, uint number) {
    Table table = Table(args.table);
    uint count = count_of(table, args.row_length, search.counts[MISSING]);
    gs_probability probability = table.probabilities[number / args.rows];
    gs_position at = gs_position_of(table.recipe, probability, max(count, 1));
    search.weight = count == 0 ? NO_WEIGHT : at.weight;
    places[0] = uint(at.low);
    places[1] = uint(at.high);
}

void finish(Search search, uint number) {
    Table table = Table(args.table);
    uint64_t low = packUint2x32(decode(unpackUint2x32(prefixes[0])));
    uint64_t high = packUint2x32(decode(unpackUint2x32(prefixes[1])));
    uint64_t quantile = search.weight == NO_WEIGHT
                            ? gs_missing(table.recipe.result)
                            : gs_quantile_of(table.recipe, low, high, search.weight);
    store_quantile(table, args.result, number, quantile);
}

void narrow(Search search, uint which, uint first, uint place) {
    uint thread = gl_LocalInvocationIndex;
    uint before = 0;
    for (uint i = 0; i < thread; i++) {
        before += sums[which][i];
    }
    if (place - before < sums[which][thread]) {
        uint digit = thread * ITEMS;
        for (; digit + 1 < DIGITS && before + search.counts[first + digit] <= place; digit++) {
            before += search.counts[first + digit];
        }
        prefixes[which] |= uint64_t(digit) << (64 - GS_DIGIT_BITS) >> args.known_bits;
        places[which] = place - before;
    }
}

void main() {
    uint thread = gl_LocalInvocationIndex;
    Search search = search_at(group_id());
    uvec2 firsts = uvec2(0, search.prefixes[0] == search.prefixes[1] ? 0 : DIGITS);
    uvec2 own = uvec2(0);
    [[unroll]] for (uint i = thread * ITEMS, left = ITEMS; left > 0; i++, left--) {
        own += uvec2(search.counts[i], search.counts[firsts.y + i]);
    }
    sums[0][thread] = own.x;
    sums[1][thread] = own.y;
    if (thread == 0) {
        for (uint which = 0; which < 2; which++) {
            prefixes[which] = search.prefixes[which];
            places[which] = search.places[which];
        }
        if (args.known_bits == 0) {
            start(search, group_id());
        }
    }
    barrier();
    uvec2 wanted = uvec2(places[0], places[1]);
    barrier();
    narrow(search, 0, firsts.x, wanted.x);
    narrow(search, 1, firsts.y, wanted.y);
    memoryBarrierBuffer();
    barrier();

    for (uint i = thread; i < 2 * DIGITS; i += THREADS) {
        search.counts[i] = 0;
    }
    if (thread < 2) {
        search.prefixes[thread] = prefixes[thread];
        search.places[thread] = places[thread];
    }
    if (thread == 0 && args.known_bits + GS_DIGIT_BITS >= 8 * ELEMENT_SIZE) {
        finish(search, group_id());
    }
}
