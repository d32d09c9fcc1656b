// The second half of a search's round: adds a digit to each prefix. The last gives the quantile.

#include "ops/quantile_table.glsl"

shared Progress progress;

// A tree over `counts`, in which each node is the sum of FAN below it.
const uint FAN = 16;
shared uint twigs[2 * DIGITS / FAN];
shared uint branches[2 * DIGITS / FAN / FAN];

// The weight of a row that has no quantile.
const uint64_t NO_WEIGHT = ~uint64_t(0);

// For one thread, once the first round is counted.
void start_search(uint number) {
    Table table = Table(args.table);
    uint count = count_of(table, args.row_length, counts[MISSING]);
    gs_probability probability = table.probabilities[number / args.rows];
    gs_position at = gs_position_of(table.formula, probability, max(count, 1));
    progress = Progress(uint64_t[](0, 0), uint[](uint(at.low), uint(at.high)),
                        count == 0 ? NO_WEIGHT : at.weight);
}

// For one thread, once the prefixes are whole keys.
void finish_search(uint number) {
    Table table = Table(args.table);
    uint64_t low = packUint2x32(decode(unpackUint2x32(progress.prefixes[0])));
    uint64_t high = packUint2x32(decode(unpackUint2x32(progress.prefixes[1])));
    uint64_t quantile = progress.weight == NO_WEIGHT
                            ? gs_missing(table.formula.result)
                            : gs_quantile_of(table.formula, low, high, progress.weight);
    store_quantile(table, args.result, number, quantile);
}

// The leaves are at height 0.
uint node_at(uint height, uint node) {
    return height == 0 ? counts[node] : height == 1 ? twigs[node] : branches[node];
}

// Neighbours start at different children, which lie in different banks.
uint sum_below(uint height, uint node) {
    uint sum = 0;
    [[unroll]] for (uint i = 0; i < FAN; i++) {
        sum += node_at(height - 1, node * FAN + (i ^ node / 2 % FAN));
    }
    return sum;
}

// Of `size` nodes from `first`, the one that holds the place, which becomes a place within it.
uint descend(uint height, uint first, uint size, inout uint place) {
    uint node = first;
    uint total = 0;
    uint passed = 0;
    [[unroll]] for (uint i = 0; i + 1 < size; i++) {
        total += node_at(height, first + i);
        node += uint(total <= place);
        passed = total <= place ? total : passed;
    }
    place -= passed;
    return node;
}

// The whole workgroup calls. `counts` and the prefixes that they are of must have passed a barrier.
void narrow(uint known_bits, uint64_t prefixes[2]) {
    uint thread = gl_LocalInvocationIndex;
    uint halves = counts_in_use(prefixes) / DIGITS;
    for (uint node = thread; node < halves * DIGITS / FAN; node += THREADS) {
        twigs[node] = sum_below(1, node);
    }
    barrier();
    const uint ROOTS = DIGITS / FAN / FAN;
    if (thread < halves * ROOTS) {
        branches[thread] = sum_below(2, thread);
    }
    barrier();
    if (thread < 2) {
        uint place = progress.places[thread];
        uint branch = descend(2, thread % halves * ROOTS, ROOTS, place);
        uint twig = descend(1, branch * FAN, FAN, place);
        uint digit = descend(0, twig * FAN, FAN, place) % DIGITS;
        progress.prefixes[thread] |= uint64_t(digit) << (64 - GS_DIGIT_BITS) >> known_bits;
        progress.places[thread] = place;
    }
    barrier();
}
