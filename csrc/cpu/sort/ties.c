#include "cpu/sort/ties.h"

#include "cpu/rows/matrix.h"

enum {
    FETCHED_KEYS = 512,
    DENSE_GAP = 48, // Looking up this many words costs as much as starting another window.
    LEAP = 16,
    MAX_RANKED = 6,
};

// Reads the keys of the elements that words name, `count` for each row of `input`. If there are
// several rows, they have at most FETCHED_KEYS words in all.
static void fetch_keys(const gs_codec *codec, gs_matrix input, const char *words, size_t count,
                       char *keys) {
    char elements[FETCHED_KEYS * sizeof(int64_t)];
    const uint8_t size = input.dtype.size;
    for (size_t done = 0; done < count; done += FETCHED_KEYS) {
        const size_t length = gs_min(count - done, FETCHED_KEYS);
        const gs_lines lines = {elements, input.rows, length, (ptrdiff_t)(length * size), size};
        codec->sorter->gather(&lines, &input, words + (done * codec->sorter->key_size),
                              codec->index_bits);
        // `elements` serves as the spare buffer too, so byte-swapped ones are converted in place.
        gs_read_keys(codec, keys + (done * codec->encoder->key_size),
                     (gs_matrix){elements, input.dtype, 1, input.rows * length, 0, size}, elements);
    }
}

void gs_repack(const gs_codec *codec, const gs_matrix *row, char *words, size_t count,
               const gs_packing *packing) {
    int64_t keys[FETCHED_KEYS];
    for (size_t done = 0; codec->form != GS_KEYS && done < count; done += FETCHED_KEYS) {
        char *next = words + (done * packing->word_size);
        fetch_keys(codec, *row, next, gs_min(count - done, FETCHED_KEYS), (char *)keys);
        codec->encoder->repack(next, keys, gs_min(count - done, FETCHED_KEYS), packing);
    }
}

// Sorts words by `keys`, which has the key of each and may lie in `spare`. Words with equal keys
// must already be in the order of their indices.
static void order_by_keys(const gs_codec *codec, const gs_matrix *row, char *words,
                          const char *keys, size_t count, char *spare) {
    const size_t size = codec->sorter->key_size;
    if (count > MAX_RANKED || codec->form == GS_WHOLE_WORDS) {
        const gs_packing packing = gs_packing_of_keys(codec, keys, count);
        codec->encoder->repack(words, keys, count, &packing);
        codec->sorter->sort_rows(words, spare, 1, count, &(gs_lookahead){0});
        gs_break_ties(codec, row, words, count, &packing, spare, SIZE_MAX);
        return;
    }
    // Each word's place is the number of keys before its own, which takes no branch to count.
    char before[MAX_RANKED * sizeof(int64_t)];
    memcpy(before, words, sizeof before);
    for (size_t i = 0; i < count; i++) {
        const int64_t own = gs_key_at(keys, codec->encoder->key_size, i);
        size_t place = 0;
        for (size_t j = 0; j < count; j++) {
            const int64_t other = gs_key_at(keys, codec->encoder->key_size, j);
            place += (other < own) | ((other == own) & (j < i));
        }
        gs_store_bits(words + (place * size), size, (uint64_t)gs_key_at(before, size, i));
    }
}

void gs_order_words(const gs_codec *codec, const gs_matrix *row, char *words, size_t count,
                    char *spare) {
    fetch_keys(codec, *row, words, count, spare);
    order_by_keys(codec, row, words, spare, count, spare);
}

static bool tie(const char *words, size_t first, size_t second, const gs_packing *packing) {
    const int64_t difference =
        gs_key_at(words, packing->word_size, first) ^ gs_key_at(words, packing->word_size, second);
    return difference >> packing->index_bits == 0;
}

// Where the group that holds `position` ends, at `limit` at the latest.
static size_t group_end(const char *words, size_t position, size_t limit,
                        const gs_packing *packing) {
    size_t end = position + 1;
    while (end < limit && tie(words, position, end, packing)) {
        end += end + LEAP <= limit && tie(words, position, end + LEAP - 1, packing) ? LEAP : 1;
    }
    return end;
}

// Fetches the keys of a window of whole groups, `count` words in each row, and sorts the groups
// that are out of order. Returns the number of words in those groups.
static size_t order_window(const gs_codec *codec, gs_matrix input, char *words, size_t count,
                           const gs_packing *packing, char *spare) {
    const size_t total = input.rows * count;
    size_t reordered = 0;
    fetch_keys(codec, input, words, count, spare);
    // Sorting a group uses the start of `spare`, but overwrites only keys that have been dealt
    // with.
    for (size_t at = 0, done = 0;
         (at = codec->encoder->find_descent(spare, done, total, count)) < total;) {
        const size_t row = input.rows == 1 ? 0 : at / count;
        const size_t floor = gs_max(row * count, done);
        done = group_end(words, at, (row + 1) * count, packing);
        while (at > floor && tie(words, at - 1, at, packing)) {
            at--;
        }
        const gs_matrix source = gs_one_row(input, row);
        order_by_keys(codec, &source, words + (at * packing->word_size),
                      spare + (at * codec->encoder->key_size), done - at, spare);
        reordered += done - at;
    }
    return reordered;
}

bool gs_break_ties(const gs_codec *codec, const gs_matrix *input, char *words, size_t count,
                   const gs_packing *packing, char *spare, size_t limit) {
    const size_t total = gs_may_tie(codec, packing) ? input->rows * count : 0;
    size_t reordered = 0;
    size_t reach = 1;
    for (size_t begin = 0, done = 0;
         reordered <= limit &&
         (begin = codec->sorter->find_tie(words, done, total, packing->index_bits)) < total;) {
        // While ties are dense the window grows, since one pass beats a visit to each group.
        reach = begin - done <= DENSE_GAP ? gs_min(4 * reach, FETCHED_KEYS) : 1 + (reach / 16);
        const size_t row = begin / count;
        gs_matrix window = gs_one_row(*input, row);
        size_t length = count;
        if (reach >= count && done <= row * count) {
            begin = row * count;
            window.rows = gs_min(reach / count, input->rows - row);
        } else {
            const size_t row_end = (row + 1) * count;
            length = group_end(words, gs_min(begin + reach, row_end - 1), row_end, packing) - begin;
        }
        reordered += order_window(codec, window, words + (begin * packing->word_size), length,
                                  packing, spare);
        done = begin + (window.rows * length);
    }
    return reordered <= limit;
}
