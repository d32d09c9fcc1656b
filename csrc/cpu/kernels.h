// The inner loops, compiled once for each instruction set and key width. They never allocate.
//
// Keys are signed integers in dense scratch buffers. A kernel may touch GS_SLACK bytes past the end
// of such a buffer unless it says "exact". It touches the caller's elements exactly.
#pragma once

#include "common/keys.h"
#include "cpu/lookahead.h"
#include "cpu/route.h"
#include "cpu/run.h"
#include "cpu/thresholds.h"

enum {
    GS_SLACK = 640,
    GS_MAX_LANES = 16,
};

// Some of the caller's rows, or a stretch of one.
typedef struct gs_matrix {
    char *data;
    gs_dtype dtype;
    size_t rows;
    size_t length;
    ptrdiff_t row_stride; // Both strides are in bytes.
    ptrdiff_t element_stride;
} gs_matrix;

// A ragged row among the keys of a buffer. Read as a key itself, it is in the order of its length.
typedef struct GS_MAY_ALIAS gs_segment {
    uint16_t start;
    uint16_t length;
} gs_segment;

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

// The keys that fill most of a row, as its survey lists them.
typedef struct gs_frequent {
    gs_route lookup; // By comparing with each, in a hash table, or by a key's own high bits.
    size_t count;
    const void *keys; // Rising.
    bool may_be_all;  // The sample suggests that the row has no other key.
    // Entries to count by comparing. Before hashing too, where a count is slow to follow itself.
    uint16_t compared[GS_MAX_COMPARED];
    size_t compared_count;
    // The table holds positions in the list. It is never probed: of two keys with one slot, the
    // rarer is not found, and is sorted with the unlisted ones.
    const uint16_t *slots;
    unsigned slot_bits;
} gs_frequent;

#define GS_GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15)

// Fibonacci hashing, under which the keys of a narrow range never collide.
static inline size_t gs_slot_of(int64_t key, unsigned slot_bits) {
    return ((uint64_t)key * GS_GOLDEN_RATIO) >> (64 - slot_bits);
}

// Calls a GS_SPECIALIZED function with an element's size as its last argument, a constant.
#define GS_FOR_SIZE(size, function, ...)                                                           \
    ((size) == 4   ? function(__VA_ARGS__, 4)                                                      \
     : (size) == 8 ? function(__VA_ARGS__, 8)                                                      \
     : (size) == 2 ? function(__VA_ARGS__, 2)                                                      \
                   : function(__VA_ARGS__, 1))

static inline uint64_t gs_index_mask(unsigned index_bits) {
    return (UINT64_C(1) << index_bits) - 1;
}

// How many keys lie below a range, up to its low end, strictly inside it, and up to its high end.
typedef struct gs_range_counts {
    size_t below;
    size_t up_to_low;
    size_t inside;
    size_t up_to_high;
} gs_range_counts;

