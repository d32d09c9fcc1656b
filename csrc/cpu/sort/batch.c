// A batch is read and written as if it were one row, so its words count from its start. Only the
// sorting, and the breaking of ties, see where its rows end.
#include "cpu/sort/batch.h"

#include "cpu/rows/matrix.h"
#include "cpu/sort/ties.h"

enum {
    BATCH_KEYS = GS_BLOCK, // Each doubling takes a bit from the words' prefixes.
    COPIED_SIZE = 32,
};

typedef struct batch {
    size_t rows;
    const ptrdiff_t *offsets;
    const ptrdiff_t *kept_offsets;
    // The rows that need sorting.
    gs_segment *segments;
    size_t count;
} batch;

gs_scratch_sizes gs_batch_scratch(void) {
    return (gs_scratch_sizes){.buffer_size = (BATCH_KEYS + GS_MAX_SHORT_ROW) * sizeof(int64_t),
                              .workspace_size =
                                  (GS_MAX_LANES + (BATCH_KEYS / 2) + 1) * sizeof(gs_segment)};
}

// Takes as many rows from `first` as fit a batch, and lists those of two or more keys by length.
static batch take_rows(const gs_ragged *ragged, size_t first, size_t end, const gs_team *self) {
    memset(self->workspace, 0, GS_MAX_LANES * sizeof(gs_segment));
    batch b = {0, ragged->offsets + first, ragged->kept_offsets + first,
               (gs_segment *)self->workspace + GS_MAX_LANES, 0};
    for (ptrdiff_t start = 0; b.rows < end - first; b.rows++) {
        const ptrdiff_t next = b.offsets[b.rows + 1] - b.offsets[0];
        if (next > BATCH_KEYS || next - start > GS_MAX_SHORT_ROW) {
            break;
        }
        b.segments[b.count] = (gs_segment){(uint16_t)start, (uint16_t)(next - start)};
        b.count += next - start > 1;
        start = next;
    }
    gs_cpu_kernels_for(sizeof *b.segments)
        ->sort_rows(b.segments, self->spare, 1, b.count, &(gs_lookahead){0});
    return b;
}

static void break_ties(const gs_codec *codec, const gs_matrix *input, batch b, char *words,
                       const gs_packing *packing, char *spare) {
    const size_t total = gs_may_tie(codec, packing) ? input->length : 0;
    const ptrdiff_t *next_row = b.offsets;
    for (size_t tie = 0, end = 0;
         (tie = codec->sorter->find_tie(words, end, total, packing->index_bits)) < total;) {
        while (end <= tie) {
            end = (size_t)(*++next_row - b.offsets[0]);
        }
        gs_break_ties(codec, input, words + (tie * packing->word_size), end - tie, packing, spare,
                      SIZE_MAX);
    }
}

// For top-k: packs the kept items of each row together. It copies COPIED_SIZE bytes at a time, and
// the next row overwrites the excess.
static void keep_first_of_rows(batch b, char *kept, const char *sorted, size_t size) {
    for (size_t row = 0; row < b.rows; row++) {
        const char *from = sorted + ((size_t)(b.offsets[row] - b.offsets[0]) * size);
        char *end = kept + ((size_t)(b.kept_offsets[row + 1] - b.kept_offsets[row]) * size);
        do {
            memcpy(kept, from, COPIED_SIZE);
            kept += COPIED_SIZE;
            from += COPIED_SIZE;
        } while (kept < end);
        kept = end;
    }
}

// Narrows the operands to the batch, and lists its outputs and the next batch's inputs for
// prefetching.
static void narrow_to_batch(gs_operands *operands, batch b, gs_lookahead *ahead) {
    for (size_t i = 0; i < operands->count; i++) {
        const gs_matrix all = operands->all[i];
        const ptrdiff_t *offsets = gs_is_input(i) ? b.offsets : b.kept_offsets;
        const size_t end = (size_t)offsets[b.rows];
        if (all.data) {
            operands->all[i] = gs_stretch(all, (size_t)offsets[0], end - (size_t)offsets[0]);
            gs_lookahead_add_matrix(
                ahead, gs_is_input(i) ? gs_stretch(all, end, gs_min(all.length - end, BATCH_KEYS))
                                      : operands->all[i]);
        }
    }
}

size_t gs_sort_batch(const gs_ragged *ragged, const gs_rows *whole, size_t first, size_t end,
                     const gs_team *self) {
    const batch b = take_rows(ragged, first, end, self);
    const size_t kept = (size_t)(b.kept_offsets[b.rows] - b.kept_offsets[0]);
    if (kept == 0) {
        return first + b.rows;
    }
    gs_note_route(GS_ROUTE_BATCH);
    gs_operands operands;
    gs_lines list[GS_MAX_OPERANDS];
    gs_lookahead ahead = {.list = list};
    gs_block_at(&operands, whole, (gs_blocks){0, 1, 1}, 0);
    narrow_to_batch(&operands, b, &ahead);
    const size_t length = operands.input.length;
    gs_codec codec = gs_codec_for_batch(whole, length);
    codec.first_index = (size_t)b.offsets[0];

    if (codec.form == GS_KEYS) {
        gs_read_keys(&codec, self->keys, operands.input, self->spare);
        codec.sorter->sort_segments(self->keys, self->spare, b.segments, b.count, &ahead);
    } else {
        const gs_packing packing = gs_read_words(&codec, self->keys, operands.input, self->spare);
        codec.sorter->sort_segments(self->keys, self->spare, b.segments, b.count, &ahead);
        break_ties(&codec, &operands.input, b, self->keys, &packing, self->spare);
    }
    if (kept == length) {
        gs_write_sorted(&codec, &operands, 0, kept, self->keys, self->spare);
    } else {
        keep_first_of_rows(b, self->spare, self->keys, codec.sorter->key_size);
        gs_write_sorted(&codec, &operands, 0, kept, self->spare, self->keys);
    }
    return first + b.rows;
}
