// A row that fits the cache is turned into keys, and brackets.c searches those for each query.
// A longer row is streamed: a sample sets a bracket for each query, the row is read once, and only
// the keys inside the brackets are kept for the search.
#include "cpu/select/select.h"

#include "cpu/sampling.h"
#include "system/pool.h"

enum {
    // Rows that lie across are read together, since they share cache lines.
    MAX_STREAMED_ROWS = GS_MAX_LANES,
    MAX_CACHED_ROWS = 4 * GS_MAX_LANES,
    MIN_STREAMED_ROW = 64, // A shorter row has no sample, so tests cannot force it to stream.
};

// One call of gs_select_in_rows.
typedef struct selector {
    const gs_selection *selection;
    const gs_call_rows *rows;
    gs_codec codec;
    gs_format format;
    int64_t last_valid_key; // All later keys stand for NaN or NaT.
    gs_blocks blocks;
    size_t sample_size;      // Of each streamed row.
    size_t bracket_capacity; // The keys that each of its brackets can keep.
} selector;

// One query's bracket in a streamed row. All the threads that share the row add to it.
typedef struct bracket {
    gs_range range;
    char *kept;
    atomic_size_t below, up_to_low, inside, up_to_high; // As in gs_range_counts.
} bracket;

// What is known of a row's keys: either all of them, or a bracket for each query.
typedef struct gs_row_keys {
    const selector *selector;
    char *all;
    const bracket *brackets;
    char *scratch;
    gs_lookahead *ahead;
} gs_row_keys;

// Routes ------------------------------------------------------------------------------------------

static bool is_streaming_forced(const gs_rows *rows) {
    return (gs_route_is_wanted(GS_ROUTE_STREAMED_SELECT, false) ||
            gs_route_is_wanted(GS_ROUTE_STREAMED_MISS, false)) &&
           rows->length >= MIN_STREAMED_ROW;
}

size_t gs_least_length_to_select(gs_dtype dtype, size_t queries) {
    return queries > GS_MAX_QUERIES
               ? 0
               : ((size_t)GS_MIN_BYTES_TO_SELECT << (queries - 1)) / gs_max(dtype.size, 4);
}

bool gs_should_select(const gs_rows *rows, size_t queries) {
    const bool pays = rows->length >= gs_least_length_to_select(rows->input.dtype, queries);
    return queries <= GS_MAX_QUERIES && rows->length != 0 &&
           (gs_route_is_wanted(GS_ROUTE_CACHED_SELECT, pays) ||
            gs_route_is_wanted(GS_ROUTE_CACHED_MISS, false) || is_streaming_forced(rows));
}

// Keys and elements -------------------------------------------------------------------------------

static uint64_t element_of(const gs_codec *codec, int64_t key) {
    const unsigned unused = 64 - (8 * (unsigned)codec->encoder->key_size);
    const uint64_t bits = (((uint64_t)key + codec->map.bias) ^ codec->map.flip) << unused;
    return bits ^ (bits >= GS_SIGN ? codec->map.negative_flip << unused : 0);
}

static int64_t last_valid_key(const gs_codec *codec, gs_format format) {
    const size_t size = codec->encoder->key_size;
    if (format.fraction == 0) {
        return gs_full_range(size).high - format.is_time;
    }
    return (size == 4 ? (int32_t)codec->map.first_nan : (int64_t)codec->map.first_nan) - 1;
}

// Reads a stretch of the block's rows into the thread's keys. It adds each row's masked elements to
// `masked`, and its keys that stand for NaN or NaT to `nan_keys`.
static void read_keys(const selector *s, const gs_row_block *block, size_t begin, size_t length,
                      size_t *masked, size_t *nan_keys, const gs_team *self) {
    const gs_cpu_kernels *kernels = s->codec.encoder;
    const gs_matrix mask = block->mask.data ? gs_stretch(block->mask, begin, length) : block->mask;
    const gs_matrix plain =
        gs_apply_mask(gs_stretch(block->values, begin, length), mask, self->panel);
    if (mask.data) {
        gs_count_masked(mask, masked);
    }
    gs_read_keys(&s->codec, self->keys, plain, self->spare);
    const bool can_be_nan = gs_missing(s->format) != 0;
    for (size_t row = 0; can_be_nan && row < plain.rows; row++) {
        nan_keys[row] += kernels->count_above(self->keys + (row * length * kernels->key_size),
                                              length, s->last_valid_key);
    }
}