typedef struct gs_cpu_kernels {
    size_t key_size;
    size_t lanes;      // Keys in a vector.
    size_t max_height; // Rows up to this long are sorted `lanes` at a time.

    // `map` is for signed keys. The keys of consecutive lines lie back to back.
    void (*encode)(void *keys, const gs_lines *source, const gs_key_map *map, bool fold);
    void (*decode)(const gs_lines *target, const void *keys, const gs_key_map *map);
    // A pitch counts the keys from one row to the next. Unless `exact`, a target row shorter than a
    // vector spills; if onto the start of the next, that is overwritten in time.
    void (*transpose)(void *target, ptrdiff_t target_pitch, const void *source,
                      ptrdiff_t source_pitch, size_t rows, size_t columns, bool exact);

    // `spare` holds one row. No key past the rows is changed, and a single row of more than
    // `max_height` keys is not even written past.
    void (*sort_rows)(void *keys, void *spare, size_t rows, size_t length, gs_lookahead *ahead);
    // The segments rise in length from 2, and GS_MAX_LANES empty ones lie before them. Both buffers
    // have room for the longest once more.
    void (*sort_segments)(void *keys, void *spare, const gs_segment *segments, size_t count,
                          gs_lookahead *ahead);
    // Needs `width` >= `lanes`.
    void (*sort_columns)(void *keys, size_t height, size_t width, gs_lookahead *ahead);
    // Merges runs, none of them empty, and spoils their list. Writes `target` exactly, if at all.
    gs_run (*merge_slice)(void *target, void *spare, gs_run *runs, size_t count,
                          gs_lookahead *ahead);

    // Both are exact, and return the first position whose next key is smaller or greater, or else
    // `count`. The first passes over the end of each row of `length`.
    size_t (*find_descent)(const void *keys, size_t begin, size_t count, size_t length);
    size_t (*find_ascent)(const void *keys, size_t count);
    // Words of one prefix keep their order. Keys have no `index_bits`.
    void (*reverse)(void *items, size_t count, unsigned index_bits);
    // How often the keys start or stop falling, or if that is less often, rising.
    size_t (*count_turns)(const void *keys, size_t count);
    // Leaves one of each of the sorted keys, and notes its copies. Returns how many are left.
    size_t (*count_distinct)(void *sorted, uint32_t *copies, size_t count);

    // Exact, at any address. Adds to the `copies` of a list for comparing, if it has every key.
    bool (*count_if_all_listed)(const void *keys, size_t count, gs_frequent list, size_t *copies);
    // Adds up to GS_L1_KEYS keys to the `copies`, moves unlisted ones to the front and counts
    // those.
    size_t (*count_frequent)(void *keys, size_t count, gs_frequent list, size_t *copies);
    // Lists the positions of each listed key, then of the others, and sets all their `copies`.
    void (*group_frequent)(uint16_t *order, const void *keys, size_t count, gs_frequent list,
                           size_t *copies, void *spare);

    // Exact.
    void (*widen_range)(gs_range *range, const void *keys, size_t count);
    // Numbers each row's keys from `first_index`. The words are no wider than the keys.
    void (*pack)(void *words, const void *keys, size_t rows, size_t length, size_t first_index,
                 const gs_packing *packing);
    // Exact. Gives words new prefixes and keeps their indices.
    void (*repack)(void *words, const void *keys, size_t count, const gs_packing *packing);
    // Exact. Adds `first` to each offset, or with none counts from it by `step`.
    void (*number)(void *words, const uint16_t *offsets, size_t count, int64_t first, int step);
    void (*unpack_indices)(const gs_lines *target, const void *words, unsigned index_bits,
                           size_t first);
    // Fills each line with the elements that its words name in the matching row of `source`.
    void (*gather)(const gs_lines *target, const gs_matrix *source, const void *words,
                   unsigned index_bits);
    // The first position from `begin` whose prefix the next word shares, or else `count`.
    size_t (*find_tie)(const void *words, size_t begin, size_t count, unsigned index_bits);

    // Exact. The least key of each `cell`, which is a multiple of `lanes`.
    void (*find_minima)(void *minima, const void *keys, size_t count, size_t cell);
    // Lists positions, rising, that include the first `keep` of the stable order, and usually few
    // more. Returns how many. Needs room for `count`.
    size_t (*find_candidates)(uint64_t *positions, const void *keys, size_t count, size_t keep);

    // Copies the keys strictly inside the range to `kept`. These two take fewer than 2^32 keys.
    gs_range_counts (*filter_range)(void *kept, const void *keys, size_t count, gs_range range,
                                    gs_lookahead *ahead);
    size_t (*count_above)(const void *keys, size_t count, int64_t bound);
    // Exact. Copies lines that are swapped or masked back to back, in the host's byte order and
    // with `filler` wherever the mask is not zero.
    void (*stage)(char *target, const gs_lines *source, bool swapped, const gs_lines *mask,
                  uint64_t filler);
} gs_cpu_kernels;

// The sorting networks once more, for keys that hold the bits of finite doubles.
typedef struct gs_double_kernels {
    void (*merge_sort)(int64_t *target, int64_t *spare, const int64_t *keys, size_t length,
                       gs_lookahead *ahead);
    void (*sort_columns)(void *keys, size_t height, size_t width, gs_lookahead *ahead);
    void (*merge)(int64_t *target, const int64_t *a, size_t a_length, const int64_t *b,
                  size_t b_length, gs_lookahead *ahead);
} gs_double_kernels;

// For the instruction set in use. `key_size` is 4 or 8.
const gs_cpu_kernels *gs_cpu_kernels_for(size_t key_size);

extern const gs_cpu_kernels gs_avx512_32, gs_avx512_64;
extern const gs_cpu_kernels gs_avx2_32, gs_avx2_64;
extern const gs_double_kernels gs_avx2_doubles;
extern const gs_cpu_kernels gs_neon_32, gs_neon_64;
extern const gs_cpu_kernels gs_scalar_32, gs_scalar_64;
