// Words: keys that carry an index, as gs_packing describes.
#pragma once

#include "cpu/kernel/lines.h"

static gs_range find_range(const void *keys, size_t count) {
    const key *values = keys;
    key low = KEY_MAX;
    key high = KEY_MIN;
    for (size_t i = 0; i < count; i++) {
        low = values[i] < low ? values[i] : low;
        high = values[i] > high ? values[i] : high;
    }
    return (gs_range){low, high};
}

GS_SPECIALIZED void pack_sized(char *restrict words, size_t word_size, const key *restrict keys,
                               size_t rows, size_t length, size_t first_index, gs_packing packing) {
    const key_bits top_bit = (key_bits)1 << ((8 * word_size) - 1);
    // Whole vectors spare short rows a scalar tail. The next row overwrites the spill.
    const size_t padded = gs_round_up(length, LANES);
    for (size_t row = 0; row < rows; row++, keys += length, words += length * word_size) {
        key_bits index = (key_bits)first_index;
        for (size_t i = 0; i < padded; i++, index++) {
            const key_bits prefix = ((key_bits)keys[i] - (key_bits)packing.base) >> packing.shift;
            gs_store_bits(words + (i * word_size), word_size,
                          ((prefix << packing.index_bits) | index) ^ top_bit);
        }
    }
}

static void pack(void *words, const void *keys, size_t rows, size_t length, size_t first_index,
                 const gs_packing *packing) {
    if (packing->word_size == sizeof(key)) {
        pack_sized(words, sizeof(key), keys, rows, length, first_index, *packing);
    } else {
        pack_sized(words, 4, keys, rows, length, first_index, *packing);
    }
}

GS_SPECIALIZED void unpack_sized(gs_lines target, size_t size, const key *restrict words,
                                 key_bits index_mask) {
    for (size_t line = 0; line < target.count; line++, words += target.length) {
        char *restrict indices = line_at(target, line);
        for (size_t i = 0; i < target.length; i++) {
            gs_store_bits(indices + (i * size), size, (key_bits)words[i] & index_mask);
        }
    }
}

static void unpack_indices(const gs_lines *target, const void *words, unsigned index_bits) {
    const key_bits index_mask = ((key_bits)1 << index_bits) - 1;
    if (target->element_size == 4) {
        unpack_sized(*target, 4, words, index_mask);
    } else {
        unpack_sized(*target, 8, words, index_mask);
    }
}

GS_SPECIALIZED void gather_sized(char *restrict elements, size_t size, gs_matrix source,
                                 const key *restrict words, size_t count, key_bits index_mask) {
    for (size_t row = 0; row < source.rows; row++, source.data += source.stride) {
        for (size_t i = 0; i < count; i++, elements += size) {
            const ptrdiff_t index = (ptrdiff_t)((key_bits)*words++ & index_mask);
            memcpy(elements, source.data + (index * source.step), size);
        }
    }
}

static void gather(void *elements, const gs_matrix *source, const void *words, size_t count,
                   unsigned index_bits) {
    const key_bits index_mask = ((key_bits)1 << index_bits) - 1;
    if (source->dtype.size == 1) {
        gather_sized(elements, 1, *source, words, count, index_mask);
    } else if (source->dtype.size == 2) {
        gather_sized(elements, 2, *source, words, count, index_mask);
    } else if (source->dtype.size == 4) {
        gather_sized(elements, 4, *source, words, count, index_mask);
    } else {
        gather_sized(elements, 8, *source, words, count, index_mask);
    }
}

static size_t find_tie(const void *words, size_t begin, size_t count, unsigned index_bits) {
    const vec index_mask = vec_broadcast((key)(((key_bits)1 << index_bits) - 1));
    for (size_t i = begin; i + 1 < count; i += LANES) {
        const key *next = (const key *)words + i;
        const unsigned ties =
            vec_equal(vec_load(next) | index_mask, vec_load(next + 1) | index_mask);
        if (ties) {
            const size_t first = i + (size_t)__builtin_ctz(ties);
            return first + 1 < count ? first : count;
        }
    }
    return count;
}
