#include "cpu/distinct/runs.h"

enum {
    MAX_PARTS = 64,
    LEAP = 32, // If the element this far ahead is equal, those between are not read.
};

gs_folding gs_folding_for(gs_dtype dtype) {
    const gs_format format = gs_format_of(dtype);
    const unsigned unused = 64 - format.width;
    return format.fraction ? (gs_folding){~GS_SIGN >> unused, gs_infinity(format) >> unused}
                           : (gs_folding){UINT64_MAX, UINT64_MAX};
}

typedef struct pass {
    gs_matrix row;
    gs_folding folding;
    gs_run_visitor *visit; // Null while counting.
    const void *context;
    size_t part_length;
    size_t
        *before; // For each part: on entry the runs that start before it, on exit those within it.
} pass;

static uint64_t folded_at(const pass *p, size_t position) {
    return gs_folded(gs_load_bits(gs_stretch(p->row, position, 1).data, p->row.dtype.size),
                     p->folding);
}

// Counts the equal elements that follow this one in a direction, up to `most`. The search gallops:
// it doubles its step until it overshoots, and then halves it.
static size_t count_ties(const pass *p, size_t position, ptrdiff_t direction, size_t most) {
    const uint64_t own = folded_at(p, position);
    size_t ties = 0;
    bool gallops = true;
    for (size_t step = 1; step != 0; step = gallops ? 2 * step : step / 2) {
        const bool is_tie = ties + step <= most &&
                            folded_at(p, position + ((size_t)direction * (ties + step))) == own;
        ties += is_tie ? step : 0;
        gallops &= is_tie;
    }
    return ties;
}

// Most batches of measured data have no ties, and a loop that vectorizes can tell. It ignores the
// sign, so that the two zeros tie. NaNs tie whatever their bits, so a batch that ends in one is
// never taken to be free of ties.
GS_SPECIALIZED bool is_free_of_ties(gs_matrix stretch, gs_folding folding, size_t size) {
    const uint64_t last = gs_load_bits(gs_stretch(stretch, stretch.length - 1, 1).data, size);
    if (stretch.element_stride != (ptrdiff_t)size ||
        (last & folding.magnitude) > folding.infinity) {
        return false;
    }
    uint64_t zeros = 0;
    for (size_t i = size; i < stretch.length * size; i += size) {
        const uint64_t change =
            (gs_load_bits(stretch.data + i, size) ^ gs_load_bits(stretch.data + i - size, size)) &
            folding.magnitude;
        zeros |= (change - 1) & ~change; // This has its top bit set only if `change` is 0.
    }
    return zeros < GS_SIGN;
}

GS_SPECIALIZED uint64_t element_at(gs_matrix row, size_t position, gs_folding folding, bool folds,
                                   size_t size) {
    const uint64_t bits = gs_load_bits(gs_stretch(row, position, 1).data, size);
    return folds ? gs_folded(bits, folding) : bits;
}

// Fills in a batch, but for its first and last bound. The innermost loop has no branch that depends
// on the elements, since it would often be mispredicted.
GS_SPECIALIZED void find_runs(gs_run_batch *runs, gs_matrix row, gs_folding folding, bool folds,
                              size_t size) {
    const size_t begin = runs->begin;
    const size_t length = runs->end - begin;
    if (is_free_of_ties(gs_stretch(row, begin, length), folding, size)) {
        for (size_t i = 0; i < length; i++) {
            runs->bounds[i + 1] = begin + i + 1;
            runs->run_of[i] = (uint16_t)i;
        }
        runs->count = length;
        return;
    }
    uint64_t previous = element_at(row, begin, folding, folds, size);
    size_t run = 0;
    for (size_t i = 0; i < length;) {
        const size_t end = gs_min(i + LEAP, length);
        if (element_at(row, begin + end - 1, folding, folds, size) == previous) {
            for (; i < end; i++) {
                runs->run_of[i] = (uint16_t)run;
            }
        }
        for (; i < end; i++) {
            const uint64_t own = element_at(row, begin + i, folding, folds, size);
            runs->bounds[run + 1] = begin + i;
            run += own != previous;
            runs->run_of[i] = (uint16_t)run;
            previous = own;
        }
    }
    runs->count = run + 1;
}

static void visit_part(void *context, size_t begin, size_t end, const gs_team *self) {
    const pass *p = context;
    size_t *before = &p->before[begin / p->part_length];
    const size_t length = p->row.length;
    const size_t size = p->row.dtype.size;
    size_t started = *before;
    // The latest run starts at `first`, and the one after it at `next`.
    size_t first = begin == 0 ? 0 : begin - count_ties(p, begin, -1, begin);
    size_t next = first < begin ? begin + 1 + count_ties(p, begin, 1, length - begin - 1) : begin;
    gs_run_batch runs;
    for (runs.begin = begin; runs.begin < end; runs.begin = runs.end) {
        runs.end = gs_min(runs.begin + GS_RUN_BATCH, end);
        const bool continues = next > runs.begin;
        runs.bounds[0] = continues ? first : runs.begin;
        if (next >= runs.end) {
            runs.count = 1;
            memset(runs.run_of, 0, sizeof runs.run_of);
        } else {
            if (p->folding.infinity == UINT64_MAX) {
                GS_FOR_SIZE(size, find_runs, &runs, p->row, p->folding, false);
            } else {
                GS_FOR_SIZE(size, find_runs, &runs, p->row, p->folding, true);
            }
            next = runs.end +
                   (runs.end < length ? count_ties(p, runs.end - 1, 1, length - runs.end) : 0);
        }
        runs.bounds[runs.count] = next;
        first = runs.bounds[runs.count - 1];
        runs.first_number = started - continues;
        started = runs.first_number + runs.count;
        if (p->visit) {
            p->visit(p->context, &runs);
        }
        if (runs.end < end && runs.end % (64 * GS_RUN_BATCH) == 0 && gs_team_should_stop(self)) {
            break;
        }
    }
    *before = started - *before;
}

size_t gs_visit_runs(gs_matrix row, bool numbers, gs_run_visitor *visit, const void *context,
                     const gs_team *team) {
    size_t before[MAX_PARTS];
    pass p = {row, gs_folding_for(row.dtype), visit, context, row.length, before};
    before[0] = 0;
    if (row.length == 0) {
        return 0;
    }
    if (team->size == 1) {
        visit_part(&p, 0, row.length, team);
        return before[0];
    }
    p.part_length = gs_round_up(gs_ceil_div(row.length, MAX_PARTS), GS_RUN_BATCH);
    memset(before, 0, sizeof before);
    size_t total = 0;
    if (numbers) {
        p.visit = NULL;
        if (!gs_team_run(team, row.length, p.part_length, visit_part, &p)) {
            return 0;
        }
        for (size_t part = 0; part < MAX_PARTS; part++) {
            total += before[part];
            before[part] = total - before[part];
        }
        p.visit = visit;
    }
    gs_team_run(team, row.length, p.part_length, visit_part, &p);
    return total;
}
