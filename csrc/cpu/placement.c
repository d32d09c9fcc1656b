#include "cpu/placement.h"

#include "common/arithmetic.h"
#include "cpu/sizes.h"

enum {
    BATCH = GS_CHUNK / 32, // Keys that pass through the first-level cache together.
    SAMPLES = GS_CHUNK / 64,
    // With fewer than eight samples of each key, some key has probably been missed.
    MAX_BUCKETS = SAMPLES / 8,
};

typedef struct placement {
    const gs_plan *plan;
    const gs_operands *row;
    atomic_bool refuted;
    int64_t distinct[MAX_BUCKETS]; // Rising, then repeating the last up to a power of two.
    size_t buckets;
    size_t (*cursors)[MAX_BUCKETS]; // For each chunk: first counts, then places in the output.
    uint8_t *bucket_of;             // For each element.
} placement;

static inline void store_index(gs_matrix indices, size_t place, size_t index) {
    gs_store_bits(indices.data + ((ptrdiff_t)place * indices.step), indices.dtype.size,
                  gs_reorder_bytes(index, indices.dtype));
}

// Returns how many keys it read into `self->keys`: none at the end, or once the job is refuted.
static size_t read_batch(const placement *job, size_t begin, size_t end, const gs_team *self) {
    if (begin >= end || job->refuted) {
        return 0;
    }
    const size_t count = gs_min(end - begin, BATCH);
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

static void keep_places(void *context, size_t begin, size_t end, const gs_team *self) {
    (void)self;
    const gs_matrix indices = ((const placement *)context)->row->indices;
    for (size_t i = begin; i < end; i++) {
        store_index(indices, i, i);
    }
}

static bool place_if_sorted(placement *job, const gs_team *team) {
    const gs_operands *row = job->row;
    gs_team_run(team, row->input.length, GS_CHUNK, check_order, job);
    if (job->refuted) {
        return false;
    }
    gs_team_run(team, row->input.length, GS_CHUNK, keep_places, job);
    if (row->values.data) {
        gs_copy_row(row->values, row->input, team);
    }
    return true;
}

// A row of few keys

// False if the sample has too many distinct keys.
static bool list_sampled_keys(placement *job, const gs_team *team) {
    const gs_kernels *kernels = job->plan->encoder;
    gs_matrix sample = job->row->input;
    sample.step *= (ptrdiff_t)(sample.length / SAMPLES);
    sample.length = SAMPLES;
    gs_read_keys(job->plan, team->keys, sample, team->spare);
    kernels->sort_rows(team->keys, team->spare, 1, SAMPLES, &(gs_lookahead){0});

    size_t count = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        const int64_t key = gs_key_at(team->keys, kernels->key_size, i);
        if (count == 0 || key != job->distinct[count - 1]) {
            if (count == MAX_BUCKETS) {
                return false;
            }
            job->distinct[count++] = key;
        }
    }
    for (job->buckets = count; (job->buckets & (job->buckets - 1)) != 0; job->buckets++) {
        job->distinct[job->buckets] = job->distinct[count - 1];
    }
    return true;
}

// Each round of the binary search covers the whole batch, so that no load waits for another.
GS_SPECIALIZED bool find_buckets(const placement *job, uint8_t *restrict buckets, const char *keys,
                                 size_t key_size, size_t count) {
    memset(buckets, 0, count);
    for (size_t step = job->buckets / 2; step > 0; step /= 2) {
        const int64_t *bounds = job->distinct + step - 1;
        for (size_t i = 0; i < count; i++) {
            buckets[i] += step & -(size_t)(bounds[buckets[i]] < gs_key_at(keys, key_size, i));
        }
    }
    int64_t differences = 0;
    for (size_t i = 0; i < count; i++) {
        differences |= job->distinct[buckets[i]] ^ gs_key_at(keys, key_size, i);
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
                                    ? find_buckets(job, buckets, self->keys, 4, count)
                                    : find_buckets(job, buckets, self->keys, 8, count);
        if (!all_listed) {
            job->refuted = true;
        }
        for (size_t i = 0; i < count; i++) {
            counts[buckets[i]]++;
        }
    }
}

static void scatter_chunk(void *context, size_t begin, size_t end, const gs_team *self) {
    (void)self;
    const placement *job = context;
    const gs_operands row = *job->row;
    const gs_dtype copy = {.size = row.input.dtype.size,
                           .swapped = row.input.dtype.swapped != row.values.dtype.swapped};
    size_t *places = job->cursors[begin / GS_CHUNK];
    for (size_t i = begin; i < end; i++) {
        const size_t place = places[job->bucket_of[i]]++;
        store_index(row.indices, place, i);
        if (row.values.data) {
            const uint64_t bits = gs_load_bits(gs_stretch(row.input, i, 1).data, copy.size);
            gs_store_bits(gs_stretch(row.values, place, 1).data, copy.size,
                          gs_reorder_bytes(bits, copy));
        }
    }
}

static bool place_if_few_keys(placement *job, const gs_team *team) {
    const size_t length = job->row->input.length;
    const size_t chunks = gs_ceil_div(length, GS_CHUNK);
    job->refuted = false;
    job->cursors = (size_t (*)[MAX_BUCKETS])team->store;
    job->bucket_of = (uint8_t *)(job->cursors + chunks);
    if (!list_sampled_keys(job, team) || !gs_team_run(team, length, GS_CHUNK, count_chunk, job) ||
        job->refuted) {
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

bool gs_place_directly(const gs_plan *plan, const gs_operands *row, const gs_team *team) {
    const gs_rows *rows = plan->rows;
    if (!row->indices.data || gs_rows_in_place(rows) || rows->keep < rows->length ||
        rows->length < GS_CHUNK / 2) {
        return false;
    }
    placement job = {.plan = plan, .row = row};
    return place_if_sorted(&job, team) || place_if_few_keys(&job, team);
}
