// Neighbouring rows are searched together, as a block. First each of them gets a searcher. Then the
// queries pass through in strips that cross all the block's rows, so short rows share the cost of a
// call, and rows that lie side by side share their cache lines. Threads take whole blocks if there
// are enough, and otherwise share the searchers of each block and divide its strips.
#include "cpu/search/search_rows.h"

#include "system/pool.h"

enum {
    MAX_BLOCK_ROWS = 64,
    MIN_STRIP = 128, // Queries of each row.
    BLOCKS_PER_THREAD = 4,
};

typedef struct search {
    const gs_search_request *request;
    gs_codec codec;
    gs_rows rows; // Those of the answers, which are its `input`.
    gs_operand inputs[GS_SEARCH_INPUTS];
    size_t sorted_length;
    gs_blocks blocks;
    size_t strip_length;
    size_t searcher_size;
    atomic_bool sorter_is_bad;
} search;

typedef struct block {
    const search *job;
    gs_matrix queries;
    gs_matrix answers;
    gs_searcher searchers[MAX_BLOCK_ROWS];
} block;

// Converts `count` answers, in place, to what the output holds.
static void finish_answers(const search *job, uint64_t *answers, size_t count) {
    if (job->request->kind == GS_FIND_EQUAL) {
        for (size_t i = 0; i < count; i++) {
            ((uint8_t *)answers)[i] = (uint8_t)answers[i];
        }
    } else if (job->request->counts_from_end) {
        const size_t length = job->sorted_length;
        for (size_t i = 0; i < count; i++) {
            answers[i] = length - answers[i];
        }
    }
}

static void search_strips(void *context, size_t begin, size_t end, const gs_team *self) {
    const block *b = context;
    const search *job = b->job;
    for (; begin < end; begin += job->strip_length) {
        const size_t length = gs_min(end - begin, job->strip_length);
        const size_t count = b->queries.rows * length;
        // The first buffer holds the strip's answers, and then its queries as keys.
        uint64_t *answers = (uint64_t *)self->keys;
        char *queries = (char *)(answers + count);
        gs_read_keys(&job->codec, queries, gs_stretch(b->queries, begin, length), self->spare);
        gs_search(b->searchers, b->queries.rows, job->request->kind, answers, queries, length,
                  self->spare);
        finish_answers(job, answers, count);
        gs_matrix target = gs_stretch(b->answers, begin, length);
        gs_matrix source = gs_dense_like(target, (char *)answers);
        if (gs_lies_across(target)) {
            target = gs_transposed(target);
            source = gs_transposed(source);
        }
        gs_copy_matrix(target, source);
    }
}

static size_t read_limit(gs_matrix limits, size_t row, size_t which) {
    return gs_load_bits(gs_stretch(gs_one_row(limits, row), which, 1).data, sizeof(int64_t));
}

static void search_block(search *job, gs_block_place place, const gs_team *team) {
    const gs_rows *rows = &job->rows;
    const size_t length = job->sorted_length;
    const gs_matrix sorted = gs_matrix_at(rows, place, &job->inputs[GS_SEARCH_SORTED], length);
    const gs_matrix sorter = gs_matrix_at(rows, place, &job->inputs[GS_SEARCH_SORTER], length);
    const gs_matrix limits = gs_matrix_at(rows, place, &job->inputs[GS_SEARCH_LIMITS], 2);
    block b;
    b.job = job;
    b.queries = gs_matrix_at(rows, place, &job->inputs[GS_SEARCH_QUERIES], rows->length);
    b.answers = gs_matrix_at(rows, place, &rows->input, rows->length);
    for (size_t i = 0; i < place.rows; i++) {
        const size_t end = limits.data ? gs_min(read_limit(limits, i, 1), length) : length;
        const gs_sorted_row row = {
            .codec = &job->codec,
            .elements = gs_one_row(sorted, i),
            .sorter = sorter.data ? gs_one_row(sorter, i) : sorter,
            .begin = limits.data ? gs_min(read_limit(limits, i, 0), end) : 0,
            .end = end,
            .sorter_is_bad = &job->sorter_is_bad,
        };
        gs_searcher_open(&b.searchers[i], &row, gs_one_row(b.queries, i),
                         team->workspace + (i * job->searcher_size), team);
    }
    if (!gs_team_was_cancelled(team)) {
        const size_t share = gs_team_share(team, rows->length, place.rows);
        gs_team_run(team, rows->length, gs_round_up(share, job->strip_length), search_strips, &b);
    }
}

