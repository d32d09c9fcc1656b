// Any processor: vectors of one lane.
#pragma once

#include "cpu/simd/vector.h"

typedef key vec;

enum {
    LANES = 1,
    NETWORK_VECTORS = 8,
    MERGE_VECTORS = 2,
    TILE_HEIGHT = 32,
    MAX_HEIGHT = 32,
};

#define vec_load(keys) (*(keys))
#define vec_store(keys, v) (*(keys) = (v))
#define vec_load_first(keys, count) ((count) ? *(keys) : KEY_MAX)
#define vec_store_first(keys, v, count) (void)((count) ? *(keys) = (v) : 0)
#define vec_greater(a, b) ((unsigned)((a) > (b)))
#define vec_count_greater(counts, a, b) ((counts) + ((a) > (b)))
#define vec_equal(a, b) ((unsigned)((a) == (b)))

static inline vec vec_min(vec a, vec b) {
    return a < b ? a : b;
}

static inline vec vec_max(vec a, vec b) {
    return a > b ? a : b;
}

static inline vec vec_add(vec a, vec b) {
    return (vec)((key_bits)a + (key_bits)b);
}

static inline vec vec_subtract(vec a, vec b) {
    return (vec)((key_bits)a - (key_bits)b);
}

static inline vec vec_if_greater(vec a, vec b, vec yes, vec no) {
    return a > b ? yes : no;
}

static inline vec vec_signs(vec v) {
    return -(vec)(v < 0);
}

static inline vec vec_shift_right(vec v, vec distances) {
    return (vec)((key_bits)v >> distances);
}

static inline vec vec_byte_popcounts(vec v) {
    const uint32_t pairs = (uint32_t)v - (((uint32_t)v >> 1) & 0x55555555);
    const uint32_t nibbles = (pairs & 0x33333333) + ((pairs >> 2) & 0x33333333);
    return (vec)((nibbles + (nibbles >> 4)) & 0x0F0F0F0F);
}

static inline vec vec_sum_bytes(vec v) {
    return (vec)(((uint32_t)v * 0x01010101) >> 24);
}

// With one lane these have nothing to move.
#define vec_broadcast(value) ((vec)(value))
#define vec_compress(v, bits) (v)
#define vec_flip(v, bits) (v)
#define vec_exchange(a, b, distance) (*(a) += 0, (void)(distance))
#define vec_zip(a, b) ((void)0)

// The baseline of the build has these instructions.
#define SIMD_BEGIN
#define SIMD_END
