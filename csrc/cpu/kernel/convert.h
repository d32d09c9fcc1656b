// Between elements and keys, as common/keys.h defines them. The compiler vectorizes these loops.
#pragma once

#include "cpu/kernel/lines.h"

static inline size_t unused_bits(size_t size) {
    return KEY_BITS - (8 * gs_min(size, sizeof(key)));
}

static inline key_bits spread_sign(key_bits bits) {
    return (key_bits)((key)bits >> (KEY_BITS - 1));
}

GS_SPECIALIZED void encode_sized(key *restrict keys, gs_lines source, gs_key_map map, bool fold,
                                 size_t size) {
    for (size_t line = 0; size <= sizeof(key) && line < source.count;
         line++, keys += source.length) {
        const char *restrict elements = line_at(source, line);
        GS_UNROLLED_BY(2)
        for (size_t i = 0; i < source.length; i++) {
            const key_bits bits = (key_bits)gs_load_bits(elements + (i * size), size)
                                  << unused_bits(size);
            const key_bits flip =
                (key_bits)map.flip ^ (spread_sign(bits) & (key_bits)map.negative_flip);
            key value = (key)((bits ^ flip) - (key_bits)map.bias);
            if (fold) {
                value = value < (key)map.first_nan ? value : (key)map.first_nan;
                value = value == (key)map.high_zero ? (key)map.low_zero : value;
            }
            keys[i] = value;
        }
    }
}

static void encode(void *keys, const gs_lines *source, const gs_key_map *map, bool fold) {
    if (fold) {
        GS_FOR_SIZE(source->element_size, encode_sized, keys, *source, *map, true);
    } else {
        GS_FOR_SIZE(source->element_size, encode_sized, keys, *source, *map, false);
    }
}

GS_SPECIALIZED void decode_sized(gs_lines target, const key *restrict keys, gs_key_map map,
                                 size_t size) {
    for (size_t line = 0; size <= sizeof(key) && line < target.count;
         line++, keys += target.length) {
        char *restrict elements = line_at(target, line);
        GS_UNROLLED_BY(2)
        for (size_t i = 0; i < target.length; i++) {
            const key_bits flipped = ((key_bits)keys[i] + (key_bits)map.bias) ^ (key_bits)map.flip;
            const key_bits bits = flipped ^ (spread_sign(flipped) & (key_bits)map.negative_flip);
            gs_store_bits(elements + (i * size), size, bits >> unused_bits(size));
        }
    }
}

static void decode(const gs_lines *target, const void *keys, const gs_key_map *map) {
    GS_FOR_SIZE(target->element_size, decode_sized, *target, keys, *map);
}
