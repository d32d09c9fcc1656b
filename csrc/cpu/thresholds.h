// The sizes and costs by which sort.c and survey.c choose a route. None can change a result.
// benchmarks/cliffs.py crosses them all. The tests of the core shrink the lengths, so that small
// inputs reach every route.
#pragma once

#ifndef GS_SHRINK
#define GS_SHRINK 1
#endif

enum {
    // Caches, in keys
    GS_CHUNK = (1 << 16) / GS_SHRINK, // What each of a thread's two buffers holds.
    GS_L1_KEYS = GS_CHUNK / 32,       // Pass through the first-level cache together.
    GS_BLOCK = 1 << 12,               // Short rows are sorted this many keys at a time.
    GS_MAX_BLOCK_ROW = GS_CHUNK / 2,  // Longer rows are sorted in chunks, and then merged.
    GS_MAX_RUNS = 256 / GS_SHRINK,    // The most chunks merged at once.

    // Threads
    GS_MIN_SHARE = (1 << 15) / GS_SHRINK, // The fewest elements worth waking a thread for.
    GS_SHARING_COST = 16, // Percent more work for each doubling of the threads on one row.

    // Rows that lie side by side, in bytes
    GS_PANEL_WIDTH = 256,                     // What is worth reading from each position.
    GS_CACHED_PANEL = 1 << 18,                // A panel narrows to one cache line to fit this.
    GS_MAX_OWN_PANEL = (1 << 22) / GS_SHRINK, // All threads share a larger panel.
    GS_MAX_SHARED_PANEL = (1 << 27) / GS_SHRINK,
    GS_MAX_PREFETCHED = 3 << 19, // Beside a larger block, lines are evicted before their turn.
    GS_MIN_TRANSPOSED = 4,       // Fewer rows than this are sooner copied element by element.
    GS_MIN_NEIGHBOURS = 12,      // With fewer short rows side by side, blocks take another axis.

    // Words of 32 bits sort over twice as fast as words of 64. In longer rows of random floats,
    // the ties between their short prefixes cost more than that saves.
    GS_MAX_NARROW_ROW_32 = 2048,
    GS_MAX_NARROW_ROW_64 = 512,
    GS_WORDS_PER_REORDERING = 16, // If a block needs more, it is sorted again with wide words.

    // Selection pays from this length, and so much more for each key that is kept.
    GS_MIN_SELECTED_ROW = 200,
    GS_MIN_LENGTH_PER_KEPT = 12,
    GS_MAX_KEPT = 1 << 16,

    // The survey
    GS_MAX_SHORT_ROW = 768 / GS_SHRINK, // Up to here, sorting costs little more than surveying.
    GS_MIN_SAMPLE = 32,
    GS_LENGTH_PER_SAMPLE = 32, // The largest sample takes one key in this many.
    GS_SAMPLES_PER_TURN = 5,   // A sample that turns less often may be presorted.
    GS_MAX_NATURAL_RUNS = 8,
    GS_MAX_COUNTED = GS_CHUNK / 4, // Frequent keys, for values alone.
    GS_MAX_COMPARED = 32,
    GS_MAX_LENGTH_PER_COPY = 16, // A rarer key is sooner hashed than compared, at any vector width.
    GS_MAX_GROUPED = 256,        // Frequent keys, with indices.
    GS_SURVEYED_BLOCK = 1 << 15, // Keys in the rows that may use one list of frequent keys,
    GS_LENGTH_PER_STRAY = 16,    // if it misses no more than one in this many.

    // Rough costs, in quarters of a cycle
    GS_MERGING_COST = 20,  // For a vector of keys, and each doubling of the row's length.
    GS_COUNTING_COST = 40, // For a vector of keys, taken out and put back.
    GS_COMPARING_COST = 3, // For a vector of keys and a frequent key.
    GS_HASHING_COST = 7,   // For a key.
    GS_GROUPING_COST = 22, // For a key that is hashed, and whose position is listed.
    GS_HISTOGRAM_COST = 4, // For a key.
    GS_LISTING_COST = 400, // For a frequent key in a row.
    GS_PATTERN_COST = 80,  // For a pattern of a histogram in a row.
};
