#include "cpu/plan.h"

#include "system/arithmetic.h"

// Words of 32 bits sort over twice as fast as words of 64. In longer rows of random floats, the
// ties between their short prefixes cost more than that saves.
enum {
    MAX_NARROW_LENGTH_32 = 2048,
    MAX_NARROW_LENGTH_64 = 512,
};

static gs_plan make_plan(const gs_rows *rows, gs_form form, size_t key_size, size_t sorted_size) {
    gs_plan plan = {
        .rows = rows,
        .form = form,
        .encoder = gs_kernels_for(key_size),
        .sorter = gs_kernels_for(sorted_size),
        .map = gs_key_map_for(rows->input.dtype, rows->order.descending, key_size),
        .index_bits = form == GS_WHOLE_WORDS ? 8 * (unsigned)(key_size - rows->input.dtype.size)
                                             : gs_bit_width(rows->length - 1),
        .item_size = rows->indices.data ? 8 : gs_max(key_size, sorted_size),
    };
    // Flipping the top bit turns an unsigned order into a signed one.
    const uint64_t top_bit = key_size == 4 ? (uint32_t)INT32_MIN : (uint64_t)INT64_MIN;
    plan.map.bias ^= top_bit;
    plan.map.low_zero ^= top_bit;
    plan.map.high_zero ^= top_bit;
    plan.map.first_nan ^= top_bit;
    return plan;
}

gs_plan gs_plan_for(const gs_rows *rows) {
    const size_t size = rows->input.dtype.size;
    const size_t key_size = gs_max(size, 4);
    // Only among floats do equal elements differ, so that stability shows in the values.
    if (!rows->indices.data && !(rows->order.stable && rows->input.dtype.kind == GS_FLOAT)) {
        return make_plan(rows, GS_KEYS, key_size, key_size);
    }
    const size_t word_bits = (8 * size) + gs_bit_width(rows->length);
    if (word_bits <= 32) {
        return make_plan(rows, GS_WHOLE_WORDS, 4, 4);
    }
    if (rows->length <= (size == 8 ? MAX_NARROW_LENGTH_64 : MAX_NARROW_LENGTH_32)) {
        return make_plan(rows, GS_PREFIX_WORDS, key_size, 4);
    }
    return make_plan(rows, word_bits <= 64 ? GS_WHOLE_WORDS : GS_PREFIX_WORDS, 8, 8);
}

gs_plan gs_plan_for_selection(const gs_rows *rows) {
    return make_plan(rows, GS_PREFIX_WORDS, gs_max(rows->input.dtype.size, 4), 8);
}

gs_packing gs_packing_for(const gs_plan *plan, gs_range range) {
    const size_t word_size = plan->sorter->key_size;
    const size_t bits = gs_bit_width((uint64_t)range.high - (uint64_t)range.low) + plan->index_bits;
    return (gs_packing){
        .base = (uint64_t)range.low,
        .shift = (unsigned)(gs_max(bits, 8 * word_size) - (8 * word_size)),
        .index_bits = plan->index_bits,
        .word_size = word_size,
    };
}
