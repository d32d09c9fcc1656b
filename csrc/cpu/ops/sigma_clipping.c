// Sigma clipping of host arrays, on sorted rows.
//
// Every round needs the moments of an interval of the row. A short row is converted to float64
// once, and summed afresh in each round. A long row is cut into chunks, whose moments all threads
// find once. A round then combines those, and sums only the partial chunks at the interval's ends.
// The chunks depend on the row alone, so the number of threads changes no bit.
#include "ops/sigma_clipping.h"

#include "cpu/ops/row_operation.h"
#include "cpu/rows/numbers.h"
#include "ops/moments.h"

enum {
    BATCH = 512, // Numbers that are converted at a time. A row of no more is short.
    MAX_CHUNKS = 512,
    LANES = 4, // Independent sums, which hide the latency of an addition and can share a vector.
    ROUNDS_PER_POLL = 64,
};

typedef struct gs_clipped_row {
    gs_number_row numbers;
    // For a long row: chunk i has the `chunk_length` elements from `start + i * chunk_length`.
    gs_moments *chunks;
    size_t start;
    size_t chunk_length;
} gs_clipped_row;

GS_SPECIALIZED void convert_sized(double *target, gs_number_row row, size_t begin, size_t count,
                                  size_t size) {
    row.size = size;
    for (size_t i = 0; i < count; i++) {
        target[i] = gs_number_at(row, begin + i);
    }
}

static void convert(double *target, gs_number_row row, size_t begin, size_t count) {
    GS_FOR_SIZE(row.size, convert_sized, target, row, begin, count);
}

// As gs_add_number for each, in an order that the compiler can vectorize.
static inline gs_moments add_numbers(gs_moments moments, const double *numbers, size_t count) {
    const double scale = gs_scale_of(moments);
    double sums[LANES] = {0};
    double squares[LANES] = {0};
    size_t done = 0;
    for (; done + LANES <= count; done += LANES) {
        for (size_t lane = 0; lane < LANES; lane++) {
            const double deviation = (numbers[done + lane] * scale) - moments.pivot;
            sums[lane] += deviation;
            squares[lane] += deviation * deviation;
        }
    }
    for (; done < count; done++) {
        moments = gs_add_number(moments, numbers[done]);
    }
    moments.sum += (sums[0] + sums[1]) + (sums[2] + sums[3]);
    moments.squares += (squares[0] + squares[1]) + (squares[2] + squares[3]);
    return moments;
}

static gs_moments add_elements(gs_moments moments, gs_number_row row, size_t begin, size_t end) {
    double numbers[BATCH];
    for (; begin < end; begin += BATCH) {
        const size_t count = gs_min(end - begin, BATCH);
        convert(numbers, row, begin, count);
        moments = add_numbers(moments, numbers, count);
    }
    return moments;
}

GS_SPECIALIZED gs_moments start_moments(gs_number_row row, size_t begin, size_t end) {
    return gs_start_moments(gs_number_at(row, begin), gs_number_at(row, (begin + end) / 2),
                            gs_number_at(row, end - 1));
}

static gs_moments add_chunks(gs_moments moments, const gs_clipped_row *row, size_t begin,
                             size_t end) {
    const size_t length = row->chunk_length;
    size_t done = gs_min(row->start + gs_round_up(begin - row->start, length), end);
    moments = add_elements(moments, row->numbers, begin, done);
    for (size_t chunk = (done - row->start) / length; done + length <= end; done += length) {
        moments = gs_add_moments(moments, row->chunks[chunk++], length);
    }
    return add_elements(moments, row->numbers, done, end);
}

GS_SPECIALIZED gs_moments gs_moments_in(gs_clipped_row row, gs_interval interval) {
    const gs_moments moments = start_moments(row.numbers, interval.begin, interval.end);
    return row.chunks ? add_chunks(moments, &row, interval.begin, interval.end)
                      : add_numbers(moments, (const double *)row.numbers.data + interval.begin,
                                    interval.end - interval.begin);
}

#include "ops/clipping_rounds.h"

