// isin for host arrays. If the members span a narrow range, as dense ids do, a bitmap has a bit for
// each value in it. Otherwise the members are sorted, and the elements are searched for among them.
#include "ops/isin.h"

#include "cpu/cpu.h"
#include "cpu/search/search_rows.h"
#include "system/os.h"
#include "system/pool.h"

typedef struct bitmap_job {
    gs_codec codec;
    gs_matrix elements;
    gs_matrix members;
    gs_matrix answers;
    // Bit i stands for the i-th value from the key `low`. One more bit, number `bits`, stays clear
    // and stands for all values outside the members' range.
    uint64_t *words;
    uint64_t bits;
    uint64_t low;
    unsigned shift; // Narrow elements sit in the high bits of their keys.
} bitmap_job;

static gs_matrix row_of(const gs_array *array) {
    return (gs_matrix){array->data, array->dtype, 1, (size_t)array->shape[0], 0, array->strides[0]};
}

// A key below the range wraps around to a number above it.
static inline uint64_t bit_of(const bitmap_job *job, const char *keys, size_t key_size, size_t i) {
    return gs_min(((uint64_t)gs_key_at(keys, key_size, i) - job->low) >> job->shift, job->bits);
}

// One thread runs all these tasks, because atomic updates would cost more than others could save.
static void set_bits(void *context, size_t begin, size_t end, const gs_team *self) {
    const bitmap_job job = *(const bitmap_job *)context;
    const size_t key_size = job.codec.encoder->key_size;
    const char *keys = self->keys;
    for (; begin < end; begin += GS_L1_KEYS) {
        const size_t count = gs_min(end - begin, GS_L1_KEYS);
        gs_read_keys(&job.codec, self->keys, gs_stretch(job.members, begin, count), self->spare);
        for (size_t i = 0; i < count; i++) {
            const uint64_t bit = bit_of(&job, keys, key_size, i);
            job.words[bit / 64] |= UINT64_C(1) << (bit % 64);
        }
    }
}

static void test_bits(void *context, size_t begin, size_t end, const gs_team *self) {
    const bitmap_job job = *(const bitmap_job *)context;
    const size_t key_size = job.codec.encoder->key_size;
    const char *keys = self->keys;
    for (; begin < end; begin += GS_L1_KEYS) {
        const size_t count = gs_min(end - begin, GS_L1_KEYS);
        const gs_matrix answers = gs_stretch(job.answers, begin, count);
        gs_read_keys(&job.codec, self->keys, gs_stretch(job.elements, begin, count), self->spare);
        GS_UNROLLED_BY(4)
        for (size_t i = 0; i < count; i++) {
            const uint64_t bit = bit_of(&job, keys, key_size, i);
            gs_stretch(answers, i, 1).data[0] = (char)((job.words[bit / 64] >> (bit % 64)) & 1);
        }
    }
}

static gs_status open_team(gs_team *team, size_t count, size_t workspace_size, gs_cancel *cancel) {
    const gs_scratch_sizes scratch = {GS_L1_KEYS * sizeof(int64_t), workspace_size, 0};
    return gs_team_open(team, gs_workers_for(count, 4 * (size_t)GS_MIN_SHARE), scratch,
                        GS_SHARE_ROW, cancel);
}

static gs_status look_up_in_bitmap(bitmap_job *job, gs_cancel *cancel) {
    gs_note_route(GS_ROUTE_BITMAP);
    const size_t length = job->elements.length;
    const size_t size = ((job->bits / 64) + 1) * sizeof *job->words;
    gs_team team;
    GS_TRY(open_team(&team, length, size, cancel));
    job->words = memset(team.workspace, 0, size);
    gs_team alone = team;
    alone.size = 1;
    if (gs_team_run(&alone, job->members.length, GS_CHUNK, set_bits, job)) {
        gs_team_run(&team, length, gs_team_share(&team, length, 1), test_bits, job);
    }
    return gs_team_close(&team);
}

static gs_status sort_and_search(const gs_job *job) {
    const gs_array *members = &job->call->inputs[GS_ISIN_MEMBERS];
    const size_t size = (size_t)members->shape[0] * members->dtype.size;
    gs_array sorted = *members;
    sorted.dtype.swapped = false;
    sorted.strides = &(ptrdiff_t){members->dtype.size};
    sorted.data = gs_allocate_pages(size);
    if (!sorted.data) {
        return gs_fail(GS_OUT_OF_MEMORY, "unable to allocate %zu bytes to sort a set", size);
    }
    gs_rows rows;
    gs_rows_from_request(&rows, &(gs_request){.input = *members, .values = sorted}, job->cancel);
    gs_status status = gs_cpu_sort(&rows);
    if (status == GS_OK) {
        const gs_search_request request = {
            .inputs = {sorted, job->call->inputs[GS_ISIN_ELEMENTS]},
            .answers = job->call->outputs[0],
            .kind = GS_FIND_EQUAL,
        };
        status = gs_search_rows(&request, job->cancel);
    }
    gs_free_pages(sorted.data);
    return status;
}

gs_status gs_cpu_isin(const gs_job *job) {
    const gs_call *call = job->call;
    bitmap_job bitmap = {
        .codec = gs_codec_for_comparing(call->inputs->dtype),
        .elements = row_of(&call->inputs[GS_ISIN_ELEMENTS]),
        .members = row_of(&call->inputs[GS_ISIN_MEMBERS]),
        .answers = row_of(call->outputs),
    };
    gs_team team;
    GS_TRY(open_team(&team, bitmap.members.length, 0, job->cancel));
    const gs_range range = gs_range_of_row(&bitmap.codec, bitmap.members, &team);
    GS_TRY(gs_team_close(&team));

    bitmap.low = (uint64_t)range.low;
    bitmap.shift = 8 * (unsigned)(bitmap.codec.encoder->key_size - bitmap.members.dtype.size);
    const uint64_t last_bit = ((uint64_t)range.high - bitmap.low) >> bitmap.shift;
    const size_t most_bits =
        (GS_BITS_PER_MEMBER * bitmap.members.length) +
        gs_min(GS_BITS_PER_ELEMENT * bitmap.elements.length, GS_MAX_CACHED_BITS);
    if (last_bit >= most_bits || !gs_route_is_wanted(GS_ROUTE_BITMAP, true)) {
        return sort_and_search(job);
    }
    bitmap.bits = last_bit + 1;
    return look_up_in_bitmap(&bitmap, job->cancel);
}
