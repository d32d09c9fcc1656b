#include "cpu/tallying.h"

#include "cpu/census.h"
#include "cpu/sizes.h"

enum {
    // A larger table would leave the second-level cache, and its list would not fit a buffer.
    MAX_SLOTS = 2 * GS_CHUNK,
    LENGTH_PER_SLOT = 8, // Of a thread's share, to repay clearing and joining the tables.
    SLOTS_PER_KEY = 6,
};

typedef struct tallying {
    const gs_plan *plan;
    gs_matrix input;
    const gs_team *team;
    gs_sample sample;
    size_t table_size; // Of a gs_tally, in a cache line of its own, and its room.
    atomic_bool overloaded;
} tallying;

static gs_tally *table_of(const tallying *job, unsigned member) {
    return (gs_tally *)(job->team->store + (member * job->table_size));
}

static void count_share(void *context, size_t begin, size_t end, const gs_team *self) {
    tallying *job = context;
    gs_tally *table = table_of(job, self->worker - job->team->worker);
    while (begin < end && !job->overloaded) {
        const size_t count = gs_min(end - begin, GS_BATCH);
        gs_read_keys(job->plan, self->keys, gs_stretch(job->input, begin, count), self->spare);
        begin += count;
        gs_lines next;
        gs_lookahead ahead = {.list = &next};
        gs_lookahead_add_matrix(&ahead,
                                gs_stretch(job->input, begin, gs_min(end - begin, GS_BATCH)));
        if (!job->plan->encoder->add_to_tally(table, self->keys, count, &job->sample, &ahead)) {
            job->overloaded = true;
        }
    }
}

// Leaves the counts of the whole row in the first table. False if they do not fit, or if cancelled.
static bool count_row(tallying *job, unsigned slot_bits) {
    const gs_team *team = job->team;
    const gs_kernels *kernels = job->plan->encoder;
    job->table_size = GS_CACHE_LINE + ((GS_KEYS_PER_SLOT * kernels->key_size) << slot_bits);
    for (unsigned member = 0; member < team->size; member++) {
        gs_tally *table = table_of(job, member);
        *table = (gs_tally){.room = (char *)table + GS_CACHE_LINE, .slot_bits = slot_bits};
    }
    const size_t length = job->input.length;
    bool is_whole = gs_team_run(team, length, gs_team_share(team, length, 1), count_share, job) &&
                    !job->overloaded;
    for (unsigned member = 1; member < team->size && is_whole; member++) {
        is_whole = kernels->join_tallies(table_of(job, 0), table_of(job, member));
    }
    return is_whole;
}

bool gs_sort_by_tallying(const gs_plan *plan, const gs_operands *row, const gs_team *team) {
    const gs_kernels *kernels = plan->encoder;
    const size_t length = row->input.length;
    const size_t possible_slots = gs_min(length / team->size / LENGTH_PER_SLOT, MAX_SLOTS);
    if (possible_slots < GS_MIN_TALLY_SLOTS || (kernels->key_size == 4 && length > UINT32_MAX)) {
        return false;
    }
    const unsigned slot_bits = gs_bit_width(possible_slots) - 1;
    const size_t max_distinct = ((size_t)1 << slot_bits) / SLOTS_PER_KEY;

    tallying job = {.plan = plan, .input = row->input, .team = team};
    const size_t samples = gs_sample_size(max_distinct);
    gs_read_sample(plan, team->keys, row->input, samples, team->spare);
    kernels->describe_sample(&job.sample, team->keys, team->spare, samples, length);
    if (job.sample.likely_distinct > max_distinct || !count_row(&job, slot_bits)) {
        return false;
    }

    gs_tally *table = table_of(&job, 0);
    size_t *ends = (size_t *)team->spare;
    const void *keys = kernels->list_tally(table, ends, team->keys);
    const gs_lines values = {team->keys, 1, table->distinct, 0, row->values.dtype.size};
    kernels->decode(&values, keys, &plan->map);
    gs_write_census(plan->rows, row->values, (gs_census){table->distinct, team->keys, ends}, team);
    return true;
}
