// The inner loops, compiled once for each instruction set and key width. They never allocate.
//
// Keys are signed integers in dense scratch buffers. A kernel may touch GS_SLACK bytes past the end
// of such a buffer unless it says "exact". It touches the caller's elements exactly.
#pragma once

#include "common/keys.h"
#include "cpu/lookahead.h"
#include "cpu/run.h"
#include "cpu/tally.h"

enum {
    GS_SLACK = 128,
    // The limits of `order_groups`.
    GS_MAX_SMALL_GROUP = 32,
    GS_TIE_BATCH = 256,
};

// Some of the caller's rows, or a stretch of one.
typedef struct gs_matrix {
    char *data;
    gs_dtype dtype;
    size_t rows;
    size_t length;
    ptrdiff_t stride; // Bytes from row to row.
    ptrdiff_t step;   // Bytes from element to element.
} gs_matrix;

// A word is a key that carries its element's index, so that sorting words is a stable argsort:
//
//     word = ((key - base) >> shift) << index_bits | index,  with the top bit flipped
//
// The bits above the index are the word's prefix. With a shift, unequal keys can share a prefix.
typedef struct gs_packing {
    uint64_t base;
    unsigned shift;
    unsigned index_bits;
    size_t word_size;
} gs_packing;

static inline uint64_t gs_index_mask(unsigned index_bits) {
    return (UINT64_C(1) << index_bits) - 1;
}

typedef struct gs_kernels {
    size_t key_size;
    size_t lanes;      // Keys in a vector.
    size_t max_height; // Rows up to this long are sorted `lanes` at a time.

    // `map` is for signed keys. The keys of consecutive lines lie back to back.
    void (*encode)(void *keys, const gs_lines *source, const gs_key_map *map, bool fold);
    void (*decode)(const gs_lines *target, const void *keys, const gs_key_map *map);
    // A pitch counts the keys from one row to the next. Stores whole vectors, so the end of a
    // target row may spill; if onto the start of the next, that is overwritten in time.
    void (*transpose)(void *target, size_t target_pitch, const void *source, size_t source_pitch,
                      size_t rows, size_t columns);

    // `spare` holds one row. No key past the rows is changed, and a single row of more than
    // `max_height` keys is not even written past.
    void (*sort_rows)(void *keys, void *spare, size_t rows, size_t length, gs_lookahead *ahead);
    // Needs `width` >= `lanes`.
    void (*sort_columns)(void *keys, size_t height, size_t width, gs_lookahead *ahead);
    // Merges runs, none of them empty, into `target`, and spoils their list. Writes exactly.
    gs_run (*merge_slice)(void *target, void *spare, gs_run *runs, size_t count,
                          gs_lookahead *ahead);

    // Sorts the sample's keys.
    void (*describe_sample)(gs_sample *sample, void *keys, void *spare, size_t count,
                            size_t row_length);
    // Both return false if they overload the table. The first spoils the keys.
    bool (*add_to_tally)(gs_tally *table, void *keys, size_t count, const gs_sample *sample,
                         gs_lookahead *ahead);
    bool (*join_tallies)(gs_tally *table, gs_tally *other);
    // Returns the distinct keys in order, and notes where the copies of each would end.
    const void *(*list_tally)(gs_tally *table, size_t *ends, void *spare);

    // Exact, and for at least two keys.
    bool (*is_sorted)(const void *keys, size_t count);
    // Exact.
    void (*widen_range)(gs_range *range, const void *keys, size_t count);
    // Numbers each row's keys from `first_index`. The words are no wider than the keys.
    void (*pack)(void *words, const void *keys, size_t rows, size_t length, size_t first_index,
                 const gs_packing *packing);
    // Exact. Gives words new prefixes and keeps their indices.
    void (*repack)(void *words, const void *keys, size_t count, const gs_packing *packing);
    void (*unpack_indices)(const gs_lines *target, const void *words, unsigned index_bits);
    // Fills each line with the elements that its words name in the matching row of `source`.
    void (*gather)(const gs_lines *target, const gs_matrix *source, const void *words,
                   unsigned index_bits);
    // The first position from `begin` whose prefix recurs `distance` words on, or else `count`.
    size_t (*find_tie)(const void *words, size_t begin, size_t count, size_t distance,
                       unsigned index_bits);
    // Exact. Orders words stably by `keys`, which are out of order only within groups of at most
    // `longest`.
    void (*order_groups)(void *words, size_t word_size, const void *keys, size_t count,
                         size_t longest);

    // A bound that at least `keep` of the keys do not exceed, and usually few more.
    // Needs 4 * `keep` + `lanes` * 2 <= `count`, and room for `count` keys in `spare`.
    int64_t (*find_bound)(const void *keys, size_t count, size_t keep, void *spare);
    // Lists the keys that do not exceed `bound`, numbered from `first_index`; returns how many.
    size_t (*select)(uint64_t *indices, const void *keys, size_t count, int64_t bound,
                     size_t first_index);
} gs_kernels;

// The sorting networks once more, for keys that hold the bits of finite doubles.
typedef struct gs_double_kernels {
    void (*merge_sort)(int64_t *target, int64_t *spare, const int64_t *keys, size_t length,
                       gs_lookahead *ahead);
    void (*sort_columns)(void *keys, size_t height, size_t width, gs_lookahead *ahead);
    void (*merge)(int64_t *target, const int64_t *a, size_t a_length, const int64_t *b,
                  size_t b_length, gs_lookahead *ahead);
} gs_double_kernels;

// For the instruction set in use. `key_size` is 4 or 8.
const gs_kernels *gs_kernels_for(size_t key_size);

extern const gs_kernels gs_avx512_32, gs_avx512_64;
extern const gs_kernels gs_avx2_32, gs_avx2_64;
extern const gs_double_kernels gs_avx2_doubles;
extern const gs_kernels gs_neon_32, gs_neon_64;
extern const gs_kernels gs_scalar_32, gs_scalar_64;
