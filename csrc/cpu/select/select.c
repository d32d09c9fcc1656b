// Finds a few quantiles of long rows without sorting them. A row that fits a cache is read whole.
// A longer one streams past once, and only the keys in its brackets are kept.
#include "cpu/select/brackets.h"
#include "cpu/ops/row_operation.h"

#include "system/pool.h"

enum {
    MIN_ROW_SIZE = 3200 / GS_SHRINK, // Of the keys for one quantile. Each further one doubles it.
    MAX_QUANTILES = 8,
    MAX_CACHED_ROW = (1 << 15) / GS_SHRINK,
    BATCH = (1 << 13) / GS_SHRINK, // Keys read at a time, from each row or from all.
    // Rows that lie across are read together: so many if they stream, and else up to four times
    // that.
    MAX_ABREAST = GS_MAX_LANES,
    MAX_CACHED_ABREAST = 4 * MAX_ABREAST,
    MAX_SAMPLE = 1 << 15,
    DEVIATIONS = 4, // A miss costs a sort of the whole row, once in some 15,000.
};

typedef struct selection {
    gs_job *job;
    const gs_rows *rows;
    gs_codec codec;
    gs_blocks blocks;
    size_t samples;  // Of each streamed row.
    size_t capacity; // For the keys in each of its brackets.
} selection;

bool gs_selecting_pays(const gs_rows *rows) {
    const size_t size = rows->length * gs_max(rows->input.dtype.size, 4);
    return rows->keep <= gs_min(gs_bit_width(size / MIN_ROW_SIZE), MAX_QUANTILES);
}

// Keys and elements

static uint64_t element_of(const gs_codec *codec, int64_t key) {
    const unsigned unused = 64 - (8 * (unsigned)codec->encoder->key_size);
    const uint64_t bits = (((uint64_t)key + codec->map.bias) ^ codec->map.flip) << unused;
    return bits ^ (bits >= GS_SIGN ? codec->map.negative_flip << unused : 0);
}

// All later keys stand for NaN or NaT.
static int64_t last_present_key(const selection *s) {
    const size_t size = s->codec.encoder->key_size;
    const gs_format format = s->job->recipe.source;
    if (format.fraction == 0) {
        return gs_full_range(size).high - format.is_time;
    }
    return (size == 4 ? (int32_t)s->codec.map.first_nan : (int64_t)s->codec.map.first_nan) - 1;
}

// Reads a stretch of the block's rows into the thread's keys, and adds to each row's counts.
static void read_keys(const selection *s, const gs_step_rows *block, size_t begin, size_t length,
                      size_t *hidden, size_t *absent, const gs_team *self) {
    const gs_cpu_kernels *kernels = s->codec.encoder;
    const gs_matrix mask = block->mask.data ? gs_stretch(block->mask, begin, length) : block->mask;
    const gs_matrix input =
        gs_stage(gs_stretch(block->input, begin, length), mask, self->panel, hidden);
    gs_read_keys(&s->codec, self->keys, input, self->spare);
    for (size_t row = 0; row < input.rows && gs_missing(s->job->recipe.source); row++) {
        absent[row] += kernels->count_above(self->keys + (row * length * kernels->key_size), length,
                                            last_present_key(s));
    }
}

// The absent are all that look missing, which masked elements do if the dtype lets them.
static size_t count_of(const selection *s, size_t hidden, size_t absent) {
    return gs_counted(s->job, s->rows->length, hidden, absent - gs_min(absent, hidden));
}

static gs_position position_of(const selection *s, size_t number, size_t count) {
    return gs_position_of(s->job->recipe, s->job->probabilities[number], count);
}

static uint64_t quantile_of(const selection *s, gs_range keys, gs_position at) {
    return gs_quantile_of(s->job->recipe, element_of(&s->codec, keys.low),
                          element_of(&s->codec, keys.high), at.weight);
}

static void add_stretch(gs_lookahead *ahead, const gs_step_rows *block, size_t begin,
                        size_t length) {
    gs_lookahead_add_matrix(ahead, gs_stretch(block->input, begin, length));
    if (block->mask.data) {
        gs_lookahead_add_matrix(ahead, gs_stretch(block->mask, begin, length));
    }
}

// Rows that fit a cache

