#include "cpu/placement.h"

#include "cpu/sizes.h"
#include "system/arithmetic.h"

enum {
    MIN_LENGTH = GS_CHUNK / 16,
    // Without indices, the kernels pass as quickly over a sorted row that fits a cache.
    MIN_LENGTH_OF_VALUES = 16 * GS_CHUNK,
    LENGTH_PER_SAMPLE = 64,
    MAX_SAMPLES = GS_CHUNK / 64,
    // With fewer samples of each key than this, some key has probably been missed.
    SAMPLES_PER_KEY = 8,
    MAX_BUCKETS = MAX_SAMPLES / SAMPLES_PER_KEY,
    // One multiplier in three gives 128 keys a slot each.
    SLOT_BITS = 13,
    HASH_ATTEMPTS = 16,
};

typedef struct placement {
    const gs_plan *plan;
    const gs_operands *row;
    atomic_bool refuted;
    int64_t distinct[MAX_BUCKETS]; // Rising.
    size_t buckets;
    uint64_t multiplier;
    const uint8_t *bucket_at;       // For each slot of the hash.
    size_t (*cursors)[MAX_BUCKETS]; // For each chunk: first counts, then places in the output.
    uint8_t *bucket_of;             // For each element.
} placement;

GS_SPECIALIZED void store_index(gs_matrix indices, size_t place, size_t index) {
    gs_store_bits(indices.data + ((ptrdiff_t)place * indices.step), indices.dtype.size,
                  gs_reorder_bytes(index, indices.dtype));
}

// The usual output, which gets loops of its own.
static bool is_plain(gs_matrix indices) {
    return indices.dtype.size == sizeof(size_t) && !indices.dtype.swapped &&
           indices.step == sizeof(size_t);
}

GS_SPECIALIZED gs_matrix as_plain(gs_matrix indices) {
    return (gs_matrix){.data = indices.data, .dtype.size = sizeof(size_t), .step = sizeof(size_t)};
}

// Returns how many keys it read into `self->keys`: none at the end, or once the job is refuted.
static size_t read_batch(const placement *job, size_t begin, size_t end, const gs_team *self) {
    if (begin >= end || job->refuted) {
        return 0;
    }
    const size_t count = gs_min(end - begin, GS_BATCH);
    gs_read_keys(job->plan, self->keys, gs_stretch(job->row->input, begin, count), self->spare);
    return count;
}

// A row in order

static void check_order(void *context, size_t begin, size_t end, const gs_team *self) {
    placement *job = context;
    // Batches overlap by one key, so that no pair of neighbours goes unseen.
    end = gs_min(end + 1, job->row->input.length);
    for (size_t count = 0; (count = read_batch(job, begin, end, self)) > 1; begin += count - 1) {
        if (!job->plan->encoder->is_sorted(self->keys, count)) {
            job->refuted = true;
        }
    }
}

GS_SPECIALIZED void number(gs_matrix indices, size_t begin, size_t end) {
    for (size_t i = begin; i < end; i++) {
        store_index(indices, i, i);
    }
}

static void keep_places(void *context, size_t begin, size_t end, const gs_team *self) {
    (void)self;
    const gs_matrix indices = ((const placement *)context)->row->indices;
    if (is_plain(indices)) {
        number(as_plain(indices), begin, end);
    } else {
        number(indices, begin, end);
    }
}

static bool place_if_sorted(placement *job, const gs_team *team) {
    const gs_operands *row = job->row;
    gs_team_run(team, row->input.length, GS_CHUNK, check_order, job);
    if (job->refuted) {
        return false;
    }
    if (row->indices.data) {
        gs_team_run(team, row->input.length, GS_CHUNK, keep_places, job);
    }
    if (row->values.data) {
        gs_copy_row(row->values, row->input, team);
    }
    return true;
}

// A row of few keys

// False if the sample, in `team->keys`, has too many distinct keys.
static bool list_sampled_keys(placement *job, size_t samples, const gs_team *team) {
    const gs_kernels *kernels = job->plan->encoder;
    kernels->sort_rows(team->keys, team->spare, 1, samples, &(gs_lookahead){0});
    for (size_t i = 0; i < samples; i++) {
        const int64_t key = gs_key_at(team->keys, kernels->key_size, i);
        if (i == 0 || key != job->distinct[job->buckets - 1]) {
            if (job->buckets == samples / SAMPLES_PER_KEY) {
                return false;
            }
            job->distinct[job->buckets++] = key;
        }
    }
    return true;
}

static inline size_t slot_of(int64_t key, uint64_t multiplier) {
    return ((uint64_t)key * multiplier) >> (64 - SLOT_BITS);
}

// Looks for a hash under which no two listed keys collide, so that a lookup needs no branch.
static bool hash_listed_keys(placement *job, uint8_t *bucket_at) {
    job->bucket_at = bucket_at;
    job->multiplier = 1;
    for (size_t attempt = 0; attempt < HASH_ATTEMPTS; attempt++) {
        job->multiplier *= UINT64_C(0x9E3779B97F4A7C15);
        memset(bucket_at, 0, 1 << SLOT_BITS);
        // Bucket 0 comes last, since it also marks an empty slot.
        for (size_t bucket = job->buckets - 1;; bucket--) {
            uint8_t *slot = &bucket_at[slot_of(job->distinct[bucket], job->multiplier)];
            if (*slot != 0) {
                break;
            }
            if (bucket == 0) {
                return true;
            }
            *slot = (uint8_t)bucket;
        }
    }
    return false;
}

