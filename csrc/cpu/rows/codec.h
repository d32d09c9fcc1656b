// What is sorted in place of the elements: keys, or words when the order has to be stable.
#pragma once

#include "common/elements.h"
#include "common/rows.h"
#include "cpu/kernels.h"

typedef enum gs_form {
    GS_KEYS,
    GS_WHOLE_WORDS,  // The whole key fits above the index.
    GS_PREFIX_WORDS, // Perhaps only its start does, and ties must then be broken.
} gs_form;

// How the rows of one call become items, which are keys or words, and how items become outputs.
typedef struct gs_codec {
    const gs_rows *rows;
    gs_form form;
    const gs_cpu_kernels *encoder; // At the width of a key.
    const gs_cpu_kernels *sorter;  // At the width of what is sorted.
    gs_key_map map;                // For signed keys.
    bool folds;                    // Whether equal elements are given equal keys.
    unsigned index_bits;
    size_t first_index; // Added to each index that is written.
    size_t item_size;   // The widest that an element gets on its way through a buffer.
} gs_codec;

gs_codec gs_codec_for(const gs_rows *rows);

// For a batch of short ragged rows with `length` keys in all. Its words have 32 bits, and their
// indices count from the start of the batch.
gs_codec gs_codec_for_batch(const gs_rows *rows, size_t length);

// Words of 64 bits, where gs_codec_for might choose 32.
gs_codec gs_wide_codec_for(const gs_rows *rows);

// For counting and top-k, which find positions without sorting words. Keys are as narrow as the
// dtype allows, and words, if the call needs any, have 64 bits.
gs_codec gs_codec_for_positions(const gs_rows *rows);

// For work outside a sort that only turns elements into keys and back. The codec has no `rows`.
gs_codec gs_codec_for_keys(gs_dtype dtype, bool descending);

// The same for work that compares elements: rising keys, which are equal wherever the elements are.
gs_codec gs_codec_for_comparing(gs_dtype dtype);

// For keys within `range`, or for the given ones. Whole words have one packing for all keys.
gs_packing gs_packing_for(const gs_codec *codec, gs_range range);
gs_packing gs_packing_of_keys(const gs_codec *codec, const void *keys, size_t count);

static inline bool gs_may_tie(const gs_codec *codec, const gs_packing *packing) {
    return codec->form == GS_PREFIX_WORDS && packing->shift != 0;
}