static void select_in_block(const selection *s, const gs_step_rows *block, gs_lookahead *ahead,
                            const gs_team *self) {
    const size_t length = block->input.length;
    size_t hidden[MAX_CACHED_ABREAST] = {0};
    size_t absent[MAX_CACHED_ABREAST] = {0};
    read_keys(s, block, 0, length, hidden, absent, self);
    for (size_t row = 0; row < block->input.rows; row++) {
        char *keys = self->keys + (row * length * s->codec.encoder->key_size);
        const size_t count = count_of(s, hidden[row], absent[row]);
        for (size_t number = 0; number < block->result.length; number++) {
            uint64_t quantile = gs_missing(s->job->recipe.result);
            if (count != 0) {
                const gs_position at = position_of(s, number, count);
                const gs_range found =
                    gs_keys_at(s->codec.encoder, keys, length, (gs_places){at.low, at.high},
                               self->workspace, ahead);
                quantile = quantile_of(s, found, at);
            }
            gs_store_quantile(block->result, row, number, quantile);
        }
    }
}

static void select_in_blocks(void *context, size_t begin, size_t end, const gs_team *self) {
    const selection *s = context;
    gs_step_rows next;
    gs_take_block(&next, s->rows, s->blocks, begin);
    for (size_t number = begin; number < end; number++) {
        const gs_step_rows block = next;
        gs_lines list[2];
        gs_lookahead ahead = {.list = list};
        if (number + 1 < end) {
            gs_take_block(&next, s->rows, s->blocks, number + 1);
            add_stretch(&ahead, &next, 0, next.input.length);
        }
        select_in_block(s, &block, &ahead, self);
    }
}

// Rows that stream

typedef struct bracket {
    gs_range range;
    char *kept;
    atomic_size_t below, up_to_low, inside, up_to_high;
} bracket;

typedef struct stream {
    const selection *selection;
    gs_step_rows block;
    atomic_size_t hidden[MAX_ABREAST];
    atomic_size_t absent[MAX_ABREAST];
    bracket brackets[MAX_ABREAST][MAX_QUANTILES];
} stream;

// Of the elements that count. Returns the end of the brackets' room in the store.
static char *take_samples(stream *st, const gs_team *team) {
    const selection *s = st->selection;
    const gs_step_rows *block = &st->block;
    const gs_cpu_kernels *kernels = s->codec.encoder;
    const size_t size = kernels->key_size;
    const size_t spacing = block->input.length / s->samples;
    const int64_t last_present = last_present_key(s);
    size_t counts[MAX_ABREAST] = {0};
    for (size_t i = 0; i < s->samples; i++) {
        const size_t position = gs_sampled_position(i, spacing);
        const size_t later = gs_sampled_position(gs_min(i + 16, s->samples - 1), spacing);
        GS_PREFETCH(gs_stretch(block->input, later, 1).data);
        GS_PREFETCH(block->mask.data ? gs_stretch(block->mask, later, 1).data : NULL);
        for (size_t row = 0; row < block->input.rows; row++) {
            const gs_matrix own = gs_one_row(block->input, row);
            const int64_t key = gs_read_key(&s->codec, &own, position);
            gs_store_bits(team->keys + (((row * s->samples) + counts[row]) * size), size,
                          (uint64_t)key);
            const bool is_hidden =
                block->mask.data && *gs_stretch(gs_one_row(block->mask, row), position, 1).data;
            counts[row] += key <= last_present && !is_hidden;
        }
    }
    char *room = team->workspace;
    for (size_t row = 0; row < block->input.rows; row++) {
        char *sample = team->keys + (row * s->samples * size);
        kernels->sort_rows(sample, team->spare, 1, counts[row], &(gs_lookahead){0});
        for (size_t number = 0; number < block->result.length; number++) {
            bracket *b = &st->brackets[row][number];
            b->range = gs_bracket_in(kernels, sample, counts[row], s->job->probabilities[number].q,
                                     DEVIATIONS);
            b->range.high = b->range.high < last_present ? b->range.high : last_present;
            b->kept = room;
            room += (s->capacity + GS_MAX_LANES) * size;
        }
    }
    return room;
}

// Threads add to a bracket's keys at once, and to its counts at the end of their share.
static void sift_share(void *context, size_t begin, size_t end, const gs_team *self) {
    stream *st = context;
    const selection *s = st->selection;
    const gs_step_rows *block = &st->block;
    const size_t size = s->codec.encoder->key_size;
    const size_t batch = gs_ceil_div(BATCH, block->input.rows);
    size_t hidden[MAX_ABREAST] = {0};
    size_t absent[MAX_ABREAST] = {0};
    gs_range_counts totals[MAX_ABREAST][MAX_QUANTILES] = {0};
    for (; begin < end; begin += batch) {
        const size_t length = gs_min(batch, end - begin);
        read_keys(s, block, begin, length, hidden, absent, self);
        gs_lines list[2];
        gs_lookahead ahead = {.list = list};
        add_stretch(&ahead, block, begin + length, gs_min(batch, end - begin - length));
        for (size_t row = 0; row < block->input.rows; row++) {
            for (size_t number = 0; number < block->result.length; number++) {
                bracket *b = &st->brackets[row][number];
                const gs_range_counts sifted = s->codec.encoder->filter_range(
                    self->spare, self->keys + (row * length * size), length, b->range, &ahead);
                const size_t start = atomic_fetch_add(&b->inside, sifted.inside);
                if (start + sifted.inside <= s->capacity) {
                    memcpy(b->kept + (start * size), self->spare, sifted.inside * size);
                }
                totals[row][number].below += sifted.below;
                totals[row][number].up_to_low += sifted.up_to_low;
                totals[row][number].up_to_high += sifted.up_to_high;
            }
        }
    }
    for (size_t row = 0; row < block->input.rows; row++) {
        st->hidden[row] += hidden[row];
        st->absent[row] += absent[row];
        for (size_t number = 0; number < block->result.length; number++) {
            st->brackets[row][number].below += totals[row][number].below;
            st->brackets[row][number].up_to_low += totals[row][number].up_to_low;
            st->brackets[row][number].up_to_high += totals[row][number].up_to_high;
        }
    }
}

