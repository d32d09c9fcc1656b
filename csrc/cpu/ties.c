#include "cpu/ties.h"

#include "common/arithmetic.h"

enum {
    MAX_INSERTION_COUNT = 12,
    BATCH = 256,
};

typedef union key_batch {
    int32_t narrow[BATCH];
    int64_t wide[BATCH];
} key_batch;

// Reads the folded keys of the elements that at most BATCH words name.
static void fetch_keys(const gs_plan *plan, const gs_matrix *row, const char *words, size_t count,
                       key_batch *keys) {
    char elements[sizeof(key_batch)];
    const gs_lines lines = {elements, 1, count, 0, row->dtype.size};
    plan->sorter->gather(&lines, row, words, plan->index_bits);
    if (row->dtype.swapped) {
        gs_copy_span((gs_span){elements, row->dtype.size, count}, elements, row->dtype.size,
                     row->dtype);
    }
    plan->encoder->encode(keys, &lines, &plan->map, true);
}

int64_t gs_key_named(const gs_plan *plan, const gs_matrix *row, const char *word) {
    key_batch keys;
    fetch_keys(plan, row, word, 1, &keys);
    return gs_key_at(&keys, plan->encoder->key_size, 0);
}

gs_packing gs_finer_packing(gs_packing packing) {
    const size_t prefix_bits = (8 * packing.word_size) - packing.index_bits;
    packing.shift -= (unsigned)gs_min(packing.shift, prefix_bits);
    return packing;
}

bool gs_repack(const gs_plan *plan, const gs_matrix *row, char *words, size_t count,
               const gs_packing *packing) {
    gs_range range = gs_empty_range();
    for (size_t done = 0; done < count; done += BATCH) {
        key_batch keys;
        char *batch = words + (done * packing->word_size);
        const size_t length = gs_min(count - done, BATCH);
        fetch_keys(plan, row, batch, length, &keys);
        plan->encoder->repack(batch, &keys, length, packing);
        plan->encoder->widen_range(&range, &keys, length);
    }
    return range.low != range.high;
}

static void order_by_insertion(const gs_plan *plan, const gs_matrix *row, char *words,
                               size_t count) {
    const size_t word_size = plan->sorter->key_size;
    key_batch keys;
    fetch_keys(plan, row, words, count, &keys);
    int64_t sorted[MAX_INSERTION_COUNT];
    for (size_t i = 0; i < count; i++) {
        const int64_t key = gs_key_at(&keys, plan->encoder->key_size, i);
        size_t place = i;
        for (; place > 0 && sorted[place - 1] > key; place--) {
            const int64_t word = gs_key_at(words, word_size, place);
            const int64_t before = gs_key_at(words, word_size, place - 1);
            gs_store_bits(words + (place * word_size), word_size, (uint64_t)before);
            gs_store_bits(words + ((place - 1) * word_size), word_size, (uint64_t)word);
            sorted[place] = sorted[place - 1];
        }
        sorted[place] = key;
    }
}

void gs_order_words(const gs_plan *plan, const gs_matrix *row, char *words, size_t count,
                    const gs_packing *packing, char *spare) {
    if (count <= MAX_INSERTION_COUNT) {
        order_by_insertion(plan, row, words, count);
    } else if (gs_repack(plan, row, words, count, packing)) {
        plan->sorter->sort_rows(words, spare, 1, count, &(gs_lookahead){0});
        gs_break_ties(plan, row, words, count, packing, spare);
    }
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
