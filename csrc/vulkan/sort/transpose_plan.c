// Plans the transpositions that make the rows of another axis contiguous, and that put them back.
#include "vulkan/sort/merge_constants.h"
#include "vulkan/sort/planner.h"

extern const gs_shader gs_transpose_shader;

// Swaps the last two axes of `block`, for either the source's values or its indices.
static void add_transpose(const gs_planner *p, gs_block block, gs_items target, bool of_indices) {
    const gs_shape shape = p->gpu->tuning.transpose;
    const size_t tile = (size_t)shape.threads * shape.items;
    // As square as the matrix allows, with neither side longer than the workgroup.
    const size_t square = (size_t)1 << (gs_ceil_log2(tile) / 2);
    size_t width = gs_max(square, tile / gs_ceil_power_of_two(block.length));
    width = gs_min(width, gs_ceil_power_of_two(block.inner));
    width = gs_min(gs_max(width, shape.items), shape.threads);

    const size_t count = block.outer * block.length * block.inner;
    const size_t groups =
        block.outer * gs_ceil_div(block.length, tile / width) * gs_ceil_div(block.inner, width);
    const size_t source_size = of_indices ? 4 : p->dtype.size;
    const size_t target_size = of_indices ? p->index_size : source_size;
    gs_planned_dispatch *planned = gs_add_dispatch(p, &gs_transpose_shader, shape, groups, count);
    planned->dispatch.kernel.indexed = of_indices;
    planned->dispatch.kernel.element_size = source_size;
    planned->bytes = count * (source_size + target_size);

    gs_transpose_constants *transpose = gs_constants_of(planned);
    *transpose = (gs_transpose_constants){.lines = block.length,
                                          .columns = block.inner,
                                          .tile_width = width,
                                          .target_size = target_size};
    gs_attach(p, &transpose->target, of_indices ? target.indices : target.keys,
              count * target_size);
    gs_attach(p, &transpose->source, of_indices ? p->source.indices : p->source.keys, 0);
}

void gs_transpose_source(gs_planner *p) {
    add_transpose(p, p->block, gs_other_pair(p), false);
    p->source.keys = gs_other_pair(p).keys;
}

void gs_transpose_results(const gs_planner *p) {
    const gs_block results = {p->block.outer, p->block.inner, p->keep};
    if (p->value_size) {
        add_transpose(p, results, p->output, false);
    }
    if (p->index_size) {
        add_transpose(p, results, p->output, true);
    }
}
