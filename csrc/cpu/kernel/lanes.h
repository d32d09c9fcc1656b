// Comparisons of many keys at once.
#pragma once

// Counts the lanes in which a comparison held.
static inline size_t count_lanes(unsigned bits) {
    return LANES == 1 ? bits : (size_t)GS_POPCOUNT(bits);
}

// Comparing this many keys gives one 64-bit mask. Branching on whole masks leaves few branches to
// mispredict.
enum {
    MASK_KEYS = 64
};

typedef enum comparison {
    EQUALS,
    EXCEEDS,
} comparison;

// Bit i of the result compares `keys[i]` with `others[i * others_stride]`. The stride is 0 or 1.
GS_SPECIALIZED uint64_t compare_to_mask(const key *keys, comparison how, const key *others,
                                        size_t others_stride) {
    uint64_t bits = 0;
    GS_UNROLLED_BY(16)
    for (size_t i = 0; i < MASK_KEYS; i += LANES) {
        const vec own = vec_load(keys + i);
        const vec other = others_stride ? vec_load(others + i) : vec_broadcast(*others);
        bits |= (uint64_t)(how == EQUALS ? vec_equal(own, other) : vec_greater(own, other)) << i;
    }
    return bits;
}

// A mask of the first `left` keys, or of all if there are at least MASK_KEYS.
static inline uint64_t mask_of_first(size_t left) {
    return left >= MASK_KEYS ? UINT64_MAX : gs_index_mask((unsigned)left);
}

static inline size_t count_bits(uint64_t bits) {
    return (size_t)GS_POPCOUNT((uint32_t)bits) + (size_t)GS_POPCOUNT((uint32_t)(bits >> 32));
}
