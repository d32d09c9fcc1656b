// The sizes at which a sort changes its shape. None can change a result. The tests of the core
// shrink them all, so that small inputs reach every path.
#pragma once

#ifndef GS_SHRINK
#define GS_SHRINK 1
#endif

enum {
    // The most keys in a row, or a part of one, that a thread sorts within its own cache.
    GS_CHUNK = (1 << 16) / GS_SHRINK,
    // Keys that pass through the first-level cache together.
    GS_BATCH = GS_CHUNK / 32,
    // The most runs merged at once.
    GS_MAX_RUNS = 256 / GS_SHRINK,
    // The fewest elements that are worth waking a thread for.
    GS_MIN_SHARE = (1 << 15) / GS_SHRINK,
};