// Masked elements were read as NaN or NaT if the dtype has one, so `nan_keys` includes them.
static gs_row_census census_of(const selector *s, size_t masked, size_t nan_keys) {
    return (gs_row_census){s->rows->input.length, masked, nan_keys - gs_min(nan_keys, masked)};
}

static void prefetch_later(gs_lookahead *ahead, const gs_row_block *block, size_t begin,
                           size_t length) {
    gs_lookahead_add_matrix(ahead, gs_stretch(block->values, begin, length));
    if (block->mask.data) {
        gs_lookahead_add_matrix(ahead, gs_stretch(block->mask, begin, length));
    }
}

bool gs_select(const gs_selectable_row *row, size_t query, gs_rank_pair ranks,
               gs_element_pair *found) {
    const gs_row_keys *keys = row->keys;
    const gs_codec *codec = &keys->selector->codec;
    gs_range pair = {0};
    if (keys->all) {
        pair = gs_keys_at(codec->encoder, keys->all, row->census.length, ranks, keys->scratch,
                          keys->ahead);
    } else {
        const bracket *b = &keys->brackets[query];
        const gs_range_counts counts = {b->below, b->up_to_low, b->inside, b->up_to_high};
        if (counts.inside > keys->selector->bracket_capacity ||
            !gs_keys_in_bracket(codec->encoder, b->range, counts, b->kept, ranks, keys->scratch,
                                &pair)) {
            return false;
        }
    }
    *found = (gs_element_pair){element_of(codec, pair.low), element_of(codec, pair.high)};
    return true;
}

static void visit(const selector *s, const gs_selectable_row *row) {
    if (!s->selection->visit(s->selection->context, row)) {
        gs_note_route(GS_ROUTE_STREAMED_MISS);
        gs_call_rows missed;
        gs_rows_of_one(&missed, row->block, row->number, row->team);
        s->selection->fall_back(s->selection->context, &missed);
    }
}

// Rows that fit the cache -------------------------------------------------------------------------

static void visit_cached_block(const selector *s, const gs_row_block *block, gs_lookahead *ahead,
                               const gs_team *self) {
    const size_t length = block->values.length;
    size_t masked[MAX_CACHED_ROWS] = {0};
    size_t nan_keys[MAX_CACHED_ROWS] = {0};
    read_keys(s, block, 0, length, masked, nan_keys, self);
    for (size_t row = 0; row < block->values.rows; row++) {
        const gs_row_keys keys = {s,
                                  .all = self->keys + (row * length * s->codec.encoder->key_size),
                                  .scratch = self->workspace, .ahead = ahead};
        const gs_selectable_row ready = {block, row, census_of(s, masked[row], nan_keys[row]), self,
                                         &keys};
        visit(s, &ready);
    }
}

// Each block is prefetched while the one before it is searched.
static void visit_cached_blocks(void *context, size_t begin, size_t end, const gs_team *self) {
    const selector *s = context;
    gs_row_block blocks[2];
    gs_take_block(&blocks[begin % 2], s->rows, s->blocks, begin);
    for (size_t number = begin; number < end; number++) {
        gs_lines list[2];
        gs_lookahead ahead = {.list = list};
        if (number + 1 < end) {
            gs_row_block *next = &blocks[(number + 1) % 2];
            gs_take_block(next, s->rows, s->blocks, number + 1);
            prefetch_later(&ahead, next, 0, next->values.length);
        }
        visit_cached_block(s, &blocks[number % 2], &ahead, self);
    }
}

// Rows that are streamed --------------------------------------------------------------------------

typedef struct streamed_block {
    const selector *selector;
    gs_row_block block;
    atomic_size_t masked[MAX_STREAMED_ROWS];
    atomic_size_t nan_keys[MAX_STREAMED_ROWS];
    bracket brackets[MAX_STREAMED_ROWS][GS_MAX_QUERIES];
} streamed_block;

