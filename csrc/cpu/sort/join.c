// Joins pieces that were sorted elsewhere by sorting them once more. That costs little beyond the
// merge, because the sort copies any chunk that it finds in order.
#include "cpu/cpu.h"

#include "cpu/sort/methods.h"
#include "system/pool.h"

typedef struct renumbering {
    gs_matrix output;
    const uint32_t *within_piece;
    size_t piece_length;
} renumbering;

// From positions among the sorted pieces to positions in the input.
static void renumber(void *context, size_t begin, size_t end, const gs_team *self) {
    (void)self;
    const renumbering *job = context;
    const gs_dtype dtype = job->output.dtype;
    for (size_t i = begin; i < end; i++) {
        char *index = gs_stretch(job->output, i, 1).data;
        const size_t position = gs_reorder_bytes(gs_load_bits(index, dtype.size), dtype);
        const size_t original =
            position - (position % job->piece_length) + job->within_piece[position];
        gs_store_bits(index, dtype.size, gs_reorder_bytes(original, dtype));
    }
}

// NOLINTNEXTLINE(readability-non-const-parameter): the interface allows overwriting `indices`.
gs_status gs_cpu_join(const gs_rows *row, size_t piece_length, void *values, uint32_t *indices) {
    gs_rows pieces = *row;
    pieces.input.data = values;
    pieces.input.dtype.swapped = false;
    pieces.input.element_stride = row->input.dtype.size;
    const gs_status status = gs_cpu_sort(&pieces);

    gs_operands operands;
    gs_block_at(&operands, &pieces, (gs_blocks){pieces.ndim - 1, 1, 1}, 0);
    const gs_team team =
        gs_team_without_scratch(gs_workers_for(row->length, GS_CHUNK), row->cancel);
    if (status == GS_CANCELLED && gs_rows_in_place(row)) {
        const gs_team restorers = gs_uncancellable(&team);
        gs_copy_row(operands.values, operands.input, &restorers);
    }
    if (status != GS_OK || !row->indices.data) {
        return status;
    }
    renumbering job = {operands.indices, indices, piece_length};
    return gs_team_run(&team, row->keep, GS_CHUNK, renumber, &job) ? GS_OK : GS_CANCELLED;
}
