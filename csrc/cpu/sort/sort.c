// Routes a sort. First the shape decides how rows are grouped into blocks, and what threads share.
// Then, for all but short rows, a survey of the row decides the method.
#include "cpu/cpu.h"

#include "cpu/sort/methods.h"
#include "system/pool.h"

// By content

// Tries to sort a row by counting or by merging its natural runs, and returns false if neither
// suits it. Neighbouring rows are usually alike. So if a list of frequent keys covered nearly all
// of this row, it is left in `frequent`, and the next row tries that before a survey of its own.
static bool take_shortcut(const gs_codec *codec, const gs_codec *position_codec,
                          const gs_operands *row, gs_frequent *frequent, const gs_team *team) {
    const size_t few = row->input.length / GS_LENGTH_PER_MISS;
    if (frequent->count != 0 &&
        gs_sort_by_counting(position_codec, row, *frequent, few, team) <= few) {
        return true;
    }
    *frequent = (gs_frequent){0};
    const gs_survey survey = gs_survey_row(position_codec, row->input, team);
    const bool can_count =
        survey.frequent.count != 0 && (codec->form == GS_KEYS || !gs_is_in_place(row));
    // Without indices, counting beats merging even for a presorted row.
    const bool merge_pays = survey.looks_presorted && !(can_count && codec->form == GS_KEYS);
    if (gs_route_is_wanted(GS_ROUTE_PRESORTED, merge_pays) && !gs_is_in_place(row) &&
        gs_sort_presorted(codec, row, team)) {
        gs_note_route(GS_ROUTE_PRESORTED);
        return true;
    }
    const size_t infrequent =
        can_count ? gs_sort_by_counting(position_codec, row, survey.frequent, SIZE_MAX, team)
                  : SIZE_MAX;
    if (infrequent != SIZE_MAX) {
        gs_note_route(survey.frequent.lookup);
        *frequent = infrequent <= few / 2 ? survey.frequent : *frequent;
    }
    return infrequent != SIZE_MAX;
}

static void sort_long_rows(gs_codec *codec, const gs_operands *block, const gs_team *team,
                           gs_lookahead *ahead) {
    const size_t length = block->input.length;
    const gs_codec position_codec = gs_codec_for_positions(codec->rows);
    gs_frequent frequent = {0};
    gs_operands rows = *block;
    size_t done = 0;
    for (size_t left = block->input.rows; left != 0 && !gs_team_was_cancelled(team); left -= done) {
        gs_move_to_rows(&rows, done, 1);
        done = 1;
        if (take_shortcut(codec, &position_codec, &rows, &frequent, team)) {
            continue;
        }
        if (length > GS_MAX_BLOCK_ROW || team->size > 1) {
            gs_sort_by_merging(codec, &rows, team);
        } else {
            // The next few rows probably have no shortcut either, so they join the block without a
            // survey.
            done = gs_min(left, gs_ceil_div(gs_min(GS_BLOCK, GS_MAX_BLOCK_ROW), length));
            gs_move_to_rows(&rows, 0, done);
            gs_sort_block(codec, &rows, team, ahead);
        }
    }
}

// By shape

typedef struct schedule {
    gs_codec codec;
    gs_method *method;
    unsigned threads;
    unsigned worker;
    gs_blocks blocks;
    gs_sharing sharing;
    gs_scratch_sizes scratch; // With a panel, the method sees the block's copy there.
} schedule;

// Whether `count` rows are finished sooner if all threads work on each than if each thread takes
// rows of its own.
static bool should_share(size_t count, size_t length, unsigned threads) {
    const size_t sharers = gs_min(gs_workers_for(length, GS_MIN_SHARE), threads);
    const size_t percent = 100 + (GS_SHARING_COST * (gs_bit_width(sharers) - 1));
    return sharers > 1 && percent * count < 100 * sharers * gs_ceil_div(count, threads);
}

static gs_operands all_neighbours(const gs_rows *rows) {
    gs_operands neighbours;
    gs_block_at(&neighbours, rows, gs_blocks_of(rows, rows->ndim - 1, SIZE_MAX), 0);
    return neighbours;
}

