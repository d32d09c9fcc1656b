// Words: keys that carry an index, as gs_packing describes.
#pragma once

#include "cpu/kernel/lines.h"

#define FOR_WIDTH(size, function, ...)                                                             \
    ((size) == 4 ? function(__VA_ARGS__, 4) : function(__VA_ARGS__, 8))

static void widen_range(gs_range *range, const void *keys, size_t count) {
    const key *values = keys;
    key low = KEY_MAX;
    key high = KEY_MIN;
    for (size_t i = 0; i < count; i++) {
        low = values[i] < low ? values[i] : low;
        high = values[i] > high ? values[i] : high;
    }
    range->low = low < range->low ? low : range->low;
    range->high = high > range->high ? high : range->high;
}

GS_SPECIALIZED void store_word(char *word, size_t word_size, key value, uint64_t index,
                               gs_packing packing) {
    const key_bits prefix = ((key_bits)value - (key_bits)packing.base) >> packing.shift;
    if (word_size == 4) {
        const uint32_t bits = ((uint32_t)prefix << packing.index_bits) | (uint32_t)index;
        gs_store_bits(word, 4, bits ^ (uint32_t)INT32_MIN);
    } else {
        const uint64_t bits = ((uint64_t)prefix << packing.index_bits) | index;
        gs_store_bits(word, 8, bits ^ (uint64_t)INT64_MIN);
    }
}

GS_SPECIALIZED void pack_sized(char *restrict words, const key *restrict keys, size_t rows,
                               size_t length, size_t first_index, gs_packing packing, size_t size) {
    // Rounding up to whole vectors saves short rows a scalar tail. The next row overwrites the
    // excess.
    const size_t padded = gs_round_up(length, LANES);
    for (size_t row = 0; row < rows; row++, keys += length, words += length * size) {
        key_bits index = (key_bits)first_index;
        for (size_t i = 0; i < padded; i++, index++) {
            store_word(words + (i * size), size, keys[i], index, packing);
        }
    }
}

static void pack(void *words, const void *keys, size_t rows, size_t length, size_t first_index,
                 const gs_packing *packing) {
    FOR_WIDTH(gs_min(packing->word_size, sizeof(key)), pack_sized, words, keys, rows, length,
              first_index, *packing);
}

GS_SPECIALIZED void repack_sized(char *restrict words, const key *restrict keys, size_t count,
                                 gs_packing packing, size_t size) {
    for (size_t i = 0; i < count; i++) {
        const uint64_t index =
            gs_load_bits(words + (i * size), size) & gs_index_mask(packing.index_bits);
        store_word(words + (i * size), size, keys[i], index, packing);
    }
}

static void repack(void *words, const void *keys, size_t count, const gs_packing *packing) {
    FOR_WIDTH(packing->word_size, repack_sized, words, keys, count, *packing);
}

static void number(void *words, const uint16_t *offsets, size_t count, int64_t first,
                   int increment) {
    key *restrict next = words;
    key_bits word = (key_bits)first;
    GS_UNROLLED_BY(2)
    for (size_t i = 0; i < count; i++, word += (key_bits)increment) {
        next[i] = (key)(offsets ? (key_bits)first + offsets[i] : word);
    }
}

GS_SPECIALIZED void unpack_sized(gs_lines target, const key *restrict words, key_bits index_mask,
                                 size_t first, size_t size) {
    for (size_t line = 0; line < target.count; line++, words += target.length) {
        char *restrict indices = line_at(target, line);
        for (size_t i = 0; i < target.length; i++) {
            gs_store_bits(indices + (i * size), size, first + ((key_bits)words[i] & index_mask));
        }
    }
}

static void unpack_indices(const gs_lines *target, const void *words, unsigned index_bits,
                           size_t first) {
    FOR_WIDTH(target->element_size, unpack_sized, *target, words,
              (key_bits)gs_index_mask(index_bits), first);
}

GS_SPECIALIZED void gather_sized(gs_lines target, gs_matrix source, const key *restrict words,
                                 key_bits index_mask, ptrdiff_t stride, size_t size) {
    for (size_t line = 0; line < target.count; line++, words += target.length) {
        char *restrict elements = target.data + ((ptrdiff_t)line * target.row_stride);
        const char *restrict row = source.data + ((ptrdiff_t)line * source.row_stride);
        GS_UNROLLED_BY(4)
        for (size_t i = 0; i < target.length; i++) {
            const ptrdiff_t index = (ptrdiff_t)((key_bits)words[i] & index_mask);
            memcpy(elements + (i * size), row + (index * stride), size);
        }
    }
}

static void gather(const gs_lines *target, const gs_matrix *source, const void *words,
                   unsigned index_bits) {
    const key_bits mask = (key_bits)gs_index_mask(index_bits);
    if (source->element_stride == 4 && target->element_size == 4) {
        gather_sized(*target, *source, words, mask, 4, 4);
    } else {
        GS_FOR_SIZE(target->element_size, gather_sized, *target, *source, words, mask,
                    source->element_stride);
    }
}
