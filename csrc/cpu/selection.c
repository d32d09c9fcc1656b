// Finds the first few of a row's stable order. Vector comparisons with a bound drop nearly every
// key; the survivors are listed by index, and sorted whenever they are enough to tighten the bound.
#include "cpu/methods.h"
#include "cpu/ties.h"
#include "system/arithmetic.h"

enum {
    MIN_LENGTH = 256,
    MIN_LENGTH_PER_KEPT = 12,
    MAX_KEEP = 1 << 16,
    MIN_STRETCH = 1 << 12,
    STRETCH_PER_KEPT = 16,
    MAX_PARTS = 16, // Of a row that threads share.
};

bool gs_selection_suits(const gs_rows *rows) {
    // Strided rows that fit a block are read faster together.
    return rows->order.stable && rows->length >= MIN_LENGTH && rows->keep <= MAX_KEEP &&
           rows->length / MIN_LENGTH_PER_KEPT >= rows->keep &&
           (rows->input.step == rows->input.dtype.size || rows->count == 1 ||
            !gs_blocks_suit(rows));
}

// How many keys are read at a time.
static size_t stretch_length(const gs_plan *plan) {
    return gs_max(MIN_STRETCH, STRETCH_PER_KEPT * plan->rows->keep);
}

static gs_needs needs(const gs_plan *plan, unsigned team_size) {
    const size_t keep = plan->rows->keep;
    return (gs_needs){
        // A stretch of keys, or the candidates: those held over and a whole stretch more.
        .buffer_size = 2 * (stretch_length(plan) + (2 * keep)) * sizeof(uint64_t),
        .store_size = gs_min(team_size, MAX_PARTS) * keep * sizeof(uint64_t),
    };
}

typedef struct selection {
    const gs_plan *plan;
    const gs_matrix *input;
    gs_packing packing;
    size_t share;
    uint64_t *finalists; // The best of each part, part after part.
} selection;

// Sorts a list of indices by their keys and returns how many are worth keeping.
static size_t rank(const selection *job, uint64_t *indices, size_t count, char *spare) {
    gs_order_words(job->plan, job->input, (char *)indices, count, &job->packing, spare);
    return gs_min(count, job->plan->rows->keep);
}

// Lists the keys that could still matter, and returns how many. Beside a loose bound, the stretch
// is asked for a bound of its own.
static size_t sift(const gs_plan *plan, uint64_t *indices, gs_run keys, size_t first_index,
                   int64_t bound, bool is_loose) {
    const gs_kernels *kernels = plan->encoder;
    const size_t keep = plan->rows->keep;
    if (is_loose && keys.length >= (4 * keep) + (2 * kernels->lanes)) {
        const int64_t own_bound = kernels->find_bound(keys.keys, keys.length, keep, indices);
        bound = own_bound < bound ? own_bound : bound;
    }
    return kernels->select(indices, keys.keys, keys.length, bound, first_index);
}

static void select_part(void *context, size_t begin, size_t end, const gs_team *self) {
    const selection *job = context;
    const gs_plan *plan = job->plan;
    const size_t keep = plan->rows->keep;
    const size_t stretch = stretch_length(plan);
    const gs_range all = gs_full_range(plan->encoder->key_size);
    char *keys = self->keys;
    uint64_t *candidates = (uint64_t *)self->keys + stretch;

    int64_t bound = all.high;
    size_t count = 0;
    bool is_loose = true;
    for (size_t next = begin; next < end; next += stretch) {
        const size_t length = gs_min(stretch, end - next);
        gs_read_keys(plan, keys, gs_stretch(*job->input, next, length), self->spare);
        const size_t found =
            sift(plan, candidates + count, (gs_run){keys, length}, next, bound, is_loose);
        // In a row that keeps improving, the best so far says little about the next stretch.
        is_loose = next != begin && found >= keep;
        count += found;
        if ((count >= 2 * keep || (next == begin && count >= keep)) && next + length < end) {
            count = rank(job, candidates, count, self->spare);
            // A later key must beat the last one kept, not just equal it.
            const int64_t last = gs_key_named(plan, job->input, (char *)&candidates[keep - 1]);
            if (last == all.low) {
                break;
            }
            bound = last - 1;
        }
        if (next + length < end && gs_team_should_stop(self)) {
            return;
        }
    }
    count = rank(job, candidates, count, self->spare);
    memcpy(job->finalists + (begin / job->share * keep), candidates, count * sizeof *candidates);
}

static void sort(const gs_plan *plan, const gs_operands *row, const gs_team *team) {
    const size_t length = row->input.length;
    const size_t keep = plan->rows->keep;
    // Even the last and shortest part has `keep` keys to offer.
    const size_t parts = gs_min(gs_min(team->size, MAX_PARTS), length / (2 * keep));
    selection job = {
        .plan = plan,
        .input = &row->input,
        .packing = gs_packing_for(plan, gs_full_range(plan->encoder->key_size)),
        .share = gs_ceil_div(length, parts),
        .finalists = (uint64_t *)team->store,
    };
    if (parts == 1) {
        select_part(&job, 0, length, team);
    } else {
        gs_team_run(team, length, job.share, select_part, &job);
    }
    if (gs_team_was_cancelled(team)) {
        return;
    }
    if (parts > 1) {
        rank(&job, job.finalists, parts * keep, team->spare);
    }
    gs_write_words(plan, row, 0, keep, (const char *)job.finalists, team->spare);
}

const gs_method gs_selection = {needs, sort};
