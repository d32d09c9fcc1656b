// Reorders a carried array by indices that were sorted elsewhere, which are the block's input.
#include "cpu/sort/methods.h"

// The matrices may have been transposed, so the source's stride along the sorted axis is passed
// separately.
GS_SPECIALIZED void gather_sized(gs_matrix target, gs_matrix source, gs_matrix indices,
                                 ptrdiff_t sorted_stride, size_t last, bool is_dense, size_t size) {
    const gs_dtype change = {.size = (uint8_t)size,
                             .swapped = !is_dense && target.dtype.swapped != source.dtype.swapped};
    if (is_dense) {
        target.element_stride = (ptrdiff_t)size;
        indices.element_stride = 8;
        indices.dtype = (gs_dtype){GS_SIGNED, 8, false};
    }
    for (size_t row = 0; row < target.rows; row++) {
        char *to = gs_one_row(target, row).data;
        const char *from = gs_one_row(source, row).data;
        const char *order = gs_one_row(indices, row).data;
        GS_UNROLLED_BY(2)
        for (ptrdiff_t i = 0; i < (ptrdiff_t)target.length; i++) {
            const uint64_t bits =
                gs_load_bits(order + (i * indices.element_stride), indices.dtype.size);
            const size_t index = gs_min(gs_reorder_bytes(bits, indices.dtype), last);
            const char *element =
                from + (i * source.element_stride) + ((ptrdiff_t)index * sorted_stride);
            gs_store_bits(to + (i * target.element_stride), size,
                          gs_reorder_bytes(gs_load_bits(element, size), change));
        }
    }
}

static void gather_share(void *context, size_t begin, size_t end, const gs_team *self) {
    (void)self;
    const gs_operands *block = context;
    const gs_matrix carried = block->all[3];
    gs_matrix target = gs_stretch(block->all[4], begin, end - begin);
    gs_matrix indices = gs_stretch(block->input, begin, end - begin);
    gs_matrix source = carried;
    source.element_stride = 0; // An index alone finds the position.
    // The inner loop follows the target's memory, unless that would make it very short.
    if (gs_lies_across(target) ? target.rows >= GS_MIN_TRANSPOSED
                               : target.length < GS_MIN_TRANSPOSED) {
        target = gs_transposed(target);
        indices = gs_transposed(indices);
        source = gs_transposed(source);
    }
    const size_t last = carried.length - 1;
    const size_t size = target.dtype.size;
    if (target.element_stride == (ptrdiff_t)size && indices.element_stride == 8 &&
        indices.dtype.size == 8 && !indices.dtype.swapped &&
        target.dtype.swapped == source.dtype.swapped) {
        GS_FOR_SIZE(size, gather_sized, target, source, indices, carried.element_stride, last,
                    true);
    } else {
        GS_FOR_SIZE(size, gather_sized, target, source, indices, carried.element_stride, last,
                    false);
    }
}

void gs_gather(gs_codec *codec, const gs_operands *block, const gs_team *team,
               gs_lookahead *ahead) {
    (void)codec, (void)ahead;
    gs_team_run(team, block->input.length, gs_ceil_div(2 * (size_t)GS_BLOCK, block->input.rows),
                gather_share, (void *)block);
}
