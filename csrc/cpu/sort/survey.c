#include "cpu/sort/survey.h"

#include "cpu/sampling.h"

// A sorted sample, run-length encoded. Its distinct keys lie in the team's first buffer.
typedef struct sample {
    size_t size;
    size_t distinct;
    uint32_t *counts;
} sample;

// A candidate list of frequent keys: those that occur at least `least_count` times in the sample.
typedef struct choice {
    gs_route lookup;
    uint32_t least_count;
    uint32_t count;
    // An estimate of how many keys of a fresh sample would be in the list. By the Good-Turing rule,
    // it is the number of keys in this sample that occur more than `least_count` times (Good, "The
    // population frequencies of species", 1953).
    uint32_t covered;
} choice;

static choice keys_with(sample seen, gs_route lookup, uint32_t least_count) {
    choice c = {lookup, least_count, 0, 0};
    for (size_t i = 0; i < seen.distinct; i++) {
        c.count += seen.counts[i] >= least_count;
        c.covered += seen.counts[i] > least_count ? seen.counts[i] : 0;
    }
    return c;
}

// The hash table is never probed, so it must be sparse: 1/64 full if that fits the first-level
// cache, and never more than 1/8 full.
static unsigned slot_bits_for(size_t keys) {
    return (unsigned)gs_max(gs_min(gs_bit_width(keys) + 6, 13), gs_bit_width(keys) + 3);
}

gs_survey_limits gs_survey_limits_for(const gs_codec *codec) {
    const size_t length = codec->rows->length;
    const size_t bits = 8 * (size_t)codec->rows->input.dtype.size;
    gs_survey_limits limits = {gs_min(length, GS_MAX_LISTED_KEYS), .infrequent_keys = length / 4};
    if (codec->form == GS_KEYS) {
        limits.sampled_keys = gs_min(length / 16, GS_MAX_COUNTED);
        limits.bins = bits <= 16 && length >> bits != 0 ? (size_t)1 << bits : 0;
        limits.infrequent_keys = length <= GS_CHUNK ? length : length / 8 * 5;
    }
    limits.slots_offset = gs_max(limits.sampled_keys, limits.bins) * sizeof(int64_t);
    limits.size = limits.slots_offset + (sizeof(uint16_t) << slot_bits_for(limits.sampled_keys));
    return limits;
}

GS_SPECIALIZED void pick_elements(gs_matrix picked, gs_matrix row, size_t size) {
    const size_t spacing = row.length / picked.length;
    for (size_t i = 0; i < picked.length; i++) {
        const size_t position = gs_sampled_position(i, spacing);
        memcpy(picked.data + (i * size), gs_stretch(row, position, 1).data, size);
    }
}

static sample take_sample(const gs_codec *codec, gs_matrix row, size_t count, size_t *turns,
                          const gs_team *team) {
    const uint8_t size = row.dtype.size;
    const gs_matrix picked = {team->spare + (count * size), row.dtype, 1, count, 0, size};
    GS_FOR_SIZE(size, pick_elements, picked, row);
    gs_read_keys(codec, team->keys, picked, team->spare);
    *turns = codec->encoder->count_turns(team->keys, count);
    codec->encoder->sort_rows(team->keys, team->spare, 1, count, &(gs_lookahead){0});
    uint32_t *counts = (uint32_t *)team->spare;
    return (sample){count, codec->encoder->count_distinct(team->keys, counts, count), counts};
}

// Whether a larger sample, of up to `limit` keys, is likely to find many more frequent keys. The
// keys that were seen exactly twice show how fast the coverage still grows.
static bool should_grow(sample seen, size_t limit) {
    const size_t repeated = keys_with(seen, GS_ROUTE_ANY, 1).covered;
    const size_t in_pairs = repeated - keys_with(seen, GS_ROUTE_ANY, 2).covered;
    return 2 * seen.size <= limit && seen.size - repeated > seen.size / 256 && in_pairs > 2 &&
           8 * in_pairs * limit >= seen.size * seen.size;
}

