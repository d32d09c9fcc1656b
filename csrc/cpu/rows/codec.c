#include "cpu/rows/codec.h"

#include "cpu/thresholds.h"

static gs_codec make_codec(const gs_rows *rows, gs_form form, size_t key_size, size_t sorted_size) {
    gs_codec codec = {
        .rows = rows,
        .form = form,
        .encoder = gs_cpu_kernels_for(key_size),
        .sorter = gs_cpu_kernels_for(sorted_size),
        .map = gs_key_map_for(rows->input.dtype, rows->order.descending, key_size),
        .folds = form != GS_KEYS && gs_is_float(rows->input.dtype),
        .index_bits = form == GS_WHOLE_WORDS ? 8 * (unsigned)(key_size - rows->input.dtype.size)
                                             : gs_bit_width(rows->length - 1),
        .first_index = rows->first_index,
        .item_size = form == GS_KEYS ? key_size : 8,
    };
    // Flipping the top bit turns an unsigned order into a signed one.
    const uint64_t top_bit = key_size == 4 ? (uint32_t)INT32_MIN : (uint64_t)INT64_MIN;
    codec.map.bias ^= top_bit;
    codec.map.low_zero ^= top_bit;
    codec.map.high_zero ^= top_bit;
    codec.map.first_nan ^= top_bit;
    return codec;
}

// A stable sort of values needs words only for floats, because only there can equal elements have
// different bits, as 0.0 and -0.0 do.
static bool needs_words(const gs_rows *rows) {
    return rows->indices.data || rows->carried_count ||
           (rows->order.stable && gs_is_float(rows->input.dtype));
}

static gs_codec codec_for_length(const gs_rows *rows, size_t length) {
    const size_t size = rows->input.dtype.size;
    const size_t key_size = gs_max(size, 4);
    if (!needs_words(rows)) {
        return make_codec(rows, GS_KEYS, key_size, key_size);
    }
    if ((8 * size) + gs_bit_width(length) <= 32) {
        return make_codec(rows, GS_WHOLE_WORDS, 4, 4);
    }
    if (length <= (size == 8 ? GS_MAX_NARROW_ROW_64 : GS_MAX_NARROW_ROW_32)) {
        return make_codec(rows, GS_PREFIX_WORDS, key_size, 4);
    }
    return gs_wide_codec_for(rows);
}

gs_codec gs_codec_for(const gs_rows *rows) {
    return codec_for_length(rows, rows->length);
}

gs_codec gs_codec_for_batch(const gs_rows *rows, size_t length) {
    gs_codec codec = codec_for_length(rows, 1);
    codec.index_bits = codec.form == GS_PREFIX_WORDS ? gs_bit_width(length - 1) : codec.index_bits;
    return codec;
}

gs_codec gs_wide_codec_for(const gs_rows *rows) {
    const bool fits = (8 * rows->input.dtype.size) + gs_bit_width(rows->length) <= 64;
    return make_codec(rows, fits ? GS_WHOLE_WORDS : GS_PREFIX_WORDS, 8, 8);
}

gs_codec gs_codec_for_positions(const gs_rows *rows) {
    return needs_words(rows)
               ? make_codec(rows, GS_PREFIX_WORDS, gs_max(rows->input.dtype.size, 4), 8)
               : gs_codec_for(rows);
}

// NOLINTBEGIN(clang-analyzer-core.StackAddressEscape): it overlooks that `rows` is cleared.
gs_codec gs_codec_for_keys(gs_dtype dtype, bool descending) {
    const gs_rows rows = {.length = 1, .input.dtype = dtype, .order.descending = descending};
    gs_codec codec = gs_codec_for(&rows);
    codec.rows = NULL;
    return codec;
}

gs_codec gs_codec_for_comparing(gs_dtype dtype) {
    gs_codec codec = gs_codec_for_keys(dtype, false);
    codec.folds = gs_is_float(dtype);
    return codec;
}
// NOLINTEND(clang-analyzer-core.StackAddressEscape)

gs_packing gs_packing_for(const gs_codec *codec, gs_range range) {
    range = codec->form == GS_PREFIX_WORDS ? range : gs_full_range(codec->encoder->key_size);
    const size_t word_size = codec->sorter->key_size;
    const size_t bits =
        gs_bit_width((uint64_t)range.high - (uint64_t)range.low) + codec->index_bits;
    return (gs_packing){
        .base = (uint64_t)range.low,
        .shift = (unsigned)(gs_max(bits, 8 * word_size) - (8 * word_size)),
        .index_bits = codec->index_bits,
        .word_size = word_size,
    };
}

gs_packing gs_packing_of_keys(const gs_codec *codec, const void *keys, size_t count) {
    gs_range range = gs_empty_range();
    codec->encoder->widen_range(&range, keys, codec->form == GS_PREFIX_WORDS ? count : 0);
    return gs_packing_for(codec, range);
}