// `finite` is not empty.
GS_SPECIALIZED gs_clipped_stats clip_row(const gs_clipping_rule *rule, gs_clipped_row row,
                                         gs_interval finite, bool wants_bounds,
                                         const gs_team *team) {
    gs_clipping_round latest = {.kept = finite};
    size_t rounds = 0;
    do {
        latest = gs_clip(*rule, row, latest.kept);
        rounds++;
    } while (!gs_has_settled(latest) && rounds < rule->most_rounds &&
             (rounds % ROUNDS_PER_POLL != 0 || !gs_team_should_stop(team)));
    return gs_stats_after(*rule, row, finite, latest, wants_bounds);
}

static gs_clipped_stats clip_short_row(const gs_clipping_rule *rule, gs_number_row sorted,
                                       size_t count, bool wants_bounds, const gs_team *team) {
    double numbers[BATCH];
    convert(numbers, sorted, 0, count);
    const gs_clipped_row row = {
        .numbers = {(const char *)numbers, sizeof(double), GS_FLOAT, sizeof(double)}};
    const gs_interval finite = gs_finite_part(row.numbers, count);
    return gs_count_in(finite) == 0 ? gs_no_stats(*rule)
                                    : clip_row(rule, row, finite, wants_bounds, team);
}

static void measure_chunks(void *context, size_t first, size_t end, const gs_team *self) {
    (void)self;
    const gs_clipped_row *row = context;
    for (size_t chunk = first; chunk < end; chunk++) {
        const size_t begin = row->start + (chunk * row->chunk_length);
        const size_t chunk_end = begin + row->chunk_length;
        row->chunks[chunk] = add_elements(start_moments(row->numbers, begin, chunk_end),
                                          row->numbers, begin, chunk_end);
    }
}

static gs_clipped_stats clip_long_row(const gs_clipping_rule *rule, gs_number_row sorted,
                                      size_t count, bool wants_bounds, const gs_team *team) {
    const gs_interval finite = gs_finite_part(sorted, count);
    const size_t length = gs_count_in(finite);
    gs_moments chunks[MAX_CHUNKS];
    gs_clipped_row row = {sorted, chunks, finite.begin,
                          gs_max(gs_ceil_div(length, MAX_CHUNKS), GS_MIN_MOMENTS_CHUNK)};
    const size_t chunk_count = length / row.chunk_length;
    const size_t share = gs_team_share(team, chunk_count + 1, row.chunk_length);
    return length != 0 && gs_team_run(team, chunk_count, share, measure_chunks, &row)
               ? clip_row(rule, row, finite, wants_bounds, team)
               : gs_no_stats(*rule);
}

static void read_rows(gs_row_operation *operation, const gs_sorted_block *block, size_t begin,
                      size_t end, const gs_team *team) {
    const gs_clipping_rule *rule = operation->context;
    const gs_matrix *outputs = block->given.outputs;
    const bool wants_bounds = outputs[GS_CLIPPED_LOW].data;
    const size_t size = block->values.dtype.size;
    for (size_t row = begin; row < end; row++) {
        const gs_row_census census = GS_FOR_SIZE(size, gs_census_of_row, block, row, rule->source);
        const size_t count = census.length - census.masked - census.nans;
        const gs_number_row sorted =
            gs_numbers_in(gs_row_in_block(block, block->values, row), size);
        const gs_clipped_stats stats = count <= BATCH
                                           ? clip_short_row(rule, sorted, count, wants_bounds, team)
                                           : clip_long_row(rule, sorted, count, wants_bounds, team);
        for (size_t i = 0; i < (wants_bounds ? GS_CLIPPED_OUTPUTS : GS_CLIPPED_LOW); i++) {
            gs_store_result(outputs[i], row, 0, stats.outputs[i]);
        }
    }
}

static void read_block(gs_row_operation *operation, const gs_sorted_block *block,
                       const gs_team *team) {
    gs_read_rows(operation, block, team, read_rows);
}

gs_status gs_cpu_sigma_clipping(const gs_job *job) {
    const gs_clipping_rule rule = gs_clipping_rule_of(job->call);
    return gs_run_on_rows(job, &(gs_row_operation){read_block, .context = &rule, .reduces = true});
}