// The way to find frequent keys that makes the row cheapest, or none if merging is cheaper still.
static choice cheapest(const gs_codec *codec, sample seen, gs_survey_limits limits) {
    const size_t length = codec->rows->length;
    const size_t lanes = codec->encoder->lanes;
    const bool has_words = codec->form != GS_KEYS;
    // Words may be wider than keys, and then fill twice as many vectors.
    const size_t vectors =
        gs_ceil_div(gs_codec_for(codec->rows).sorter->key_size, codec->encoder->key_size);
    const size_t merging = GS_MERGING_COST * vectors * gs_bit_width(length);
    const size_t comparing = has_words ? (2 * GS_COMPARING_COST) + lanes : GS_COMPARING_COST;
    choice choices[] = {
        keys_with(seen, GS_ROUTE_COMPARING, 1 + (uint32_t)(seen.size * comparing / merging)),
        keys_with(seen, GS_ROUTE_HASHING, 1),
        {GS_ROUTE_HISTOGRAM, 0, (uint32_t)limits.bins, (uint32_t)seen.size},
    };
    choice best = {0};
    size_t least_cost = SIZE_MAX;
    for (size_t i = 0; i < 3; i++) {
        choice c = choices[i];
        while (c.lookup != GS_ROUTE_HISTOGRAM &&
               c.count > gs_min(limits.sampled_keys, i == 0 ? GS_MAX_COMPARED : SIZE_MAX)) {
            c = keys_with(seen, c.lookup, 2 * c.least_count);
        }
        const size_t finding[] = {comparing * c.count,
                                  (has_words ? GS_POSITION_COST : GS_HASHING_COST) * lanes,
                                  GS_HISTOGRAM_COST * lanes};
        const size_t listing = c.lookup == GS_ROUTE_HISTOGRAM ? GS_BIN_COST : GS_ENTRY_COST;
        const size_t infrequent = (seen.size - c.covered) * (length / seen.size);
        const size_t cost = GS_COUNTING_COST + finding[i] +
                            (((listing * lanes * c.count) + (merging * infrequent)) / length);
        const bool pays = cost < merging && infrequent <= limits.infrequent_keys / 8 * 7;
        if (c.count != 0 && cost < least_cost && gs_route_is_wanted(c.lookup, pays)) {
            best = c;
            least_cost = cost;
        }
    }
    return best;
}

// Inserts an entry among the compared ones, which are ordered by falling frequency.
static void add_compared(gs_frequent *list, size_t entry, const uint32_t *counts) {
    size_t place = list->compared_count++;
    for (; place > 0 && counts[list->compared[place - 1]] < counts[entry]; place--) {
        list->compared[place] = list->compared[place - 1];
    }
    list->compared[place] = (uint16_t)entry;
}

static gs_frequent list_keys(const gs_cpu_kernels *kernels, sample seen, choice chosen,
                             uint16_t *slots, const gs_team *team) {
    const size_t key_size = kernels->key_size;
    gs_frequent list = {chosen.lookup, chosen.count, team->workspace, .slots = slots,
                        .slot_bits = slot_bits_for(chosen.count)};
    list.may_be_all = chosen.count == seen.distinct &&
                      chosen.covered >= seen.size / GS_LENGTH_PER_MISS * (GS_LENGTH_PER_MISS - 1);
    if (chosen.lookup == GS_ROUTE_HISTOGRAM) {
        const unsigned shift = 33 - gs_bit_width(list.count);
        for (uint32_t i = 0; i < list.count; i++) {
            ((uint32_t *)team->workspace)[i] = (i << shift) ^ (uint32_t)INT32_MIN;
        }
        return list;
    }
    for (size_t i = 0, entry = 0; entry < list.count;
         entry += seen.counts[i++] >= chosen.least_count) {
        gs_store_bits(team->workspace + (entry * key_size), key_size,
                      (uint64_t)gs_key_at(team->keys, key_size, i));
        seen.counts[entry] = seen.counts[i];
    }
    const bool hashes = chosen.lookup == GS_ROUTE_HASHING;
    memset(slots, 0, hashes ? sizeof *slots << list.slot_bits : 0);
    const size_t rarest_compared = gs_min(2 * kernels->lanes, GS_MAX_LENGTH_PER_COPY);
    // An empty slot also holds 0, so entry 0 is inserted last, when it can no longer be mistaken
    // for one.
    for (size_t entry = list.count; entry-- > 0;) {
        uint16_t *slot = &slots[gs_slot_of(gs_key_at(list.keys, key_size, entry), list.slot_bits)];
        if (hashes && (*slot == 0 || seen.counts[*slot] <= seen.counts[entry])) {
            *slot = (uint16_t)entry;
        }
        if (!hashes || rarest_compared * seen.counts[entry] > seen.size) {
            add_compared(&list, entry, seen.counts);
        }
    }
    return list;
}

gs_survey gs_survey_row(const gs_codec *codec, gs_matrix row, const gs_team *team) {
    const gs_survey_limits limits = gs_survey_limits_for(codec);
    // By the birthday bound, a sample of the square root of the length shows repeats if the row has
    // few enough distinct keys to count.
    const size_t root = (size_t)1 << (gs_bit_width(row.length / 2) / 2);
    const size_t limit =
        gs_min(row.length / GS_LENGTH_PER_SAMPLE / (1 + gs_bit_width(team->size / 2)),
               gs_min(16 * limits.sampled_keys, GS_CHUNK / 2));
    size_t turns = 0;
    sample seen = take_sample(codec, row, gs_max(gs_min(root, limit), GS_MIN_SAMPLE), &turns, team);
    gs_survey survey = {.looks_presorted = turns <= seen.size / GS_SAMPLES_PER_TURN};
    if (seen.distinct == seen.size && limits.bins == 0) {
        return survey;
    }
    while (limits.bins == 0 && should_grow(seen, limit)) {
        seen = take_sample(codec, row, gs_min(4 * seen.size, limit), &turns, team);
    }
    survey.frequent = list_keys(codec->encoder, seen, cheapest(codec, seen, limits),
                                (uint16_t *)(team->workspace + limits.slots_offset), team);
    return survey;
}
