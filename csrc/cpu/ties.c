#include "cpu/ties.h"

#include "cpu/matrix.h"
#include "system/arithmetic.h"

enum {
    DENSE_GAP = 16 // Groups at most this many words apart count as dense.
};

typedef union key_batch {
    int32_t narrow[GS_TIE_BATCH];
    int64_t wide[GS_TIE_BATCH];
} key_batch;

// Reads the folded keys of the elements that at most GS_TIE_BATCH words name.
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
    for (size_t done = 0; done < count; done += GS_TIE_BATCH) {
        key_batch keys;
        char *batch = words + (done * packing->word_size);
        const size_t length = gs_min(count - done, GS_TIE_BATCH);
        fetch_keys(plan, row, batch, length, &keys);
        plan->encoder->repack(batch, &keys, length, packing);
        plan->encoder->widen_range(&range, &keys, length);
    }
    return range.low != range.high;
}

// For at most GS_TIE_BATCH words, in groups of at most `longest`.
static void order_small_groups(const gs_plan *plan, const gs_matrix *row, char *words, size_t count,
                               size_t longest) {
    key_batch keys;
    fetch_keys(plan, row, words, count, &keys);
    if (count > 1 && !plan->encoder->is_sorted(&keys, count)) {
        plan->encoder->order_groups(words, plan->sorter->key_size, &keys, count, longest);
    }
}

void gs_order_words(const gs_plan *plan, const gs_matrix *row, char *words, size_t count,
                    const gs_packing *packing, char *spare) {
    if (count <= GS_MAX_SMALL_GROUP) {
        order_small_groups(plan, row, words, count, count);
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

// These two start at a group, among the `count` words left in its row. A tie with the next row
// makes a group of one. They return how many words they covered.

static size_t order_first_group(const gs_plan *plan, const gs_matrix *row, char *words,
                                size_t count, const gs_packing *packing, char *spare) {
    size_t end = 1;
    while (end < count && tie(words, 0, end, packing)) {
        const bool goes_far = end + GS_MAX_SMALL_GROUP <= count &&
                              tie(words, 0, end + GS_MAX_SMALL_GROUP - 1, packing);
        end += goes_far ? GS_MAX_SMALL_GROUP : 1;
    }
    const gs_packing finer = gs_finer_packing(*packing);
    gs_order_words(plan, row, words, end, &finer, spare);
    return end;
}

// Stops before a group that is not small, which may be at once.
static size_t order_batch(const gs_plan *plan, const gs_matrix *row, char *words, size_t count,
                          const gs_packing *packing) {
    if (count > GS_MAX_SMALL_GROUP && tie(words, 0, GS_MAX_SMALL_GROUP, packing)) {
        return 0;
    }
    size_t end = gs_min(count, GS_TIE_BATCH);
    while (end < count && tie(words, end - 1, end, packing)) {
        end--;
    }
    size_t longest = 2;
    size_t longer = 0;
    while ((longer = plan->sorter->find_tie(words, longer, end, longest, packing->index_bits)) <
           end) {
        end = longest == GS_MAX_SMALL_GROUP ? longer : end;
        longest = gs_min(longest + (longest / 2), GS_MAX_SMALL_GROUP);
    }
    order_small_groups(plan, row, words, end, longest);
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
    while ((begin = plan->sorter->find_tie(words, done, total, 1, packing->index_bits)) < total) {
        while ((row + 1) * count <= begin) {
            row++;
        }
        const gs_matrix source = gs_one_row(*input, row);
        char *group = words + (begin * packing->word_size);
        const size_t rest = ((row + 1) * count) - begin;
        // Where ties are dense, one pass over many groups beats a visit to each.
        streak = begin - done <= DENSE_GAP ? streak + 1 : 0;
        const size_t covered = streak >= 2 ? order_batch(plan, &source, group, rest, packing) : 0;
        done = begin +
               (covered ? covered : order_first_group(plan, &source, group, rest, packing, spare));
    }
}
