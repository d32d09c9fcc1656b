// What an instruction set must supply. A source file that needs vectors defines KEY_BITS as 32 or
// 64 and includes one set's header, which defines the following. The files of isa/ are examples.
//
//   SIMD_BEGIN, SIMD_END   Enclose all functions that use vectors, to compile them for the set.
//   vec, LANES          The vector type and the keys in it.
//   NETWORK_VECTORS     How many vectors a merging network holds in registers: 8 or 16.
//   MERGE_VECTORS       Vectors of output for each step of a merge: 2 or 4.
//   TILE_HEIGHT         The most vectors that a network sorts; see kernel/tile.h.
//   MAX_HEIGHT          The longest rows that are faster sorted one to a lane than one by one.
//
//   vec_load, vec_store                 At any address aligned for a key.
//   vec_load_first, vec_store_first     Only the first `count` lanes; the others load as KEY_MAX.
//   vec_broadcast, vec_min, vec_max
//   vec_greater, vec_equal              One bit for each lane.
//   vec_count_greater(counts, a, b)     Adds 1 to each lane of `counts` in which a > b.
//   vec_compress(v, bits)               Moves the lanes whose bit is set to the front, in order.
//   vec_flip(v, bits)                   Lane i takes lane i ^ bits, for the top bits of a lane.
//   vec_exchange(&a, &b, distance)      Swaps a[i + distance] and b[i], where i lacks that bit.
//   vec_zip(&a, &b)                     Interleaves a and b: the first half in a, the rest in b.
//   vec_add, vec_subtract               These wrap. The operators &, | and ^ work on vectors too.
//   vec_if_greater(a, b, yes, no)       In each lane, a > b ? yes : no.
//
// And for lanes of 32 bits that hold sets of bits:
//
//   vec_signs(v)                        All ones in the negative lanes, and zeros elsewhere.
//   vec_shift_right(v, distances)       Shifts each lane by its own distance, which is below 32.
//                                       Zeros come in from the left.
//   vec_byte_popcounts(v)               Replaces each byte by the number of its set bits.
//   vec_sum_bytes(v)                    The sum of each lane's bytes, which must be below 256.
//
// A set with no 64-bit minimum may also name DOUBLE_KERNELS; see kernel/doubles.h.
//
// For keys of 16 bits a set has a second header, with only what a network within lanes needs:
// vec_load, vec_store, vec_broadcast, vec_min, vec_max and vec_if_greater.
#pragma once

#include "common/elements.h"
#include "system/arithmetic.h"

#if KEY_BITS == 16
typedef int16_t key;
#define KEY_MIN INT16_MIN
#define KEY_MAX INT16_MAX
#elif KEY_BITS == 32
typedef int32_t key;
typedef uint32_t key_bits;
#define KEY_MIN INT32_MIN
#define KEY_MAX INT32_MAX
#else
typedef int64_t key;
typedef uint64_t key_bits;
#ifdef AS_DOUBLES
#define KEY_MAX INT64_C(0x7FF0000000000000) // Infinity.
#define KEY_MIN (INT64_MIN + KEY_MAX)       // Its negative.
#else
#define KEY_MIN INT64_MIN
#define KEY_MAX INT64_MAX
#endif
#endif