static void schedule_short_rows(schedule *s, const gs_rows *rows) {
    int axis = rows->ndim - 1;
    for (int other = axis; other-- > 0 && rows->shape[axis] < GS_MIN_NEIGHBOURS;) {
        axis = rows->shape[other] > rows->shape[axis] ? other : axis;
    }
    s->blocks =
        gs_blocks_of(rows, axis, gs_round_up(gs_ceil_div(GS_BLOCK, rows->length), GS_MAX_LANES));
    s->scratch.buffer_size = s->blocks.rows * rows->length * s->codec.item_size;
}

// Each thread has a panel of its own if that is small, and there are enough of them.
static void schedule_panels(schedule *s, const gs_rows *rows, size_t row_size) {
    const size_t per_line = GS_CACHE_LINE / gs_max(rows->input.dtype.size, 2);
    const size_t widest = per_line * (GS_PANEL_WIDTH / GS_CACHE_LINE);
    const size_t cached = gs_max(GS_CACHED_PANEL / row_size / per_line, 1) * per_line;
    s->blocks = gs_blocks_of(rows, rows->ndim - 1, gs_min(cached, widest));
    if (s->blocks.rows * row_size > GS_MAX_OWN_PANEL || 2 * s->blocks.count < s->threads) {
        size_t width = gs_min(gs_max(widest, s->threads), GS_MAX_SHARED_PANEL / row_size);
        width -= width > s->threads ? width % s->threads : 0;
        s->blocks = gs_blocks_of(rows, rows->ndim - 1, width);
        s->sharing = GS_SHARE_BLOCK;
    }
    s->scratch.panel_size = s->blocks.rows * row_size;
}

static void schedule_long_rows(schedule *s, const gs_rows *rows) {
    const gs_operands neighbours = all_neighbours(rows);
    const size_t row_size = gs_panel_row_size(&s->codec, &neighbours);
    const size_t share = gs_min(GS_SURVEYED_BLOCK, rows->count * rows->length / s->threads / 4);
    s->blocks = gs_blocks_of(rows, rows->ndim - 1, 1 + (share / rows->length));
    if (row_size != 0 && row_size <= GS_MAX_SHARED_PANEL / 2) {
        schedule_panels(s, rows, row_size);
    }
    if (should_share(s->sharing == GS_SHARE_BLOCK ? s->blocks.rows : rows->count, rows->length,
                     s->threads)) {
        s->sharing = GS_SHARE_ROW;
        s->threads = gs_workers_for(rows->length, GS_MIN_SHARE);
    }
    s->scratch.buffer_size = GS_CHUNK * s->codec.item_size;
}

static void schedule_top_k(schedule *s, const gs_rows *rows) {
    const size_t row_size = gs_top_k_scratch(&s->codec, 1).workspace_size;
    const size_t side_by_side = gs_min(2 * GS_PANEL_WIDTH / s->codec.encoder->key_size,
                                       gs_ceil_div(GS_MAX_OWN_PANEL, row_size));
    const bool lie_across = gs_lies_across(all_neighbours(rows).input);
    s->blocks = gs_blocks_of(rows, rows->ndim - 1,
                             lie_across ? side_by_side : gs_ceil_div(GS_L1_KEYS, rows->length));
    s->scratch = gs_top_k_scratch(&s->codec, s->blocks.rows);
    if (should_share(s->blocks.count, s->blocks.rows * rows->length, s->threads)) {
        s->sharing = GS_SHARE_ROW;
    }
}

// Running

