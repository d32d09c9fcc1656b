// The inner loops of the CPU backend. They are written once, in kernel/, and compiled for each
// instruction set and key width, in isa/. They never allocate.
//
// Keys are signed integers in dense scratch buffers. So that loops need no scalar tail, a kernel
// may read or write up to GS_SLACK bytes past the end of such a buffer. One that is marked "exact"
// stays within the given keys. No kernel ever goes past the caller's own elements.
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

// Some of the caller's rows, or a stretch of one, with any strides and byte order.
typedef struct gs_matrix {
    char *data;
    gs_dtype dtype;
    size_t rows;
    size_t length;
    ptrdiff_t row_stride; // Both strides are in bytes.
    ptrdiff_t element_stride;
} gs_matrix;

// Where a ragged row lies in a buffer of keys. The length takes the high half, so sorting segments
// as 32-bit keys orders them by length.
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

// The keys that occur so often in a row that it is faster to count them than to sort them. An
// "entry" is a position in this list.
typedef struct gs_frequent {
    gs_route lookup; // By comparing with each, in a hash table, or by a key's own high bits.
    size_t count;
    const void *keys; // Rising.
    bool may_be_all;  // The sample suggests that the row has no other key.
    // The entries that are counted by vector comparisons, most frequent first. With hashing, the
    // very commonest keys are listed here too, because increments of one counter wait for each
    // other.
    uint16_t compared[GS_MAX_COMPARED];
    size_t compared_count;
    // A hash table of entries, with no probing. If two keys share a slot, the rarer one is not
    // found, and is sorted with the infrequent keys.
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

// Bytes for a search tree. Each level is at most a quarter of the last, plus a line of padding.
static inline size_t gs_tree_size(size_t count, size_t key_size) {
    return ((((count + (count / 3)) * key_size / GS_CACHE_LINE) + 1) + gs_bit_width(count)) *
           GS_CACHE_LINE;
}

typedef struct gs_cpu_kernels {
    size_t key_size;
    size_t lanes;      // Keys in a vector.
    size_t max_height; // Rows up to this long are sorted `lanes` at a time.

    // Between elements and keys. `map` must give signed keys, as a codec's does. With `fold`,
    // elements that compare equal get equal keys. The keys of all the lines lie back to back.
    void (*encode)(void *keys, const gs_lines *source, const gs_key_map *map, bool fold);
    void (*decode)(const gs_lines *target, const void *keys, const gs_key_map *map);
    // A pitch is the number of keys from one row to the next. Unless `exact`, a target row that is
    // shorter than a vector is written as a whole vector. Rows are written in rising order, so
    // whatever lands on the next row is overwritten.
    void (*transpose)(void *target, ptrdiff_t target_pitch, const void *source,
                      ptrdiff_t source_pitch, size_t rows, size_t columns, bool exact);

    // Sorts `rows` adjacent rows in place. `spare` has room for one row. Keys past the last row
    // keep their values, though they may be stored again. For a single row of more than
    // `max_height` keys the kernel is exact, so threads can sort adjacent runs.
    void (*sort_rows)(void *keys, void *spare, size_t rows, size_t length, gs_lookahead *ahead);
    // Sorts ragged rows in place. The segments are ordered by length, none is shorter than 2, and
    // GS_MAX_LANES empty ones precede them in memory. Both buffers have room past their keys for
    // the longest segment.
    void (*sort_segments)(void *keys, void *spare, const gs_segment *segments, size_t count,
                          gs_lookahead *ahead);
    // Sorts each column of a dense matrix. `width` is at least `lanes`.
    void (*sort_columns)(void *keys, size_t height, size_t width, gs_lookahead *ahead);
    // Merges runs, none of them empty, and may reorder the list of them. The result is in `target`,
    // of which no more is written, except that a single run is returned where it lies.
    gs_run (*merge_slice)(void *target, void *spare, gs_run *runs, size_t count,
                          gs_lookahead *ahead);

    // Exact. These return the first position whose next key is smaller, or greater, or else
    // `count`. The first treats the keys as rows of `length`, and ignores a descent from one row to
    // the next.
    size_t (*find_descent)(const void *keys, size_t begin, size_t count, size_t length);
    size_t (*find_ascent)(const void *keys, size_t count);
    // Reverses keys or words, but keeps the order of words that share a prefix, as a stable sort
    // must. For keys, `index_bits` is 0.
    void (*reverse)(void *items, size_t count, unsigned index_bits);
    // Counts the changes of direction. Equal neighbours are taken to be all rising or all falling,
    // whichever gives fewer.
    size_t (*count_turns)(const void *keys, size_t count);
    // Run-length encodes sorted keys in place, and returns the number of distinct ones.
    size_t (*count_distinct)(void *sorted, uint32_t *counts, size_t count);

    // Exact, and `keys` need not be aligned. If every key is in the list, adds them to the `counts`
    // and returns true. Otherwise it changes nothing. The list's lookup is by comparing.
    bool (*count_if_all_listed)(const void *keys, size_t count, gs_frequent list, size_t *counts);
    // Adds the listed keys to the `counts`, moves the infrequent ones to the front, and returns how
    // many those are. `count` is at most GS_L1_KEYS.
    size_t (*count_frequent)(void *keys, size_t count, gs_frequent list, size_t *counts);
    // A stable counting sort of positions: those of entry 0 come first, and those of the infrequent
    // keys last. Sets the `counts` of all entries, and one more for the infrequent keys.
    void (*list_by_key)(uint16_t *order, const void *keys, size_t count, gs_frequent list,
                        size_t *counts, void *spare);

    // Exact. Extends the range to include the keys.
    void (*widen_range)(gs_range *range, const void *keys, size_t count);
    // Makes words of the keys. Each row's indices start at `first_index`. The words are no wider
    // than the keys.
    void (*pack)(void *words, const void *keys, size_t rows, size_t length, size_t first_index,
                 const gs_packing *packing);
    // Exact. Gives words new prefixes and keeps their indices.
    void (*repack)(void *words, const void *keys, size_t count, const gs_packing *packing);
    // Exact. Makes words that hold only an index: `first + offsets[i]`, or if there are no offsets,
    // `first + i * increment`.
    void (*number)(void *words, const uint16_t *offsets, size_t count, int64_t first,
                   int increment);
    // Writes the words' indices, plus `first`, as integers of the target's size.
    void (*unpack_indices)(const gs_lines *target, const void *words, unsigned index_bits,
                           size_t first);
    // Fills each line with the elements that its words name in the matching row of `source`.
    void (*gather)(const gs_lines *target, const gs_matrix *source, const void *words,
                   unsigned index_bits);
    // The first position from `begin` whose prefix the next word shares, or else `count`.
    size_t (*find_tie)(const void *words, size_t begin, size_t count, unsigned index_bits);

    // Exact. Finds the least of every `cell` consecutive keys. `cell` is a multiple of `lanes`.
    void (*find_minima)(void *minima, const void *keys, size_t count, size_t cell);
    // Lists, in rising order, the positions of the `keep` smallest keys and usually of few others,
    // and returns how many it listed. Among equal keys, earlier ones count as smaller. `positions`
    // has room for `count`.
    size_t (*find_candidates)(uint64_t *positions, const void *keys, size_t count, size_t keep);

    // Copies the keys strictly inside the range to `kept`. These two take fewer than 2^32 keys.
    gs_range_counts (*filter_range)(void *kept, const void *keys, size_t count, gs_range range,
                                    gs_lookahead *ahead);
    size_t (*count_above)(const void *keys, size_t count, int64_t bound);
    // Adds the upper levels of a search tree after sorted keys. They start a cache line, and have
    // room for gs_tree_size bytes.
    void (*build_tree)(void *keys, size_t count);
    // Counts the tree's keys that are below each query, or with `or_equal`, not above it.
    void (*search_tree)(uint64_t *positions, gs_run tree, const void *queries, size_t count,
                        bool or_equal);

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
