// What a sample says about the repeats in a row.
#pragma once

#include "cpu/kernel/sorting.h"

enum {
    MIN_REPEATS = 3, // Fewer say nothing.
    // A rarer key waits until the more frequent ones have left the row shorter.
    FREQUENT_RANGE = 8,
    LONG_TAIL_PAIRS = 3, // For each pair that keys of equal frequency would make.
    // Up to this many distinct keys are counted sooner by comparing vectors than by hashing.
    MAX_COMPARED = LANES,
};

typedef struct spectrum {
    size_t distinct;
    size_t once;  // Keys with one copy.
    size_t twice; // Keys with two.
    size_t equal_pairs;
    size_t most_copies;
} spectrum;

static size_t count_equal(const key *a, const key *b, size_t count) {
    key equal = 0;
    for (size_t i = 0; i < count; i++) {
        equal += a[i] == b[i];
    }
    return (size_t)equal;
}

static spectrum spectrum_of(const key *sorted, size_t count) {
    // beyond[n] counts the copies of each key after its first n.
    size_t beyond[4] = {count};
    for (size_t n = 1; n < 4; n++) {
        beyond[n] = count_equal(sorted, sorted + n, count - n);
    }
    spectrum seen = {
        .distinct = beyond[0] - beyond[1],
        .once = beyond[0] + beyond[2] - (2 * beyond[1]),
        .twice = beyond[1] + beyond[3] - (2 * beyond[2]),
    };
    size_t first = 0;
    for (size_t i = 1; i < count; i++) {
        first = sorted[i] == sorted[i - 1] ? first : i;
        seen.equal_pairs += i - first;
        seen.most_copies = gs_max(i - first + 1, seen.most_copies);
    }
    return seen;
}

// Chao's estimate ("Nonparametric estimation of the number of classes in a population", 1984) holds
// for keys about equally frequent. More equal pairs than those would make mean a long tail, in
// which the distinct keys grow as the length to the power `once / distinct`.
static size_t likely_distinct(spectrum seen, size_t count, size_t row_length) {
    const size_t even = seen.distinct + (seen.once * (seen.once - 1) / (2 * (seen.twice + 1)));
    if (seen.equal_pairs * even <= LONG_TAIL_PAIRS * count * count / 2) {
        return even;
    }
    return seen.distinct << (gs_bit_width(row_length / count) * seen.once / seen.distinct);
}

static void list_frequent(gs_sample *sample, const key *sorted, size_t count, size_t min_copies) {
    for (size_t i = 0; i + min_copies <= count && sample->frequent_count < GS_MAX_FREQUENT;) {
        const key value = sorted[i];
        if (sorted[i + min_copies - 1] != value) {
            i++;
            continue;
        }
        sample->frequent[sample->frequent_count++] = value;
        for (; i < count && sorted[i] == value; i++) {
            sample->frequent_copies++;
        }
    }
}

static void describe_sample(gs_sample *sample, void *keys, void *spare, size_t count,
                            size_t row_length) {
    sort_keys(keys, spare, count, &(gs_lookahead){0});
    sample->frequent_count = sample->frequent_copies = 0;
    if (count_equal(keys, (key *)keys + 1, count - 1) < MIN_REPEATS) {
        sample->likely_distinct = row_length;
        sample->favours_comparing = false;
        return;
    }
    const spectrum seen = spectrum_of(keys, count);
    const bool has_few = seen.distinct <= MAX_COMPARED;
    sample->likely_distinct = likely_distinct(seen, count, row_length);
    // A count in a table is slow to follow its own update.
    sample->favours_comparing = has_few || 4 * seen.most_copies >= count;
    list_frequent(sample, keys, count,
                  gs_max(seen.most_copies / FREQUENT_RANGE, has_few ? 1 : MIN_REPEATS));
}
