#include "cpu/ties.h"

#include "common/arithmetic.h"
#include "cpu/matrix.h"

enum {
    MAX_SMALL_GROUP = 12,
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

// For at most BATCH words, each near its place.
static void order_by_insertion(const gs_plan *plan, const gs_matrix *row, char *words,
                               size_t count) {
    const size_t word_size = plan->sorter->key_size;
    key_batch keys;
    fetch_keys(plan, row, words, count, &keys);
    int64_t sorted[BATCH];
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
    if (count <= MAX_SMALL_GROUP) {
        order_by_insertion(plan, row, words, count);
    } else if (gs_repack(plan, row, words, count, packing)) {
        plan->sorter->sort_rows(words, spare, 1, count, &(gs_lookahead){0});
        gs_break_ties(plan, row, words, count, packing, spare);
    }
}

static bool tie(const char *words, size_t first, size_t second, const gs_packing *packing) {
    const int64_t difference =
        gs_key_at(words, packing->word_size, first) ^ gs_key_at(words, packing->word_size, second);
    return difference >> packing->index_bits == 0;
}

// Orders the first group of ties among `count` words, and any small groups that follow it within
// `reach`. Returns how many words that covered.
static size_t order_groups(const gs_plan *plan, const gs_matrix *row, char *words, size_t count,
                           size_t reach, const gs_packing *packing, char *spare) {
    size_t end = 0;
    while (end < gs_min(reach, count) &&
           !(end + MAX_SMALL_GROUP < count && tie(words, end, end + MAX_SMALL_GROUP, packing))) {
        end++;
    }
    const bool is_large = end == 0;
    end += is_large;
    while (end < count && tie(words, end - 1, end, packing)) {
        end++;
    }
    if (is_large) {
        const gs_packing finer = gs_finer_packing(*packing);
        gs_order_words(plan, row, words, end, &finer, spare);
    } else {
        order_by_insertion(plan, row, words, end);
    }
    return end;
}

void gs_break_ties(const gs_plan *plan, const gs_matrix *input, char *words, size_t count,
                   const gs_packing *packing, char *spare) {
    if (!gs_may_tie(plan, packing)) {
        return;
    }
    const size_t total = input->rows * count;
    size_t row = 0;
    size_t done = 0;
    size_t streak = 0; // Of groups that closely followed another.
    size_t begin = 0;
    while ((begin = plan->sorter->find_tie(words, done, total, packing->index_bits)) < total) {
        while ((row + 1) * count <= begin) {
            row++;
        }
        // Where ties are dense, one pass over many groups beats a visit to each.
        streak = begin - done <= 2 ? streak + 1 : 0;
        const size_t reach = streak >= 2 ? BATCH - MAX_SMALL_GROUP : 1;
        const gs_matrix source = gs_one_row(*input, row);
        done = begin + order_groups(plan, &source, words + (begin * packing->word_size),
                                    ((row + 1) * count) - begin, reach, packing, spare);
    }
}
