// Finds the first `keep` of a row's stable order, in a time that hardly depends on the keys.
//
// One pass notes the least key of each cell of a few dozen. The wanted keys all lie in the `keep`
// cells whose least keys come first, so only those are read again. Both times, the winners are
// found by comparing every key with a bound and sorting the few that pass.
#include "cpu/rows/masking.h"
#include "cpu/sort/methods.h"
#include "cpu/sort/ties.h"

enum {
    MIN_CELL = 16, // A multiple of every vector's lanes.
    MAX_CELL = 2048,
    MIN_CELLS_PER_KEPT = 12,
    MIN_LENGTH_FOR_CELLS = 3 * GS_L1_KEYS,
    // Keys read from each row at a time. With a power of two, the rows would share cache sets.
    MIN_STRIP = 544,
    MASK = 3, // Among the operands: the first carried input.
};

typedef struct top_k {
    const gs_codec *codec;
    size_t cell; // 1 if a row is so short that its keys stand for themselves.
    size_t cells;
    char *minima; // Row after row.
    const gs_operands *block;
} top_k;

bool gs_top_k_is_wanted(const gs_rows *rows) {
    const bool pays = rows->keep <= GS_MAX_KEPT &&
                      rows->length >= GS_MIN_TOP_K_ROW + (GS_MIN_LENGTH_PER_KEPT * rows->keep);
    return rows->indices.data && rows->keep < rows->length &&
           gs_route_is_wanted(GS_ROUTE_TOP_K, pays);
}

// The work is about `length / cell + keep * cell`, which is least near the square root of `length /
// keep`.
static size_t cell_length(const gs_rows *rows) {
    size_t cell = MIN_CELL;
    while (cell < MAX_CELL && 4 * cell * cell * rows->keep <= rows->length) {
        cell *= 2;
    }
    const size_t least = gs_max(cell * MIN_CELLS_PER_KEPT * rows->keep, MIN_LENGTH_FOR_CELLS);
    return rows->length >= least ? cell : 1;
}

gs_scratch_sizes gs_top_k_scratch(const gs_codec *codec, size_t block_rows) {
    const size_t cell = cell_length(codec->rows);
    const size_t cells = gs_ceil_div(codec->rows->length, cell);
    const size_t finalists = cell * codec->rows->keep;
    const size_t strip = cell == 1 ? cells : gs_max(GS_L1_KEYS, MIN_STRIP) + cell;
    // At different times a buffer holds a strip of each row; or the candidates among the cells; or
    // the best cells, their keys and the candidates among those. A masked strip needs room for a
    // copy.
    const size_t strips = block_rows * (codec->rows->carried_count ? 2 : 1);
    return (gs_scratch_sizes){
        .buffer_size = gs_max(gs_max(strips * strip, cells), 3 * finalists) * sizeof(uint64_t),
        .workspace_size = block_rows * cells * codec->encoder->key_size,
    };
}

// Reads the keys of `length` positions of each row, from `first`.
static void read_strip(const gs_codec *codec, char *keys, const gs_operands *rows, size_t first,
                       size_t length, char *spare) {
    gs_matrix strip = gs_stretch(rows->input, first, length);
    if (rows->count > MASK) {
        const uint64_t last = gs_last_in_order(strip.dtype, codec->rows->order.descending);
        strip = gs_replace_masked(strip, gs_stretch(rows->all[MASK], first, length), last, spare);
        spare += strip.rows * length * sizeof(uint64_t);
    }
    gs_read_keys(codec, keys, strip, spare);
}

