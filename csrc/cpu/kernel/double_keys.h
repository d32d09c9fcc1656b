// Turns 64-bit keys into doubles of the same order, for a set that has a minimum for those and none
// for integers. Only normal numbers are used, on which no floating-point mode has any effect. They
// leave out one bit pattern in 1,024, so keys that span nearly all 2^64 do not fit.
#pragma once

static const key_bits least_normal = UINT64_C(1) << 52;
static const key_bits positive_normals = UINT64_C(2046) << 52;

static bool fits_doubles(gs_range range) {
    return (key_bits)range.high - (key_bits)range.low < 2 * positive_normals;
}

// Rounded outwards to multiples of 2^32, which needs no 64-bit minimum.
static gs_range rough_range(const key *keys, size_t count) {
    int32_t low = INT32_MAX;
    int32_t high = INT32_MIN;
    for (size_t i = 0; i < count; i++) {
        const int32_t top = (int32_t)(keys[i] >> 32);
        low = top < low ? top : low;
        high = top > high ? top : high;
    }
    const key unit = INT64_C(1) << 32;
    return (gs_range){low * unit, (high * unit) + (unit - 1)};
}

// Doubles have a sign and a magnitude, so the bits of negative ones are in reverse order. This
// converts either way.
static inline key_bits mirror_negative(key_bits bits) {
    return bits ^ ((key)bits < 0 ? (key_bits)KEY_MAX : 0);
}

// `low` becomes the least finite double. `target` may be `keys`.
static void to_doubles(key *target, const key *keys, size_t count, key low) {
    const key_bits middle = (key_bits)low + positive_normals;
    for (size_t i = 0; i < count; i++) {
        target[i] = (key)(mirror_negative((key_bits)keys[i] - middle) + least_normal);
    }
}

static void from_doubles(key *keys, size_t count, key low) {
    const key_bits middle = (key_bits)low + positive_normals;
    for (size_t i = 0; i < count; i++) {
        keys[i] = (key)(mirror_negative((key_bits)keys[i] - least_normal) + middle);
    }
}
