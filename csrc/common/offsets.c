// Copies and checks offsets on all threads: with short rows, one thread would take as long over
// them as all take over the keys.
#include "common/elements.h"
#include "system/arithmetic.h"
#include "system/pool.h"

enum {
    MAX_PARTS = 64,
    LEAST_PART = 1 << 16,
};

typedef struct copying {
    const gs_array *offsets;
    ptrdiff_t *copy;
    size_t k;
    size_t *kept; // Within each part at first, and then from the start.
    size_t part_length;
    size_t kept_before[MAX_PARTS];
    atomic_bool falls;
} copying;

GS_SPECIALIZED void copy_entries(ptrdiff_t *restrict copy, const char *restrict entries,
                                 size_t count, ptrdiff_t step, gs_dtype dtype) {
    const uint64_t sign = dtype.kind == GS_SIGNED ? UINT64_C(1) << ((8 * dtype.size) - 1) : 0;
    for (ptrdiff_t i = 0; i < (ptrdiff_t)count; i++) {
        const uint64_t bits = gs_load_bits(entries + (i * step), dtype.size);
        copy[i] = (ptrdiff_t)((gs_reorder_bytes(bits, dtype) ^ sign) - sign);
    }
}

static size_t length_of_part(const copying *job, size_t part) {
    return gs_min(job->part_length, (size_t)job->offsets->shape[0] - (part * job->part_length));
}

static size_t kept_of_row(const ptrdiff_t *end, size_t k) {
    return gs_min((size_t)end[0] - (size_t)end[-1], k);
}

static void copy_part(void *context, size_t part, unsigned worker) {
    (void)worker;
    copying *job = context;
    const size_t first = part * job->part_length;
    const size_t count = length_of_part(job, part);
    const gs_dtype dtype = job->offsets->dtype;
    const ptrdiff_t step = job->offsets->strides[0];
    const char *entries = job->offsets->data + ((ptrdiff_t)first * step);
    ptrdiff_t *copy = job->copy + first;
    if (dtype.size == 8) {
        gs_copy_span((gs_span){(char *)copy, 8, count}, entries, step, dtype);
    } else if (dtype.size == 4 && step == 4 && !dtype.swapped) {
        copy_entries(copy, entries, count, 4, (gs_dtype){dtype.kind, 4, false});
    } else {
        copy_entries(copy, entries, count, step, dtype);
    }
    // With no entry negative, a difference is negative only at a fall.
    size_t signs = (size_t)copy[0];
    for (size_t i = 1; i < count; i++) {
        signs |= (size_t)copy[i] | ((size_t)copy[i] - (size_t)copy[i - 1]);
    }
    if (signs > PTRDIFF_MAX) {
        atomic_store(&job->falls, true);
    }
    size_t *kept = job->kept;
    for (size_t i = 0, sum = 0, k = job->k; kept && i < count; i++) {
        sum += i == 0 ? 0 : kept_of_row(copy + i, k);
        kept[first + i] = sum;
    }
}

static void add_kept_before(void *context, size_t task, unsigned worker) {
    (void)worker;
    const copying *job = context;
    size_t *kept = job->kept + ((task + 1) * job->part_length);
    const size_t before = job->kept_before[task + 1];
    for (size_t i = 0, count = length_of_part(job, task + 1); i < count; i++) {
        kept[i] += before;
    }
}

// NOLINTNEXTLINE(readability-non-const-parameter): the tasks write both.
bool gs_copy_offsets(const gs_array *offsets, ptrdiff_t *copy, size_t k, ptrdiff_t *kept) {
    const size_t count = (size_t)offsets->shape[0];
    const unsigned threads = (unsigned)gs_min(gs_workers_for(count, LEAST_PART), MAX_PARTS);
    copying job = {offsets, copy, k, (size_t *)kept, .part_length = gs_ceil_div(count, threads)};
    gs_parallel_for(threads, threads, copy_part, &job, NULL);
    bool falls = atomic_load(&job.falls);
    for (size_t part = 1, first = job.part_length; part < threads;
         part++, first += job.part_length) {
        falls |= copy[first] < copy[first - 1];
        job.kept_before[part] = job.kept_before[part - 1] + (kept ? job.kept[first - 1] : 0) +
                                kept_of_row(copy + first, k);
    }
    gs_parallel_for(kept ? threads - 1 : 0, threads, add_kept_before, &job, NULL);
    return !falls;
}
