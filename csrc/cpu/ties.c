#include "cpu/ties.h"

#include "common/arithmetic.h"

enum {
    MAX_INSERTION_COUNT = 12
};

// Works in the high bits of 64, where one formula serves both key widths.
GS_SPECIALIZED int64_t folded_key(const gs_key_map *map, size_t key_size, const char *element,
                                  gs_dtype dtype) {
    const unsigned lift = 64 - (8 * (unsigned)key_size);
    const uint64_t bits = gs_reorder_bytes(gs_load_bits(element, dtype.size), dtype)
                          << (64 - (8 * dtype.size));
    const uint64_t flip = map->flip ^ (map->negative_flip & (uint64_t)((int64_t)bits >> 63));
    const int64_t key = (int64_t)((bits ^ (flip << lift)) - (map->bias << lift));
    const int64_t first_nan = (int64_t)(map->first_nan << lift);
    if (key == (int64_t)(map->high_zero << lift)) {
        return (int64_t)(map->low_zero << lift) >> lift;
    }
    return (key < first_nan ? key : first_nan) >> lift;
}

int64_t gs_key_of(const gs_plan *plan, const gs_matrix *row, size_t index) {
    const char *element = row->data + ((ptrdiff_t)index * row->step);
    return folded_key(&plan->map, plan->encoder->key_size, element, row->dtype);
}

gs_packing gs_finer_packing(gs_packing packing) {
    const size_t prefix_bits = (8 * packing.word_size) - packing.index_bits;
    packing.shift -= (unsigned)gs_min(packing.shift, prefix_bits);
    return packing;
}

static size_t index_at(const char *words, size_t position, const gs_packing *packing) {
    const uint64_t index_mask = (UINT64_C(1) << packing->index_bits) - 1;
    return (uint64_t)gs_key_at(words, packing->word_size, position) & index_mask;
}

void gs_repack(const gs_plan *plan, const gs_matrix *row, char *words, size_t count,
               const gs_packing *packing) {
    const size_t word_size = packing->word_size;
    const uint64_t top_bit = UINT64_C(1) << ((8 * word_size) - 1);
    for (size_t i = 0; i < count; i++) {
        const size_t index = index_at(words, i, packing);
        const uint64_t key = (uint64_t)gs_key_of(plan, row, index);
        const uint64_t prefix = (key - packing->base) >> packing->shift;
        gs_store_bits(words + (i * word_size), word_size,
                      ((prefix << packing->index_bits) | index) ^ top_bit);
    }
}

// Words with equal keys always arrive in the order of their indices.
static void order_by_insertion(const gs_plan *plan, const gs_matrix *row, char *words, size_t count,
                               const gs_packing *packing) {
    struct {
        int64_t key;
        size_t index;
    } sorted[MAX_INSERTION_COUNT];
    for (size_t i = 0; i < count; i++) {
        const size_t index = index_at(words, i, packing);
        const int64_t key = gs_key_of(plan, row, index);
        size_t place = i;
        for (; place > 0 && sorted[place - 1].key > key; place--) {
            sorted[place] = sorted[place - 1];
        }
        sorted[place].key = key;
        sorted[place].index = index;
    }
    for (size_t i = 0; i < count; i++) {
        gs_store_bits(words + (i * packing->word_size), packing->word_size, sorted[i].index);
    }
}

void gs_order_words(const gs_plan *plan, const gs_matrix *row, char *words, size_t count,
                    const gs_packing *packing, char *spare) {
    if (count <= MAX_INSERTION_COUNT) {
        order_by_insertion(plan, row, words, count, packing);
        return;
    }
    gs_repack(plan, row, words, count, packing);
    plan->sorter->sort_rows(spare, words, 1, count);
    memcpy(words, spare, count * packing->word_size);
    gs_break_ties(plan, row, words, count, packing, spare);
}

void gs_break_ties(const gs_plan *plan, const gs_matrix *input, char *words, size_t count,
                   const gs_packing *packing, char *spare) {
    if (!gs_may_tie(plan, packing)) {
        return;
    }
    const gs_packing finer = gs_finer_packing(*packing);
    const size_t word_size = packing->word_size;
    const size_t total = input->rows * count;
    gs_matrix row = *input;
    row.rows = 1;
    size_t row_end = count;
    size_t begin = plan->sorter->find_tie(words, 0, total, packing->index_bits);
    while (begin < total) {
        for (; row_end <= begin; row_end += count) {
            row.data += row.stride;
        }
        const int64_t prefix = gs_key_at(words, word_size, begin) >> packing->index_bits;
        size_t end = begin + 1;
        while (end < row_end && gs_key_at(words, word_size, end) >> packing->index_bits == prefix) {
            end++;
        }
        gs_order_words(plan, &row, words + (begin * word_size), end - begin, &finer, spare);
        begin = plan->sorter->find_tie(words, end, total, packing->index_bits);
    }
}