static void run_blocks(void *context, size_t begin, size_t end, const gs_team *team) {
    const schedule *s = context;
    const gs_rows *rows = s->codec.rows;
    const bool prefetches =
        s->blocks.rows * rows->length * s->codec.sorter->key_size <= GS_MAX_PREFETCHED;
    gs_codec codec = s->codec;
    gs_operands blocks[2];
    gs_block_at(&blocks[begin % 2], rows, s->blocks, begin);
    for (size_t number = begin; number < end && !gs_team_was_cancelled(team); number++) {
        const gs_operands *block = &blocks[number % 2];
        gs_operands *next = number + 1 < end ? &blocks[(number + 1) % 2] : NULL;
        if (next) {
            gs_block_at(next, rows, s->blocks, number + 1);
        }
        // While this block is sorted, its outputs and the next one's inputs are fetched.
        gs_lines list[GS_MAX_OPERANDS];
        gs_lookahead ahead = {.list = list};
        for (size_t i = 0; prefetches && i < block->count; i++) {
            if (!gs_is_input(i) || next) {
                gs_lookahead_add_matrix(&ahead, gs_is_input(i) ? next->all[i] : block->all[i]);
            }
        }
        if (s->scratch.panel_size != 0) {
            gs_run_in_panel(s->method, &codec, block, team, &ahead);
        } else {
            s->method(&codec, block, team, &ahead);
        }
    }
}

static gs_status run(schedule *s) {
    const gs_rows *rows = s->codec.rows;
    const size_t count = s->blocks.count;
    const bool shares = s->sharing != GS_SHARE_NOTHING;
    gs_team team;
    GS_TRY(gs_team_open(&team, shares ? s->threads : (unsigned)gs_min(s->threads, count),
                        s->scratch, s->sharing, rows->cancel));
    team.worker = s->worker;
    if (shares && team.size > 1) {
        gs_note_route(GS_ROUTE_SHARED);
        run_blocks(s, 0, count, &team);
    } else {
        gs_team_run(&team, count, gs_team_share(&team, count, s->blocks.rows * rows->length),
                    run_blocks, s);
    }
    return gs_team_close(&team);
}

static gs_status sort(const gs_rows *rows, unsigned threads, unsigned worker) {
    schedule s = {.threads = threads, .worker = worker};
    const bool selects = gs_top_k_is_wanted(rows);
    s.codec = selects ? gs_codec_for_positions(rows) : gs_codec_for(rows);
    if (selects) {
        s.method = gs_top_k;
        schedule_top_k(&s, rows);
    } else if (rows->length <= GS_MAX_SHORT_ROW) {
        s.method = gs_sort_block;
        schedule_short_rows(&s, rows);
    } else {
        s.method = sort_long_rows;
        schedule_long_rows(&s, rows);
        const gs_codec position_codec = gs_codec_for_positions(rows);
        const unsigned sharers = s.sharing == GS_SHARE_ROW ? s.threads : 1;
        s.scratch.workspace_size = gs_max(gs_counting_workspace_size(&position_codec, sharers),
                                          gs_merging_workspace_size(&s.codec, sharers));
    }
    return run(&s);
}

gs_status gs_cpu_sort(const gs_rows *rows) {
    return sort(rows, gs_workers_for(rows->count * rows->length, GS_MIN_SHARE), 0);
}

gs_status gs_cpu_sort_alone(const gs_rows *rows, unsigned worker) {
    return sort(rows, 1, worker);
}

gs_status gs_cpu_gather(const gs_carried *carried, const gs_array *indices, int axis,
                        gs_cancel *cancel) {
    const gs_request request = {.input = *indices,
                                .axis = axis,
                                .values = *indices,
                                .carried = carried,
                                .carried_count = 1};
    gs_rows rows;
    gs_rows_from_request(&rows, &request, cancel);
    schedule s = {gs_codec_for(&rows), gs_gather,
                  .threads = gs_workers_for(rows.count * rows.length, GS_MIN_SHARE)};
    schedule_short_rows(&s, &rows);
    if (rows.length > GS_MAX_SHORT_ROW) {
        const bool lie_across = gs_lies_across(all_neighbours(&rows).input);
        s.blocks = gs_blocks_of(&rows, rows.ndim - 1, lie_across ? GS_BLOCK : 1);
        s.sharing = s.blocks.count < 4 * (size_t)s.threads ? GS_SHARE_ROW : GS_SHARE_NOTHING;
    }
    s.scratch = (gs_scratch_sizes){0};
    return run(&s);
}
