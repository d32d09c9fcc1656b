#include "cpu/select/brackets.h"

enum {
    MAX_SORTED = 256, // Fewer keys are sooner sorted than bracketed.
    MIN_SAMPLE = 64,
    DEVIATIONS = 2, // A miss costs only a sort of keys that are in cache.
};

size_t gs_square_root(size_t number) {
    const unsigned half = gs_bit_width(number) / 2;
    const size_t guess = ((size_t)1 << half) + (number >> half);
    return ((guess / 2) + (2 * number / guess) + 1) / 2;
}

size_t gs_bracket_margin(size_t count, double share, size_t deviations) {
    const size_t variance = (size_t)((double)count * share * (1 - share));
    return deviations * (gs_square_root(variance) + 1);
}

gs_range gs_bracket_in(const gs_cpu_kernels *kernels, const char *sorted, size_t count,
                       double share, size_t deviations) {
    const size_t size = kernels->key_size;
    const size_t place = (size_t)((double)count * share);
    const size_t margin = gs_bracket_margin(count, share, deviations);
    gs_range bracket = gs_full_range(size);
    bracket.low = place > margin ? gs_key_at(sorted, size, place - margin - 1) : bracket.low;
    bracket.high = place + margin < count ? gs_key_at(sorted, size, place + margin) : bracket.high;
    return bracket;
}

static gs_range sort_and_read(const gs_cpu_kernels *kernels, char *keys, size_t count,
                              gs_places places, char *spare) {
    kernels->sort_rows(keys, spare, 1, count, &(gs_lookahead){0});
    return (gs_range){gs_key_at(keys, kernels->key_size, places.low),
                      gs_key_at(keys, kernels->key_size, places.high)};
}

bool gs_keys_in_bracket(const gs_cpu_kernels *kernels, gs_range bracket, gs_range_counts sifted,
                        char *kept, gs_places places, char *work, gs_range *found) {
    if (places.low < sifted.below || places.high >= sifted.up_to_high) {
        return false;
    }
    const size_t first = sifted.up_to_low;
    const size_t end = first + sifted.inside;
    if (places.high >= first && places.low < end && sifted.inside != 0) {
        const gs_places within = {gs_max(places.low, first) - first,
                                  gs_min(places.high, end - 1) - first};
        *found = gs_keys_at(kernels, kept, sifted.inside, within, work, &(gs_lookahead){0});
    }
    if (places.low < first || places.low >= end) {
        found->low = places.low < first ? bracket.low : bracket.high;
    }
    if (places.high < first || places.high >= end) {
        found->high = places.high < first ? bracket.low : bracket.high;
    }
    return true;
}

gs_range gs_keys_at(const gs_cpu_kernels *kernels, char *keys, size_t count, gs_places places,
                    char *work, gs_lookahead *ahead) {
    if (count <= MAX_SORTED) {
        return sort_and_read(kernels, keys, count, places, work);
    }
    const size_t size = kernels->key_size;
    const size_t samples = gs_max((size_t)1 << (2 * gs_bit_width(count) / 3 - 1), MIN_SAMPLE);
    const size_t spacing = count / samples;
    for (size_t i = 0; i < samples; i++) {
        gs_store_bits(work + (i * size), size,
                      (uint64_t)gs_key_at(keys, size, gs_sampled_position(i, spacing)));
    }
    kernels->sort_rows(work, work + (samples * size), 1, samples, &(gs_lookahead){0});
    const double share = (double)places.high / (double)count;
    const gs_range bracket = gs_bracket_in(kernels, work, samples, share, DEVIATIONS);
    const gs_range_counts sifted = kernels->filter_range(work, keys, count, bracket, ahead);
    gs_range found = bracket;
    // Each round leaves room for the next, and so the rounds are few.
    const bool has_shrunk = 3 * sifted.inside <= 2 * count - (3 * GS_MAX_LANES);
    return has_shrunk && gs_keys_in_bracket(kernels, bracket, sifted, work, places,
                                            work + (sifted.inside * size), &found)
               ? found
               : sort_and_read(kernels, keys, count, places, work);
}
