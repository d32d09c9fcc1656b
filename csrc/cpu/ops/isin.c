// isin for host arrays. If the members span a narrow range, as dense ids do, a bitmap has a bit for
// each value in it. Otherwise the members are sorted, and the elements are searched for among them.
#include "ops/isin.h"

#include "cpu/cpu.h"
#include "cpu/search/search_rows.h"
#include "system/os.h"
#include "system/pool.h"

enum {
    TESTS_PER_LOOKAHEAD = 32 // As many of the widest elements as one lookahead fetches.
};

// Bit i stands for the i-th value from the key `low`. One more bit, number `bits`, stays clear and
// stands for all values outside the members' range.
typedef struct bitmap {
    uint64_t *words;
    uint64_t bits;
    uint64_t low;
} bitmap;

typedef struct bitmap_job {
    gs_codec codec;
    gs_matrix elements;
    gs_matrix members;
    gs_matrix answers;
    bitmap set;
} bitmap_job;

static gs_matrix row_of(const gs_array *array) {
    return (gs_matrix){array->data, array->dtype, 1, (size_t)array->shape[0], 0, array->strides[0]};
}

// How many values lie from one key up to another, for elements of `size` bytes. Narrow elements sit
// in the high bits of their keys. A key below `low` wraps around to a number above any range.
static inline uint64_t values_between(uint64_t low, int64_t key, size_t size) {
    return ((uint64_t)key - low) >> (8 * (gs_max(size, 4) - size));
}

static inline uint64_t bit_of(bitmap set, const char *keys, size_t i, size_t size) {
    return gs_min(values_between(set.low, gs_key_at(keys, gs_max(size, 4), i), size), set.bits);
}

// One thread runs all these tasks, because atomic updates would cost more than others could save.
static void set_bits(void *context, size_t begin, size_t end, const gs_team *self) {
    const bitmap_job *job = context;
    const bitmap set = job->set;
    for (; begin < end; begin += GS_L1_KEYS) {
        const gs_matrix members = gs_stretch(job->members, begin, gs_min(end - begin, GS_L1_KEYS));
        gs_read_keys(&job->codec, self->keys, members, self->spare);
        for (size_t i = 0; i < members.length; i++) {
            const uint64_t bit = bit_of(set, self->keys, i, members.dtype.size);
            set.words[bit / 64] |= UINT64_C(1) << (bit % 64);
        }
    }
}

// The arguments are copies, so the compiler knows that no answer can overwrite them.
GS_SPECIALIZED void test_bits_sized(bitmap set, const char *keys, gs_matrix answers,
                                    gs_lookahead *ahead, size_t size) {
    for (size_t first = 0; first < answers.length; first += TESTS_PER_LOOKAHEAD) {
        const size_t end = gs_min(first + TESTS_PER_LOOKAHEAD, answers.length);
        gs_look_ahead(ahead);
        GS_UNROLLED_BY(4)
        for (size_t i = first; i < end; i++) {
            const uint64_t bit = bit_of(set, keys, i, size);
            gs_stretch(answers, i, 1).data[0] = (char)((set.words[bit / 64] >> (bit % 64)) & 1);
        }
    }
}

static void test_bits(void *context, size_t begin, size_t end, const gs_team *self) {
    const bitmap_job *job = context;
    while (begin < end) {
        const size_t count = gs_min(end - begin, GS_L1_KEYS);
        const size_t next = begin + count;
        gs_lookahead ahead = {.list = &(gs_lines){0}};
        gs_lookahead_add_matrix(&ahead, gs_stretch(job->elements, next, gs_min(end - next, count)));
        gs_read_keys(&job->codec, self->keys, gs_stretch(job->elements, begin, count), self->spare);
        GS_FOR_SIZE(job->elements.dtype.size, test_bits_sized, job->set, self->keys,
                    gs_stretch(job->answers, begin, count), &ahead);
        begin = next;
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
    const size_t size = ((job->set.bits / 64) + 1) * sizeof *job->set.words;
    gs_team team;
    GS_TRY(open_team(&team, length, size, cancel));
    job->set.words = memset(team.workspace, 0, size);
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
    bitmap_job own = {
        .codec = gs_codec_for_comparing(call->inputs->dtype),
        .elements = row_of(&call->inputs[GS_ISIN_ELEMENTS]),
        .members = row_of(&call->inputs[GS_ISIN_MEMBERS]),
        .answers = row_of(call->outputs),
    };
    gs_team team;
    GS_TRY(open_team(&team, own.members.length, 0, job->cancel));
    const gs_range range = gs_range_of_row(&own.codec, own.members, &team);
    GS_TRY(gs_team_close(&team));

    own.set.low = (uint64_t)range.low;
    const uint64_t last_bit = values_between(own.set.low, range.high, own.members.dtype.size);
    const size_t most_bits = (GS_BITS_PER_MEMBER * own.members.length) +
                             gs_min(GS_BITS_PER_ELEMENT * own.elements.length, GS_MAX_CACHED_BITS);
    if (last_bit >= most_bits || !gs_route_is_wanted(GS_ROUTE_BITMAP, true)) {
        return sort_and_search(job);
    }
    own.set.bits = last_bit + 1;
    return look_up_in_bitmap(&own, job->cancel);
}
