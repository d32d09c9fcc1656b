// The routes, which tests force and observe through gs_cpu_watch_routes.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum gs_route {
    GS_ROUTE_ANY,
    // Each row takes one of these, and any can be forced.
    GS_ROUTE_MERGING,
    GS_ROUTE_PRESORTED,
    GS_ROUTE_COMPARING, // This and the next two are counting's ways to find a frequent key.
    GS_ROUTE_HASHING,
    GS_ROUTE_HISTOGRAM,
    GS_ROUTE_TOP_K,
    // What else may happen on the way.
    GS_ROUTE_CHUNKS,
    GS_ROUTE_PANEL,
    GS_ROUTE_SHARED,
    GS_ROUTE_WIDENED,
    GS_ROUTE_BATCH,
    GS_ROUTE_PRESORTED_MISS, // The row was not a few runs after all, so another method took it.
    GS_ROUTE_COUNTING_MISS,  // Too many of the row's keys were infrequent, so it was merged.
    // The methods for sliding windows; see windows/plan.h. If one is forced but cannot serve, the
    // cursor does, or for ranks the counting tree.
    GS_ROUTE_WINDOW_NETWORK,
    GS_ROUTE_WINDOW_SORTED_LANES,
    GS_ROUTE_WINDOW_BITSETS,
    GS_ROUTE_WINDOW_CURSOR,
    GS_ROUTE_WINDOW_COMPARISONS,
    GS_ROUTE_WINDOW_COUNTING_TREE,
    GS_ROUTE_WINDOW_BANDS,     // Noted when the bitsets take a tile in several bands,
    GS_ROUTE_WINDOW_FULL_SORT, // and when a tile's prefixes do not suffice to sort it.
    // The routes of operations, any of which can be forced. A route that is forced but cannot give
    // the result leaves the rows to the first.
    GS_ROUTE_SORTED_BLOCKS,
    GS_ROUTE_CACHED_SELECT,
    GS_ROUTE_CACHED_MISS, // A bracket missed among keys in the cache, so those were sorted.
    GS_ROUTE_STREAMED_SELECT,
    GS_ROUTE_STREAMED_MISS, // A streamed row's bracket missed or overflowed, so the row was sorted.
    GS_ROUTE_DICTIONARY,
    GS_ROUTE_DICTIONARY_FULL, // The dictionary was given up, so the row was sorted.
    // Searching; see search/searcher.h. Any can be forced, and bisection serves otherwise.
    GS_ROUTE_BISECTION,
    GS_ROUTE_TREE,
    GS_ROUTE_MERGE_PATH,
    GS_ROUTE_BITMAP, // For isin, which otherwise sorts its set and takes one of those three.
} gs_route;

// A forced route is taken wherever it can give the result. Other rows are merged.
extern _Atomic gs_route gs_forced_route;
extern _Atomic uint64_t gs_routes_taken; // A bit for each.

static inline bool gs_route_is_wanted(gs_route route, bool pays) {
    const gs_route forced = atomic_load(&gs_forced_route);
    return forced == GS_ROUTE_ANY ? pays : forced == route;
}

static inline void gs_note_route(gs_route route) {
    // Only the first note writes, so threads do not fight over the line.
    if (!(atomic_load(&gs_routes_taken) & (UINT64_C(1) << route))) {
        atomic_fetch_or(&gs_routes_taken, UINT64_C(1) << route);
    }
}