// False if a bracket missed its quantile, or held more keys than there was room for.
static bool finish_row(const stream *st, size_t row, char *work) {
    const selection *s = st->selection;
    const size_t count = count_of(s, st->hidden[row], st->absent[row]);
    for (size_t number = 0; number < st->block.result.length; number++) {
        uint64_t quantile = gs_missing(s->job->recipe.result);
        if (count != 0) {
            const bracket *b = &st->brackets[row][number];
            const gs_range_counts sifted = {b->below, b->up_to_low, b->inside, b->up_to_high};
            const gs_position at = position_of(s, number, count);
            gs_range found = b->range;
            if (sifted.inside > s->capacity ||
                !gs_keys_in_bracket(s->codec.encoder, b->range, sifted, b->kept,
                                    (gs_places){at.low, at.high}, work, &found)) {
                return false;
            }
            quantile = quantile_of(s, found, at);
        }
        gs_store_quantile(st->block.result, row, number, quantile);
    }
    return true;
}

static void stream_blocks(void *context, size_t begin, size_t end, const gs_team *team) {
    const selection *s = context;
    for (size_t number = begin; number < end; number++) {
        stream st = {.selection = s};
        gs_take_block(&st.block, s->rows, s->blocks, number);
        const gs_matrix input = st.block.input;
        char *work = take_samples(&st, team);
        if (!gs_team_run(team, input.length, gs_team_share(team, input.length, input.rows),
                         sift_share, &st)) {
            return;
        }
        for (size_t row = 0; row < input.rows; row++) {
            if (!finish_row(&st, row, work)) {
                gs_rows missed;
                gs_rows_of_one(&missed, &st.block, row, team);
                gs_sort_slabs(s->job, &missed);
            }
        }
    }
}

void gs_select_quantiles(gs_job *job, const gs_rows *rows) {
    const size_t length = rows->length;
    const bool streams = length > MAX_CACHED_ROW;
    const size_t wanted =
        gs_rows_lie_across(rows) ? gs_min(MAX_CACHED_ABREAST * length, 2 * MAX_CACHED_ROW) : 1;
    gs_rows plain = {.length = length, .input.dtype = rows->input.dtype};
    selection s = {job, rows, gs_codec_for(&plain), gs_neighbours(rows, wanted, SIZE_MAX), 0, 0};
    const size_t size = s.codec.encoder->key_size;
    const size_t block_keys = s.blocks.rows * length;
    size_t buffered = block_keys;
    size_t stored = 2 * length;
    if (streams) {
        s.samples = gs_min((size_t)1 << ((2 * gs_bit_width(length) / 3) - 1), MAX_SAMPLE);
        s.capacity = 4 * gs_bracket_margin(s.samples, 0.5, DEVIATIONS) * (length / s.samples);
        buffered = gs_max(s.blocks.rows * s.samples, BATCH + MAX_ABREAST);
        stored = ((s.blocks.rows * rows->keep) + 2) * (s.capacity + GS_MAX_LANES);
    }
    const unsigned threads = gs_workers_for(rows->count * length, 2 * GS_MIN_SHARE);
    const bool shares = streams && s.blocks.count < threads;
    // Each thread's panel is for staging.
    const gs_scratch_sizes needs = {buffered * size, stored * size, buffered * size};
    gs_team team;
    if (!gs_job_check(job, gs_team_open(&team, threads, needs, GS_SHARE_NOTHING, rows->cancel))) {
        return;
    }
    if (shares) {
        stream_blocks(&s, 0, s.blocks.count, &team);
    } else {
        gs_team_run(&team, s.blocks.count, gs_team_share(&team, s.blocks.count, block_keys),
                    streams ? stream_blocks : select_in_blocks, &s);
    }
    gs_job_check(job, gs_team_close(&team));
}