static void note_minima(void *context, size_t begin, size_t end, const gs_team *self) {
    const top_k *job = context;
    const gs_cpu_kernels *kernels = job->codec->encoder;
    const size_t size = kernels->key_size;
    const gs_matrix *input = &job->block->input;
    const size_t strip = gs_round_up(gs_max(GS_L1_KEYS / input->rows, MIN_STRIP), job->cell);
    while (begin < end) {
        const size_t first = begin * job->cell;
        const size_t length = gs_min(gs_min(end * job->cell, input->length) - first, strip);
        read_strip(job->codec, self->keys, job->block, first, length, self->spare);
        for (size_t row = 0; row < input->rows; row++) {
            kernels->find_minima(job->minima + (((row * job->cells) + begin) * size),
                                 self->keys + (row * length * size), length, job->cell);
        }
        begin += gs_ceil_div(length, job->cell);
    }
}

// Lists the positions of the first `keep` keys, in their stable order.
static void find_first(const top_k *job, uint64_t *positions, const char *keys, size_t count,
                       char *spare) {
    gs_codec plain = *job->codec;
    plain.map = (gs_key_map){0};
    plain.folds = false;
    const uint8_t size = (uint8_t)plain.encoder->key_size;
    const gs_matrix row = {(char *)keys, {GS_SIGNED, size, false}, 1, count, 0, size};
    const size_t found = plain.encoder->find_candidates(positions, keys, count, plain.rows->keep);
    gs_order_words(&plain, &row, (char *)positions, found, spare);
    for (size_t i = 0; i < plain.rows->keep; i++) {
        positions[i] &= gs_index_mask(plain.index_bits);
    }
}

// Given the `keep` best cells, returns the positions in the row of the best keys. The cells are
// first put in the row's order, so that ties go to the earlier key.
static uint64_t *look_into_cells(const top_k *job, const gs_operands *row, uint64_t *cells,
                                 const gs_team *self) {
    const gs_codec *codec = job->codec;
    const size_t keep = codec->rows->keep;
    codec->sorter->sort_rows(cells, self->spare, 1, keep, &(gs_lookahead){0});
    uint64_t *positions = cells + keep;
    char *keys = (char *)(positions + (keep * job->cell));
    size_t count = 0;
    for (size_t i = 0; i < keep; i++) {
        const size_t first = cells[i] * job->cell;
        const size_t length = gs_min(row->input.length - first, job->cell);
        read_strip(codec, keys + (count * codec->encoder->key_size), row, first, length,
                   self->spare);
        count += length;
    }
    find_first(job, positions, keys, count, self->spare);
    for (size_t i = 0; i < keep; i++) {
        positions[i] = (cells[positions[i] / job->cell] * job->cell) + (positions[i] % job->cell);
    }
    return positions;
}

static void finish_rows(void *context, size_t begin, size_t end, const gs_team *self) {
    const top_k *job = context;
    const gs_codec *codec = job->codec;
    gs_operands row = *job->block;
    gs_move_to_rows(&row, begin, 1);
    for (size_t i = begin; i < end; i++, gs_move_to_rows(&row, i < end, 1)) {
        uint64_t *best = (uint64_t *)self->keys;
        find_first(job, best, job->minima + (i * job->cells * codec->encoder->key_size), job->cells,
                   self->spare);
        best = job->cell == 1 ? best : look_into_cells(job, &row, best, self);
        gs_write_sorted(codec, &row, 0, codec->rows->keep, (char *)best, self->spare);
    }
}

void gs_top_k(gs_codec *codec, const gs_operands *block, const gs_team *team, gs_lookahead *ahead) {
    (void)ahead;
    gs_note_route(GS_ROUTE_TOP_K);
    const size_t rows = block->input.rows;
    const size_t cell = cell_length(codec->rows);
    const size_t cells = gs_ceil_div(block->input.length, cell);
    top_k job = {codec, cell, cells, team->workspace, block};
    if (cell == 1) {
        read_strip(codec, job.minima, block, 0, cells, team->spare);
    } else if (!gs_team_run(team, cells,
                            gs_round_up(gs_team_share(team, cells, cell * rows), MIN_CELL),
                            note_minima, &job)) {
        return;
    }
    gs_team_run(team, rows, gs_ceil_div(rows, team->size), finish_rows, &job);
}