// False if any key is not a listed one.
GS_SPECIALIZED bool count_batch(const placement *job, size_t *restrict counts,
                                uint8_t *restrict buckets, const char *keys, size_t key_size,
                                size_t count) {
    int64_t differences = 0;
    for (size_t i = 0; i < count; i++) {
        const int64_t key = gs_key_at(keys, key_size, i);
        const uint8_t bucket = job->bucket_at[slot_of(key, job->multiplier)];
        differences |= job->distinct[bucket] ^ key;
        buckets[i] = bucket;
        counts[bucket]++;
    }
    return differences == 0;
}

static void count_chunk(void *context, size_t begin, size_t end, const gs_team *self) {
    placement *job = context;
    size_t *counts = job->cursors[begin / GS_CHUNK];
    memset(counts, 0, sizeof *job->cursors);
    for (size_t count = 0; (count = read_batch(job, begin, end, self)) > 0; begin += count) {
        uint8_t *buckets = job->bucket_of + begin;
        const bool all_listed = job->plan->encoder->key_size == 4
                                    ? count_batch(job, counts, buckets, self->keys, 4, count)
                                    : count_batch(job, counts, buckets, self->keys, 8, count);
        if (!all_listed) {
            job->refuted = true;
        }
    }
}

GS_SPECIALIZED void scatter(const placement *job, gs_operands row, size_t begin, size_t end) {
    const gs_dtype copy = {.size = row.input.dtype.size,
                           .swapped = row.input.dtype.swapped != row.values.dtype.swapped};
    const uint8_t *bucket_of = job->bucket_of;
    size_t *places = job->cursors[begin / GS_CHUNK];
    for (size_t i = begin; i < end; i++) {
        const size_t place = places[bucket_of[i]]++;
        store_index(row.indices, place, i);
        if (row.values.data) {
            const uint64_t bits = gs_load_bits(gs_stretch(row.input, i, 1).data, copy.size);
            gs_store_bits(gs_stretch(row.values, place, 1).data, copy.size,
                          gs_reorder_bytes(bits, copy));
        }
    }
}

static void scatter_chunk(void *context, size_t begin, size_t end, const gs_team *self) {
    (void)self;
    const placement *job = context;
    const gs_matrix indices = job->row->indices;
    if (is_plain(indices) && !job->row->values.data) {
        scatter(job, (gs_operands){.indices = as_plain(indices)}, begin, end);
    } else {
        scatter(job, *job->row, begin, end);
    }
}

static bool place_if_few_keys(placement *job, const gs_team *team) {
    const size_t length = job->row->input.length;
    const size_t chunks = gs_ceil_div(length, GS_CHUNK);
    uint8_t bucket_at[1 << SLOT_BITS];
    job->refuted = false;
    job->cursors = (size_t (*)[MAX_BUCKETS])team->store;
    job->bucket_of = (uint8_t *)(job->cursors + chunks);
    if (!hash_listed_keys(job, bucket_at) ||
        !gs_team_run(team, length, GS_CHUNK, count_chunk, job) || job->refuted) {
        return false;
    }
    size_t place = 0;
    for (size_t bucket = 0; bucket < job->buckets; bucket++) {
        for (size_t chunk = 0; chunk < chunks; chunk++) {
            const size_t count = job->cursors[chunk][bucket];
            job->cursors[chunk][bucket] = place;
            place += count;
        }
    }
    gs_team_run(team, length, GS_CHUNK, scatter_chunk, job);
    return true;
}

size_t gs_placement_store_size(const gs_plan *plan) {
    const gs_rows *rows = plan->rows;
    const bool repays = rows->indices.data
                            ? rows->length >= MIN_LENGTH
                            : plan->form == GS_KEYS && rows->length >= MIN_LENGTH_OF_VALUES;
    const bool is_possible = repays && !gs_rows_in_place(rows) && rows->keep == rows->length;
    const size_t cursors_size = gs_ceil_div(rows->length, GS_CHUNK) * MAX_BUCKETS * sizeof(size_t);
    return is_possible ? cursors_size + rows->length : 0;
}

bool gs_place_directly(const gs_plan *plan, const gs_operands *row, const gs_team *team) {
    if (gs_placement_store_size(plan) == 0) {
        return false;
    }
    const size_t samples = gs_min(row->input.length / LENGTH_PER_SAMPLE, MAX_SAMPLES);
    gs_read_sample(plan, team->keys, row->input, samples, team->spare);

    placement job = {.plan = plan, .row = row};
    const bool may_be_sorted = plan->encoder->is_sorted(team->keys, samples);
    const bool may_be_few = row->indices.data && list_sampled_keys(&job, samples, team);
    return (may_be_sorted && place_if_sorted(&job, team)) ||
           (may_be_few && place_if_few_keys(&job, team));
}
