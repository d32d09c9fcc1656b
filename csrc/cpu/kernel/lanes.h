// Comparisons of many keys at once.
#pragma once

// Of a comparison's result, which has one bit for each lane.
static inline size_t count_lanes(unsigned bits) {
    return LANES == 1 ? bits : (size_t)GS_POPCOUNT(bits);
}

// A comparison of this many keys gives one word, which leaves few branches to mispredict.
enum {
    SPAN = 64
};

typedef enum comparison {
    EQUALS,
    EXCEEDS,
} comparison;

// With a `step` of 1 each key has its own other, and with 0 they all have the same.
GS_SPECIALIZED uint64_t compare_span(const key *keys, comparison how, const key *others,
                                     size_t step) {
    uint64_t bits = 0;
    GS_UNROLLED_BY(16)
    for (size_t i = 0; i < SPAN; i += LANES) {
        const vec own = vec_load(keys + i);
        const vec other = step ? vec_load(others + i) : vec_broadcast(*others);
        bits |= (uint64_t)(how == EQUALS ? vec_equal(own, other) : vec_greater(own, other)) << i;
    }
    return bits;
}

// The bits of a span that stand for one of the `left` keys.
static inline uint64_t present(size_t left) {
    return left >= SPAN ? UINT64_MAX : gs_index_mask((unsigned)left);
}

static inline size_t count_bits(uint64_t bits) {
    return (size_t)GS_POPCOUNT((uint32_t)bits) + (size_t)GS_POPCOUNT((uint32_t)(bits >> 32));
}
