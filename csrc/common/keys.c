#include "common/keys.h"

unsigned gs_fraction_bits(gs_dtype dtype) {
    switch (dtype.size) {
    case 2:
        return dtype.kind == GS_BFLOAT ? 7 : 10;
    case 4:
        return 23;
    default:
        return 52;
    }
}

gs_key_map gs_key_map_for(gs_dtype dtype, bool descending, size_t key_size) {
    const uint64_t sign = UINT64_C(1) << (8 * key_size - 1);
    const uint64_t unit = UINT64_C(1) << (8 * (key_size - dtype.size));
    const uint64_t magnitude = sign - unit;
    gs_key_map map = {.flip = descending ? magnitude : sign, .first_nan = sign | (sign - 1)};

    switch (dtype.kind) {
    case GS_UNSIGNED:
        map.flip ^= sign;
        break;
    case GS_SIGNED:
        break;
    case GS_TIME:
        // NaT is the lowest integer. A descending order has it last; else the bias wraps it there.
        map.bias = descending ? 0 : unit;
        break;
    case GS_FLOAT:
    case GS_BFLOAT:
        // Flipping leaves NaNs at both ends. The bias wraps the lower ones round to the top.
        map.negative_flip = magnitude;
        map.bias = (unit << gs_fraction_bits(dtype)) - unit;
        map.high_zero = sign - map.bias;
        map.low_zero = map.high_zero - unit;
        map.first_nan = 2 * map.high_zero;
        break;
    }
    return map;
}

gs_format gs_format_of(gs_dtype dtype) {
    return (gs_format){
        .width = 8U * dtype.size,
        .fraction = gs_is_float(dtype) ? gs_fraction_bits(dtype) : 0,
        .is_signed = dtype.kind != GS_UNSIGNED,
        .is_time = dtype.kind == GS_TIME,
    };
}