// Puts each row's sample in the team's keys, `sample_size` apart. Masked elements and NaNs are left
// out, and `counts` receives how many keys remain.
static void take_samples(const selector *s, const gs_row_block *block, size_t *counts,
                         const gs_team *team) {
    const size_t size = s->codec.encoder->key_size;
    const size_t spacing = block->values.length / s->sample_size;
    for (size_t i = 0; i < s->sample_size; i++) {
        const size_t position = gs_sampled_position(i, spacing);
        const size_t later = gs_sampled_position(gs_min(i + 16, s->sample_size - 1), spacing);
        GS_PREFETCH(gs_stretch(block->values, later, 1).data);
        GS_PREFETCH(block->mask.data ? gs_stretch(block->mask, later, 1).data : NULL);
        for (size_t row = 0; row < block->values.rows; row++) {
            const gs_matrix values = gs_one_row(block->values, row);
            const int64_t key = gs_read_key(&s->codec, &values, position);
            gs_store_bits(team->keys + (((row * s->sample_size) + counts[row]) * size), size,
                          (uint64_t)key);
            const bool is_masked =
                block->mask.data && *gs_stretch(gs_one_row(block->mask, row), position, 1).data;
            counts[row] += key <= s->last_valid_key && !is_masked;
        }
    }
}

// The brackets keep their keys in the team's workspace. Returns the part of it that is left.
static char *set_brackets(streamed_block *streamed, const gs_team *team) {
    const selector *s = streamed->selector;
    const gs_cpu_kernels *kernels = s->codec.encoder;
    size_t counts[MAX_STREAMED_ROWS] = {0};
    take_samples(s, &streamed->block, counts, team);
    char *room = team->workspace;
    for (size_t row = 0; row < streamed->block.values.rows; row++) {
        char *sample = team->keys + (row * s->sample_size * kernels->key_size);
        kernels->sort_rows(sample, team->spare, 1, counts[row], &(gs_lookahead){0});
        for (size_t query = 0; query < s->selection->queries; query++) {
            bracket *b = &streamed->brackets[row][query];
            b->range = gs_route_is_wanted(GS_ROUTE_STREAMED_MISS, false)
                           ? gs_misplaced_bracket(kernels)
                           : gs_bracket_in(kernels, sample, counts[row],
                                           s->selection->fractions[query], GS_STREAMED_DEVIATIONS);
            b->range.high = b->range.high < s->last_valid_key ? b->range.high : s->last_valid_key;
            b->kept = room;
            room += (s->bracket_capacity + GS_MAX_LANES) * kernels->key_size;
        }
    }
    return room;
}

// Appends the keys that lie inside the bracket to it, unless it is full, and counts the others in
// `totals`.
static void filter_keys(const selector *s, bracket *b, const char *keys, size_t count,
                        gs_range_counts *totals, gs_lookahead *ahead, const gs_team *self) {
    const size_t size = s->codec.encoder->key_size;
    const gs_range_counts found =
        s->codec.encoder->filter_range(self->spare, keys, count, b->range, ahead);
    const size_t start = atomic_fetch_add(&b->inside, found.inside);
    if (start + found.inside <= s->bracket_capacity) {
        memcpy(b->kept + (start * size), self->spare, found.inside * size);
    }
    totals->below += found.below;
    totals->up_to_low += found.up_to_low;
    totals->up_to_high += found.up_to_high;
}

// A thread keeps counts of its own, and adds them to the shared ones at the end of its share.
static void stream_share(void *context, size_t begin, size_t end, const gs_team *self) {
    streamed_block *streamed = context;
    const selector *s = streamed->selector;
    const gs_row_block *block = &streamed->block;
    const size_t queries = s->selection->queries;
    const size_t stretch = gs_ceil_div(GS_STREAMED_KEYS, block->values.rows);
    size_t masked[MAX_STREAMED_ROWS] = {0};
    size_t nan_keys[MAX_STREAMED_ROWS] = {0};
    gs_range_counts totals[MAX_STREAMED_ROWS][GS_MAX_QUERIES] = {0};
    for (; begin < end; begin += stretch) {
        const size_t length = gs_min(stretch, end - begin);
        read_keys(s, block, begin, length, masked, nan_keys, self);
        gs_lines list[2];
        gs_lookahead ahead = {.list = list};
        prefetch_later(&ahead, block, begin + length, gs_min(stretch, end - begin - length));
        for (size_t row = 0; row < block->values.rows; row++) {
            const char *keys = self->keys + (row * length * s->codec.encoder->key_size);
            for (size_t query = 0; query < queries; query++) {
                filter_keys(s, &streamed->brackets[row][query], keys, length, &totals[row][query],
                            &ahead, self);
            }
        }
    }
    for (size_t row = 0; row < block->values.rows; row++) {
        streamed->masked[row] += masked[row];
        streamed->nan_keys[row] += nan_keys[row];
        for (size_t query = 0; query < queries; query++) {
            streamed->brackets[row][query].below += totals[row][query].below;
            streamed->brackets[row][query].up_to_low += totals[row][query].up_to_low;
            streamed->brackets[row][query].up_to_high += totals[row][query].up_to_high;
        }
    }
}

