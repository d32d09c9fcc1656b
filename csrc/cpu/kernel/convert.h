// Between elements and keys, as common/keys.h defines them. The compiler vectorizes these loops.
#pragma once

#include "cpu/kernel/lines.h"

typedef struct key_map {
    key_bits flip;
    key_bits negative_flip;
    key_bits bias;
    key low_zero;
    key high_zero;
    key first_nan;
} key_map;

static inline key_map at_key_width(const gs_key_map *map) {
    return (key_map){(key_bits)map->flip, (key_bits)map->negative_flip, (key_bits)map->bias,
                     (key)map->low_zero,  (key)map->high_zero,          (key)map->first_nan};
}

static inline key_bits spread_sign(key_bits bits) {
    return (key_bits)((key)bits >> (KEY_BITS - 1));
}

GS_SPECIALIZED void encode_sized(key *restrict keys, gs_lines source, size_t size, key_map map,
                                 bool fold) {
    for (size_t line = 0; line < source.count; line++, keys += source.length) {
        const char *restrict elements = line_at(source, line);
        for (size_t i = 0; i < source.length; i++) {
            const key_bits bits = (key_bits)gs_load_bits(elements + (i * size), size)
                                  << (KEY_BITS - (8 * size));
            key value =
                (key)((bits ^ map.flip ^ (spread_sign(bits) & map.negative_flip)) - map.bias);
            if (fold) {
                value = value < map.first_nan ? value : map.first_nan;
                value = value == map.high_zero ? map.low_zero : value;
            }
            keys[i] = value;
        }
    }
}

GS_SPECIALIZED void encode_any_size(key *keys, gs_lines source, key_map map, bool fold) {
    if (source.element_size == sizeof(key)) {
        encode_sized(keys, source, sizeof(key), map, fold);
    } else if (source.element_size == 1) {
        encode_sized(keys, source, 1, map, fold);
    } else if (source.element_size == 2) {
        encode_sized(keys, source, 2, map, fold);
    } else {
        encode_sized(keys, source, 4, map, fold);
    }
}

static void encode(void *keys, const gs_lines *source, const gs_key_map *map, bool fold) {
    if (fold) {
        encode_any_size(keys, *source, at_key_width(map), true);
    } else {
        encode_any_size(keys, *source, at_key_width(map), false);
    }
}

GS_SPECIALIZED void decode_sized(gs_lines target, size_t size, const key *restrict keys,
                                 key_map map) {
    for (size_t line = 0; line < target.count; line++, keys += target.length) {
        char *restrict elements = line_at(target, line);
        for (size_t i = 0; i < target.length; i++) {
            const key_bits flipped = ((key_bits)keys[i] + map.bias) ^ map.flip;
            const key_bits bits = flipped ^ (spread_sign(flipped) & map.negative_flip);
            gs_store_bits(elements + (i * size), size, bits >> (KEY_BITS - (8 * size)));
        }
    }
}

static void decode(const gs_lines *target, const void *keys, const gs_key_map *map) {
    if (target->element_size == sizeof(key)) {
        decode_sized(*target, sizeof(key), keys, at_key_width(map));
    } else if (target->element_size == 1) {
        decode_sized(*target, 1, keys, at_key_width(map));
    } else if (target->element_size == 2) {
        decode_sized(*target, 2, keys, at_key_width(map));
    } else {
        decode_sized(*target, 4, keys, at_key_width(map));
    }
}
