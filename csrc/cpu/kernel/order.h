// Finds and uses the order that keys already have: descents, ties, reversal and runs of equal keys.
#pragma once

#include "cpu/kernel/lanes.h"

// The first position i from `begin` at which `low[i] > high[i]`, or else `count`. The last position
// of each row of `length` is ignored.
static size_t find_greater(const key *low, const key *high, size_t begin, size_t count,
                           size_t length) {
    size_t row_end = length == count ? count - 1 : begin - (begin % length) + length - 1;
    size_t i = begin;
    for (; i + MASK_KEYS < count; i += MASK_KEYS) {
        uint64_t greater = compare_to_mask(low + i, EXCEEDS, high + i, 1);
        for (; row_end < i + MASK_KEYS; row_end += length) {
            greater &= ~(UINT64_C(1) << (row_end - i));
        }
        if (greater) {
            return i + (size_t)GS_TRAILING_ZEROS(greater);
        }
    }
    for (; i < count; i++) {
        if (i == row_end) {
            row_end += length;
        } else if (low[i] > high[i]) {
            return i;
        }
    }
    return count;
}

static size_t find_descent(const void *keys, size_t begin, size_t count, size_t length) {
    return find_greater(keys, (const key *)keys + 1, begin, count, length);
}

static size_t find_ascent(const void *keys, size_t count) {
    return find_greater((const key *)keys + 1, keys, 0, count, count);
}

static size_t find_tie(const void *words, size_t begin, size_t count, unsigned index_bits) {
    const vec index_mask = vec_broadcast((key)gs_index_mask(index_bits));
    for (size_t i = begin; i + 1 < count; i += 4 * (size_t)LANES) {
        uint64_t ties = 0;
        GS_UNROLLED
        for (size_t j = 0; j < 4 * (size_t)LANES; j += LANES) {
            const key *next = (const key *)words + i + j;
            ties |=
                (uint64_t)vec_equal(vec_load(next) | index_mask, vec_load(next + 1) | index_mask)
                << j;
        }
        if (ties) {
            const size_t first = i + (size_t)GS_TRAILING_ZEROS(ties);
            return first + 1 < count ? first : count;
        }
    }
    return count;
}

static void reverse(key *low, size_t count) {
    key *high = low + count;
    for (; high - low >= LANES; low += LANES, high -= LANES) {
        const vec first = vec_load(low);
        vec_store(low, vec_flip(vec_load(high - LANES), LANES - 1));
        vec_store(high - LANES, vec_flip(first, LANES - 1));
    }
    for (; high - low > 1; low++, high--) {
        const key first = *low;
        *low = high[-1];
        high[-1] = first;
    }
}

static void reverse_stably(void *items, size_t count, unsigned index_bits) {
    key *words = items;
    reverse(words, count);
    size_t end = index_bits == 0 ? count : 0;
    for (size_t begin = 0; (begin = find_tie(words, end, count, index_bits)) < count;) {
        for (end = begin + 2; end < count && (words[end] ^ words[begin]) >> index_bits == 0;) {
            end++;
        }
        reverse(words + begin, end - begin);
    }
}

static size_t count_turns(const void *keys, size_t count) {
    const key *k = keys;
    key descents = 0;
    key ascents = 0;
    for (size_t i = 0; i + 2 < count; i++) {
        descents += (k[i] > k[i + 1]) != (k[i + 1] > k[i + 2]);
        ascents += (k[i] < k[i + 1]) != (k[i + 1] < k[i + 2]);
    }
    return gs_min((size_t)descents, (size_t)ascents);
}

static size_t count_distinct(void *sorted, uint32_t *counts, size_t count) {
    key *keys = sorted;
    size_t distinct = 0;
    size_t first = 0;
    for (size_t i = 0; i < count; i += MASK_KEYS) {
        // The very last key also ends a run of equal keys.
        uint64_t ends = compare_to_mask(keys + i + 1, EXCEEDS, keys + i, 1);
        ends = (ends | ~mask_of_first(count - 1 - i)) & mask_of_first(count - i);
        for (; ends; ends &= ends - 1) {
            const size_t last = i + (size_t)GS_TRAILING_ZEROS(ends);
            keys[distinct] = keys[last];
            counts[distinct++] = (uint32_t)(last + 1 - first);
            first = last + 1;
        }
    }
    return distinct;
}