static void search_blocks(void *context, size_t begin, size_t end, const gs_team *team) {
    search *job = context;
    for (size_t number = begin; number < end && !gs_team_was_cancelled(team); number++) {
        search_block(job, gs_place_of_block(&job->rows, job->blocks, number), team);
    }
}

// Describes all the arrays as rows of the answers' shape. A broadcast axis gets a stride of 0.
static void find_rows(search *job) {
    const gs_search_request *request = job->request;
    gs_operand_source sources[1 + GS_SEARCH_INPUTS] = {{&job->rows.input, &request->answers}};
    gs_array inputs[GS_SEARCH_INPUTS];
    ptrdiff_t strides[GS_SEARCH_INPUTS][GS_MAX_DIMS];
    for (size_t i = 0; i < GS_SEARCH_INPUTS; i++) {
        inputs[i] = request->inputs[i];
        for (int axis = 0; inputs[i].data && axis < inputs[i].ndim; axis++) {
            const bool is_broadcast = axis != request->axis && inputs[i].shape[axis] == 1;
            strides[i][axis] = is_broadcast ? 0 : inputs[i].strides[axis];
        }
        inputs[i].strides = strides[i];
        sources[1 + i] = (gs_operand_source){&job->inputs[i], &inputs[i]};
    }
    gs_find_rows(&job->rows, sources, 1 + GS_SEARCH_INPUTS, request->axis);
}

static void choose_blocks(search *job) {
    const gs_rows *rows = &job->rows;
    const int axis = rows->ndim - 1;
    const gs_block_place all = {axis, 0, rows->shape[axis]};
    const bool lie_across = gs_lies_across(gs_matrix_at(rows, all, &rows->input, rows->length));
    size_t wanted = gs_ceil_div(GS_L1_KEYS, rows->length);
    wanted = gs_min(gs_max(wanted, lie_across ? GS_MAX_LANES : 1), MAX_BLOCK_ROWS);
    // A block's trees are in use all at once, so together they should fit the cache.
    wanted = gs_min(wanted, gs_ceil_div(GS_MAX_BLOCK_TREES, job->searcher_size));
    job->blocks = gs_blocks_of(rows, axis, wanted);
    job->strip_length = gs_min(gs_max(GS_L1_KEYS / job->blocks.rows, MIN_STRIP), GS_L1_KEYS);
}

gs_status gs_search_rows(const gs_search_request *request, gs_cancel *cancel) {
    const gs_array *sorted = &request->inputs[GS_SEARCH_SORTED];
    search job;
    job.request = request;
    job.codec = gs_codec_for_comparing(sorted->dtype);
    job.sorted_length = (size_t)sorted->shape[request->axis];
    atomic_init(&job.sorter_is_bad, false);
    find_rows(&job);
    job.searcher_size = gs_searcher_size(&job.codec, job.sorted_length, job.rows.length);
    choose_blocks(&job);

    const unsigned threads = gs_workers_for(job.rows.count * job.rows.length, GS_MIN_SHARE);
    const bool shares = threads > 1 && job.blocks.count < BLOCKS_PER_THREAD * (size_t)threads;
    const size_t strip_keys = gs_max(job.blocks.rows * job.strip_length, GS_L1_KEYS);
    const gs_scratch_sizes scratch = {
        .buffer_size = gs_max(2 * strip_keys * sizeof(uint64_t), gs_search_spare_size(&job.codec)),
        .workspace_size = job.blocks.rows * job.searcher_size,
    };
    gs_team team;
    GS_TRY(gs_team_open(&team, threads, scratch, shares ? GS_SHARE_ROW : GS_SHARE_NOTHING, cancel));
    if (shares) {
        gs_note_route(GS_ROUTE_SHARED);
        search_blocks(&job, 0, job.blocks.count, &team);
    } else {
        const size_t block_queries = job.blocks.rows * job.rows.length;
        gs_team_run(&team, job.blocks.count, gs_team_share(&team, job.blocks.count, block_queries),
                    search_blocks, &job);
    }
    GS_TRY(gs_team_close(&team));
    return atomic_load(&job.sorter_is_bad)
               ? gs_fail(GS_INVALID_ARGUMENT,
                         "Sorter index out of range: each must be from 0 to %zu",
                         job.sorted_length - 1)
               : GS_OK;
}
