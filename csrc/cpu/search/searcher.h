// Finds many queries in one sorted row. It is the service beneath searchsorted and isin.
//
// A searcher copies every `spacing`-th key of the row into a tree (kernel/search_tree.h). A query
// descends the tree to a gap between two of those samples, and bisects the gap in the row itself.
// The tree is only as large as the queries repay. With many, it holds every key and no gap is left.
// With a few it is empty, so the cost is logarithmic and most of the row is never read.
//
// Sorted queries follow the merge path instead. The ends of each batch are searched for, which cuts
// out the window of the row that the batch would merge with. The batch is then searched in a small
// tree of that window, which stays in cache. So the row and the queries are each read once.
#pragma once

#include "cpu/rows/matrix.h"

// If the row is not in fact sorted, positions are meaningless, but lie from `begin` to `end`.
typedef struct gs_sorted_row {
    const gs_codec *codec; // From gs_codec_for_comparing.
    gs_matrix elements;
    gs_matrix
        sorter; // The indices that put the elements in order. Null `data` if they are already.
    // Only these positions of the order are searched.
    size_t begin;
    size_t end;
    atomic_bool *sorter_is_bad; // Set if an index that is read is out of range.
} gs_sorted_row;

typedef enum gs_search_kind {
    GS_FIND_LEFT,  // The first position whose key is not below the query.
    GS_FIND_RIGHT, // The first position whose key is above the query.
    GS_FIND_EQUAL, // 1 if any key equals the query, and otherwise 0.
} gs_search_kind;

typedef struct gs_searcher {
    gs_sorted_row row;
    size_t spacing; // A power of two.
    gs_run tree;
    bool follows_merge_path;
} gs_searcher;

// The bytes of memory that a searcher needs for a row of at most `length` keys. It is a multiple of
// a cache line.
size_t gs_searcher_size(const gs_codec *codec, size_t length, size_t query_count);

// The bytes that gs_search needs in the `spare` buffer.
size_t gs_search_spare_size(const gs_codec *codec);

// Prepares to search for `queries`, one row of the sorted row's dtype, of which it reads a sample.
// `memory` starts a cache line. It overwrites the team's buffers, which hold at least GS_L1_KEYS
// keys. After a cancellation the searcher must not be used.
void gs_searcher_open(gs_searcher *searcher, const gs_sorted_row *row, gs_matrix queries,
                      char *memory, const gs_team *team);

// Answers `count` queries, at most GS_L1_KEYS, for each of `rows` searchers. These belong to
// consecutive rows of one matrix. The queries are keys in a scratch buffer, row after row. Threads
// may share the searchers.
void gs_search(const gs_searcher *searchers, size_t rows, gs_search_kind kind, uint64_t *answers,
               const char *queries, size_t count, char *spare);
