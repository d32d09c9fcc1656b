// Reads quantiles off sorted rows.
#include "cpu/ops/row_operation.h"

size_t gs_counted(gs_job *job, size_t length, size_t hidden, size_t missing) {
    const size_t counted = length - hidden - (job->recipe.skips_nan ? missing : 0);
    if (counted == 0 && length != 0) {
        gs_raise_tally(job);
    }
    return job->recipe.skips_nan || missing == 0 ? counted : 0;
}

typedef struct reading {
    gs_job *job;
    const gs_slab *slab;
} reading;

enum {
    ROWS_AT_ONCE = 256,
    REMEMBERED = 64, // Positions, by the low bits of their row's count.
};

GS_SPECIALIZED void read_rows(const reading *r, size_t begin, size_t end, size_t size) {
    const gs_recipe recipe = r->job->recipe;
    const gs_slab slab = *r->slab;
    size_t counts[ROWS_AT_ONCE];
    for (size_t row = begin; row < end; row++) {
        const gs_matrix whole = gs_row_in_slab(&slab, slab.values, row);
        const size_t hidden = slab.hidden ? slab.hidden[row] : 0;
        const size_t missing =
            gs_count_missing(gs_stretch(whole, 0, whole.length - hidden), recipe.source, size);
        counts[row - begin] = gs_counted(r->job, whole.length, hidden, missing);
    }
    for (size_t number = 0; number < slab.result.length; number++) {
        size_t known_counts[REMEMBERED] = {0};
        gs_position known[REMEMBERED];
        for (size_t row = begin; row < end; row++) {
            const size_t count = counts[row - begin];
            uint64_t quantile = gs_missing(recipe.result);
            if (count != 0) {
                gs_position *at = &known[count % REMEMBERED];
                if (known_counts[count % REMEMBERED] != count) {
                    known_counts[count % REMEMBERED] = count;
                    *at = gs_position_of(recipe, r->job->probabilities[number], count);
                }
                const gs_matrix sorted = gs_row_in_slab(&slab, slab.values, row);
                quantile = gs_quantile_of(recipe, gs_element_at(sorted, at->low, size),
                                          gs_element_at(sorted, at->high, size), at->weight);
            }
            gs_store_quantile(slab.result, row, number, quantile);
        }
    }
}

static void read_share(void *context, size_t begin, size_t end, const gs_team *self) {
    (void)self;
    const reading *r = context;
    GS_FOR_SIZE(r->slab->values.dtype.size, read_rows, r, begin, end);
}

void gs_write_quantiles(gs_job *job, const gs_slab *slab, const gs_team *team) {
    gs_team_run(team, slab->rows, ROWS_AT_ONCE, read_share, &(reading){job, slab});
}
