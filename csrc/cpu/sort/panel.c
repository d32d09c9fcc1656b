// Rows that lie side by side, as along the first axis of a matrix, share their cache lines. A panel
// is a dense copy of some of them, in which each can be sorted as if it were contiguous.
#include "cpu/sort/methods.h"

enum {
    STRIP_KEYS = 2048
};

static bool needs_copy(gs_matrix matrix) {
    return matrix.data && gs_lies_across(matrix);
}

// The distance between a panel's rows is an odd number of cache lines, so that they fall into
// different sets of the cache.
static size_t pitch_of(gs_matrix matrix) {
    return (gs_ceil_div(matrix.length * matrix.dtype.size, GS_CACHE_LINE) | 1) * GS_CACHE_LINE;
}

// Keys alone can be sorted where they were copied to.
static bool sorts_in_place(const gs_codec *codec, const gs_operands *block) {
    return codec->form == GS_KEYS && needs_copy(block->input) && needs_copy(block->values) &&
           block->values.length == block->input.length &&
           block->values.dtype.swapped == block->input.dtype.swapped;
}

size_t gs_panel_row_size(const gs_codec *codec, const gs_operands *block) {
    size_t size = 0;
    for (size_t i = 0; i < block->count; i++) {
        size += needs_copy(block->all[i]) ? pitch_of(block->all[i]) : 0;
    }
    return sorts_in_place(codec, block) ? size / 2 : size;
}

typedef struct transfer {
    gs_matrix across;
    gs_matrix dense;
    bool loads;
} transfer;

// The hardware's prefetcher does not follow short stretches that lie far apart.
static void prefetch(gs_matrix across) {
    const size_t width = across.rows * gs_magnitude(across.row_stride);
    const bool helps = across.row_stride > 0 && width <= 2 * GS_PANEL_WIDTH &&
                       gs_magnitude(across.element_stride) > width + GS_CACHE_LINE;
    for (size_t i = 0; helps && i < across.length; i++) {
        const char *start = gs_stretch(across, i, 1).data;
        for (size_t offset = 0; offset < width; offset += GS_CACHE_LINE) {
            GS_PREFETCH_TO_SECOND_LEVEL(start + offset);
        }
        GS_PREFETCH_TO_SECOND_LEVEL(start + width - 1);
    }
}

static void transfer_share(void *context, size_t begin, size_t end, const gs_team *self) {
    (void)self;
    const transfer *job = context;
    const gs_matrix all = job->across;
    const ptrdiff_t size = all.dtype.size;
    const bool transposes =
        size >= 4 && all.rows >= GS_MIN_TRANSPOSED && all.row_stride == size &&
        ((uintptr_t)all.data | (uintptr_t)all.element_stride) % (size_t)size == 0;
    const size_t strip = gs_round_up(gs_ceil_div(STRIP_KEYS, all.rows), GS_MAX_LANES);
    for (; begin < end; begin += strip) {
        const size_t length = gs_min(end - begin, strip);
        const gs_matrix across = gs_stretch(all, begin, length);
        const gs_matrix dense = gs_stretch(job->dense, begin, length);
        prefetch(gs_stretch(all, begin + length, gs_min(end - begin - length, strip)));
        const gs_matrix to = job->loads ? gs_transposed(dense) : across;
        const gs_matrix from = job->loads ? gs_transposed(across) : dense;
        if (transposes) {
            gs_cpu_kernels_for((size_t)size)
                ->transpose(to.data, to.element_stride / size, from.data, from.row_stride / size,
                            from.rows, from.length, true);
        } else {
            gs_copy_matrix(job->loads ? dense : across, job->loads ? across : dense);
        }
    }
}

static void run_transfer(transfer job, const gs_team *team) {
    const size_t share = gs_team_share(team, job.across.length, job.across.rows);
    gs_team_run(team, job.across.length, gs_round_up(share, GS_CACHE_LINE), transfer_share, &job);
}

typedef struct panel {
    gs_method *method;
    const gs_codec *codec;
    gs_operands dense;
} panel;

static void run_on_row(void *context, size_t row, size_t next, const gs_team *self) {
    panel own = *(const panel *)context;
    gs_codec codec = *own.codec;
    gs_move_to_rows(&own.dense, row, next - row);
    own.method(&codec, &own.dense, self, &(gs_lookahead){0});
}

void gs_run_in_panel(gs_method *method, gs_codec *codec, const gs_operands *block,
                     const gs_team *team, gs_lookahead *ahead) {
    gs_note_route(GS_ROUTE_PANEL);
    panel p = {method, codec, *block};
    char *next = team->panel;
    for (size_t i = 0; i < block->count; i++) {
        gs_matrix *copy = &p.dense.all[i];
        if (copy == &p.dense.values && sorts_in_place(codec, block)) {
            *copy = p.dense.input;
        } else if (needs_copy(*copy)) {
            copy->data = next;
            copy->row_stride = (ptrdiff_t)pitch_of(*copy);
            copy->element_stride = copy->dtype.size;
            next += copy->rows * pitch_of(*copy);
            if (gs_is_input(i)) {
                run_transfer((transfer){block->all[i], *copy, true}, team);
            }
        }
    }
    if (team->size > 1 && team->sharing == GS_SHARE_BLOCK) {
        gs_team_run(team, block->input.rows, 1, run_on_row, &p);
    } else if (!gs_team_was_cancelled(team)) {
        method(codec, &p.dense, team, ahead);
    }
    // In place, a cancelled copy would leave some values twice and lose others.
    const gs_team writers = gs_is_in_place(block) ? gs_uncancellable(team) : *team;
    for (size_t i = 0; i < block->count && !gs_team_was_cancelled(team); i += 2) {
        if (needs_copy(block->all[i])) {
            run_transfer((transfer){block->all[i], p.dense.all[i], false}, &writers);
        }
    }
}
