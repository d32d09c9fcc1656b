// What standard C lacks, and gcc and clang have.
#pragma once

// Vulkan's handles are declared as pointers, and have 64 bits everywhere.
_Static_assert(sizeof(void *) == 8, "gpusort can only be built for 64-bit targets");

#define GS_PRAGMA(text) _Pragma(#text)

// For a function whose callers pass constants, so that each gets a loop of its own.
#define GS_SPECIALIZED static inline __attribute__((always_inline))
#define GS_MAY_ALIAS __attribute__((may_alias))
#define GS_LIKE_PRINTF(text, first) __attribute__((format(printf, text, first)))

#define GS_LIKELY(condition) __builtin_expect(condition, 1)
#define GS_PREFETCH(address) __builtin_prefetch(address)
#define GS_PREFETCH_TO_SECOND_LEVEL(address) __builtin_prefetch(address, 0, 2)
#define GS_PRODUCT_OVERFLOWS __builtin_mul_overflow
#define GS_SWAP_BYTES __builtin_bswap64
#define GS_POPCOUNT __builtin_popcount
#define GS_POPCOUNT_64 __builtin_popcountll
#define GS_LEADING_ZEROS __builtin_clzll
#define GS_TRAILING_ZEROS __builtin_ctzll

// GS_UNROLLED: arrays of vectors stay in registers only if every loop over them is unrolled.
// GS_BEGIN_TARGET: compiles the functions up to GS_END_TARGET for more than the baseline processor.
#define GS_UNROLLED_BY(count) GS_PRAGMA(GCC unroll count)
#if defined(__clang__)
#define GS_UNROLLED GS_PRAGMA(clang loop unroll(full))
#define GS_BEGIN_TARGET(features)                                                                  \
    GS_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define GS_END_TARGET GS_PRAGMA(clang attribute pop)
#else
#define GS_UNROLLED GS_UNROLLED_BY(32)
#define GS_BEGIN_TARGET(features) GS_PRAGMA(GCC push_options) GS_PRAGMA(GCC target(features))
#define GS_END_TARGET GS_PRAGMA(GCC pop_options)
#endif
