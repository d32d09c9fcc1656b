// Reads quantiles off sorted rows.
#include "cpu/steps/job.h"

size_t gs_counted(gs_job *job, size_t length, size_t hidden, size_t missing) {
    const size_t counted = length - hidden - (job->recipe.skips_nan ? missing : 0);
    if (counted == 0 && length != 0 && job->tally == 0) {
        job->tally = 1;
    }
    return job->recipe.skips_nan || missing == 0 ? counted : 0;
}

GS_SPECIALIZED uint64_t element_at(gs_matrix row, size_t position, size_t size) {
    return gs_load_bits(gs_stretch(row, position, 1).data, size) << (64 - (8 * size));
}

// They are the last of a sorted row.
GS_SPECIALIZED size_t count_missing(gs_matrix row, gs_format format, size_t size) {
    if (row.length == 0 || !gs_is_missing(element_at(row, row.length - 1, size), format)) {
        return 0;
    }
    size_t first = 0;
    for (size_t span = row.length; span > 1; span -= span / 2) {
        const size_t probe = first + (span / 2);
        first = gs_is_missing(element_at(row, probe - 1, size), format) ? first : probe;
    }
    return row.length - first;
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
            count_missing(gs_stretch(whole, 0, whole.length - hidden), recipe.source, size);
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
                quantile = gs_quantile_of(recipe, element_at(sorted, at->low, size),
                                          element_at(sorted, at->high, size), at->weight);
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