static void visit_streamed_blocks(void *context, size_t begin, size_t end, const gs_team *team) {
    const selector *s = context;
    for (size_t number = begin; number < end; number++) {
        streamed_block streamed = {.selector = s};
        gs_take_block(&streamed.block, s->rows, s->blocks, number);
        const gs_matrix values = streamed.block.values;
        char *scratch = set_brackets(&streamed, team);
        if (!gs_team_run(team, values.length, gs_team_share(team, values.length, values.rows),
                         stream_share, &streamed)) {
            return;
        }
        for (size_t row = 0; row < values.rows; row++) {
            const gs_row_keys keys = {s, .brackets = streamed.brackets[row], .scratch = scratch};
            const gs_row_census census = census_of(s, streamed.masked[row], streamed.nan_keys[row]);
            visit(s, &(gs_selectable_row){&streamed.block, row, census, team, &keys});
        }
    }
}

// Chooses the blocks and the sizes of samples and brackets. A thread's panel holds rows whose mask
// has been applied.
static gs_scratch_sizes plan(selector *s, bool streams) {
    const gs_rows *input = &s->rows->input;
    const size_t length = input->length;
    const size_t size = s->codec.encoder->key_size;
    const size_t block_keys = gs_rows_lie_across(input) && !streams
                                  ? gs_min(MAX_CACHED_ROWS * length, 2 * GS_MAX_CACHED_ROW)
                                  : 1;
    s->blocks = gs_choose_blocks(input, block_keys, SIZE_MAX);
    if (!streams) {
        const size_t bytes = s->blocks.rows * length * size;
        return (gs_scratch_sizes){bytes, 2 * length * size, bytes};
    }
    s->sample_size = gs_min(gs_sample_size_for(length), GS_MAX_STREAMED_SAMPLE);
    // This is twice the keys that the widest bracket, the median's, is expected to hold.
    s->bracket_capacity = 4 * gs_bracket_margin(s->sample_size, 0.5, GS_STREAMED_DEVIATIONS) *
                          (length / s->sample_size);
    const size_t buffered =
        gs_max(s->blocks.rows * s->sample_size, GS_STREAMED_KEYS + MAX_STREAMED_ROWS);
    // The search within a bracket needs scratch memory as large as two more brackets.
    const size_t brackets = (s->blocks.rows * s->selection->queries) + 2;
    return (gs_scratch_sizes){
        buffered * size, brackets * (s->bracket_capacity + GS_MAX_LANES) * size, buffered * size};
}

gs_status gs_select_in_rows(const gs_selection *selection, const gs_call_rows *rows) {
    const gs_rows *input = &rows->input;
    const bool streams = input->length > GS_MAX_CACHED_ROW || is_streaming_forced(input);
    gs_note_route(streams ? GS_ROUTE_STREAMED_SELECT : GS_ROUTE_CACHED_SELECT);
    const gs_rows values_alone = {.length = input->length, .input.dtype = input->input.dtype};
    selector s = {selection, rows, gs_codec_for(&values_alone),
                  .format = gs_format_of(input->input.dtype)};
    s.last_valid_key = last_valid_key(&s.codec, s.format);
    const gs_scratch_sizes sizes = plan(&s, streams);

    const unsigned threads = gs_workers_for(input->count * input->length, 2 * GS_MIN_SHARE);
    gs_team team;
    GS_TRY(gs_team_open(&team, threads, sizes, GS_SHARE_NOTHING, input->cancel));
    if (streams && s.blocks.count < threads) {
        visit_streamed_blocks(&s, 0, s.blocks.count, &team); // All threads share each block.
    } else {
        gs_team_run(&team, s.blocks.count,
                    gs_team_share(&team, s.blocks.count, s.blocks.rows * input->length),
                    streams ? visit_streamed_blocks : visit_cached_blocks, &s);
    }
    return gs_team_close(&team);
}
