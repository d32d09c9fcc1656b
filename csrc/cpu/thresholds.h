// The sizes and costs by which the sort, the searches and the operations choose a route. None can
// change a result. benchmarks/cliffs.py crosses those of the sort. The tests of the core shrink the
// lengths, so that small inputs reach every route.
#pragma once

#ifndef GS_SHRINK
#define GS_SHRINK 1
#endif

enum {
    // Caches, in keys
    GS_CHUNK = (1 << 16) / GS_SHRINK, // What each of a thread's two buffers holds.
    GS_L1_KEYS = GS_CHUNK / 32,       // What passes through the first-level cache at once.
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
    // A larger block is not prefetched for, because sorting it would evict the prefetched lines.
    GS_MAX_PREFETCHED = 3 << 19,
    // Fewer rows than this are faster to copy element by element than to transpose.
    GS_MIN_TRANSPOSED = 4,
    // With fewer short rows side by side than this, blocks are cut along another axis.
    GS_MIN_NEIGHBOURS = 12,

    // Words of 32 bits sort over twice as fast as words of 64. In longer rows of random floats,
    // the ties between their short prefixes cost more than that saves.
    GS_MAX_NARROW_ROW_32 = 2048,
    GS_MAX_NARROW_ROW_64 = 512,
    // If ties move more than one word in this many, the block is sorted again with wide words.
    GS_WORDS_PER_REORDERING = 16,

    // Top-k beats sorting in rows of the first length, plus the second for each key that is kept.
    GS_MIN_TOP_K_ROW = 200,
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
    // A key that is rarer than one in this many is faster to hash than to compare, at any width.
    GS_MAX_LENGTH_PER_COPY = 16,
    GS_MAX_LISTED_KEYS = 256,    // Frequent keys, where their positions are needed too.
    GS_SURVEYED_BLOCK = 1 << 15, // Keys in the rows that may share a list of frequent keys.
    GS_LENGTH_PER_MISS = 16,     // That list may miss one key in this many.

    // Rough costs, in quarters of a cycle
    GS_MERGING_COST = 20,  // For a vector of keys, and each doubling of the row's length.
    GS_COUNTING_COST = 40, // For a vector of keys, taken out and put back.
    GS_COMPARING_COST = 3, // For a vector of keys and a frequent key.
    GS_HASHING_COST = 7,   // For a key.
    GS_POSITION_COST = 22, // For a key that is hashed, and whose position is listed.
    GS_HISTOGRAM_COST = 4, // For a key.
    GS_ENTRY_COST = 400,   // For each entry of a row's list of frequent keys.
    GS_BIN_COST = 80,      // For each bin of a row's histogram.
};

// Searching (search/)
enum {
    // A row is copied whole into a tree if it has at most the first number of keys, plus the second
    // for each query. A longer row gives the tree one sample for every few queries.
    GS_MIN_TREE = 32,
    GS_KEYS_PER_QUERY = 16,
    GS_QUERIES_PER_SAMPLE = 2,
    GS_MAX_TREE = (1 << 24) / GS_SHRINK,            // Keys in any tree.
    GS_MAX_WINDOW = GS_KEYS_PER_QUERY * GS_L1_KEYS, // Keys in a tree for a batch of sorted queries.
    GS_MAX_BLOCK_TREES = 1 << 19,                   // Bytes in the trees of one block of rows.

    // isin's bitmap may take as much memory as the set itself, and a byte more for each element
    // as long as that stays in cache.
    GS_BITS_PER_MEMBER = 64,
    GS_BITS_PER_ELEMENT = 8,
    GS_MAX_CACHED_BITS = 1 << 21,
};

// Operations on rows (ops/), and the services that they call (select/ and distinct/).
enum {
    // Sorted blocks, in keys
    GS_SORTED_BLOCK = GS_MIN_SHARE,                  // What a thread sorts and reads at a time.
    GS_MAX_OWN_SORTED_BLOCK = (1 << 20) / GS_SHRINK, // All threads share a larger block.
    GS_GPU_SORTED_BLOCK = (1 << 25) / GS_SHRINK,     // What a GPU is given at a time.
    GS_MIN_SEGMENT_KEYS = 1024, // Smaller segments of an N-d array are served as ragged rows.

    // Selection
    GS_MIN_BYTES_TO_SELECT = 3200 / GS_SHRINK, // In a row. Each further query doubles this.
    GS_MAX_QUERIES = 8,
    GS_MAX_SORTED_TO_SELECT = 256,             // Fewer keys are sooner sorted than bracketed.
    GS_MAX_CACHED_ROW = (1 << 15) / GS_SHRINK, // A longer row is streamed.
    GS_STREAMED_KEYS = (1 << 13) / GS_SHRINK,  // Read at a time, from all the rows of a block.
    GS_MIN_CACHED_SAMPLE = 64,
    GS_MAX_STREAMED_SAMPLE = 1 << 15,
    // The half width of a bracket, in standard deviations. A miss in the cache costs only a sort of
    // keys that are there. A streamed row has to be read again and sorted, once in some 15,000.
    GS_CACHED_DEVIATIONS = 2,
    GS_STREAMED_DEVIATIONS = 4,

    // Sigma clipping: a round costs a sum over one chunk, and a few products for every other.
    GS_MIN_MOMENTS_CHUNK = 128,

    // Dictionary encoding
    GS_MIN_ENCODED_PART = 1 << 16, // Elements for each thread.
    GS_MIN_ENCODED_COPIES = 6,     // Of the average value, within one part.
    GS_MAX_DICTIONARY = 1 << 22,   // Entries. Growing a larger table would delay a cancellation.
};
