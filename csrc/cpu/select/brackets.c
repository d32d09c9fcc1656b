#include "cpu/select/brackets.h"

#include "cpu/sampling.h"

#include <math.h>

size_t gs_bracket_margin(size_t count, double fraction, size_t deviations) {
    const double variance = (double)count * fraction * (1 - fraction);
    return deviations * ((size_t)(sqrt(variance) + 0.5) + 1);
}

gs_range gs_bracket_in(const gs_cpu_kernels *kernels, const char *sorted_sample, size_t count,
                       double fraction, size_t deviations) {
    const size_t size = kernels->key_size;
    const size_t rank = (size_t)((double)count * fraction);
    const size_t margin = gs_bracket_margin(count, fraction, deviations);
    gs_range bracket = gs_full_range(size);
    bracket.low = rank > margin ? gs_key_at(sorted_sample, size, rank - margin - 1) : bracket.low;
    bracket.high =
        rank + margin < count ? gs_key_at(sorted_sample, size, rank + margin) : bracket.high;
    return bracket;
}

static gs_range sort_and_read(const gs_cpu_kernels *kernels, char *keys, size_t count,
                              gs_rank_pair ranks, char *spare) {
    kernels->sort_rows(keys, spare, 1, count, &(gs_lookahead){0});
    return (gs_range){gs_key_at(keys, kernels->key_size, ranks.low),
                      gs_key_at(keys, kernels->key_size, ranks.high)};
}

bool gs_keys_in_bracket(const gs_cpu_kernels *kernels, gs_range bracket, gs_range_counts counts,
                        char *kept, gs_rank_pair ranks, char *scratch, gs_range *found) {
    if (ranks.low < counts.below || ranks.high >= counts.up_to_high) {
        return false;
    }
    // In sorted order, the kept keys lie from `first` to `end`, between the copies of the two ends.
    const size_t first = counts.up_to_low;
    const size_t end = first + counts.inside;
    if (ranks.high >= first && ranks.low < end && counts.inside != 0) {
        const gs_rank_pair within = {gs_max(ranks.low, first) - first,
                                     gs_min(ranks.high, end - 1) - first};
        *found = gs_keys_at(kernels, kept, counts.inside, within, scratch, &(gs_lookahead){0});
    }
    if (ranks.low < first || ranks.low >= end) {
        found->low = ranks.low < first ? bracket.low : bracket.high;
    }
    if (ranks.high < first || ranks.high >= end) {
        found->high = ranks.high < first ? bracket.low : bracket.high;
    }
    return true;
}

gs_range gs_keys_at(const gs_cpu_kernels *kernels, char *keys, size_t count, gs_rank_pair ranks,
                    char *scratch, gs_lookahead *ahead) {
    if (count <= GS_MAX_SORTED_TO_SELECT) {
        return sort_and_read(kernels, keys, count, ranks, scratch);
    }
    const size_t size = kernels->key_size;
    const size_t samples = gs_max(gs_sample_size_for(count), GS_MIN_CACHED_SAMPLE);
    const size_t spacing = count / samples;
    for (size_t i = 0; i < samples; i++) {
        gs_store_bits(scratch + (i * size), size,
                      (uint64_t)gs_key_at(keys, size, gs_sampled_position(i, spacing)));
    }
    kernels->sort_rows(scratch, scratch + (samples * size), 1, samples, &(gs_lookahead){0});
    const double fraction = (double)ranks.high / (double)count;
    const gs_range bracket =
        gs_route_is_wanted(GS_ROUTE_CACHED_MISS, false)
            ? gs_misplaced_bracket(kernels)
            : gs_bracket_in(kernels, scratch, samples, fraction, GS_CACHED_DEVIATIONS);
    const gs_range_counts counts = kernels->filter_range(scratch, keys, count, bracket, ahead);
    // The next round needs room for twice the kept keys after them. Asking for that also makes the
    // rounds shrink geometrically, whatever the keys are.
    const bool has_shrunk = 3 * counts.inside <= 2 * count - (3 * GS_MAX_LANES);
    gs_range found = bracket;
    if (has_shrunk && gs_keys_in_bracket(kernels, bracket, counts, scratch, ranks,
                                         scratch + (counts.inside * size), &found)) {
        return found;
    }
    gs_note_route(GS_ROUTE_CACHED_MISS);
    return sort_and_read(kernels, keys, count, ranks, scratch);
}
