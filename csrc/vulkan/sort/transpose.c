#include "vulkan/sort/transpose.h"

#include "vulkan/plan/shaders.h"

extern const gs_shader gs_transpose_shader;

gs_dispatch gs_transposing(const gs_gpu *gpu, gs_block block, size_t source_size,
                           size_t target_size, gs_transpose_constants *constants) {
    const gs_shape shape = gpu->tuning.transpose;
    const size_t tile = gs_slots_of(shape);
    // A tile is as square as the matrix allows, with neither side longer than the workgroup.
    const size_t square = (size_t)1 << (gs_ceil_log2(tile) / 2);
    size_t width = gs_max(square, tile / gs_ceil_power_of_two(block.length));
    width = gs_min(width, gs_ceil_power_of_two(block.inner));
    width = gs_min(gs_max(width, shape.items), shape.threads);
    *constants = (gs_transpose_constants){.lines = block.length,
                                          .columns = block.inner,
                                          .tile_width = width,
                                          .target_size = target_size};

    gs_dispatch dispatch =
        gs_elementwise(gpu, &gs_transpose_shader, shape, block.outer * block.length * block.inner,
                       source_size, constants, sizeof *constants);
    dispatch.kernel.indexed = target_size > source_size;
    dispatch.groups =
        block.outer * gs_ceil_div(block.length, tile / width) * gs_ceil_div(block.inner, width);
    return dispatch;
}

static void add_transpose(const gs_planner *p, gs_block block, gs_location source,
                          size_t source_size, gs_location target, size_t target_size) {
    gs_transpose_constants described;
    const gs_dispatch dispatch =
        gs_transposing(p->gpu, block, source_size, target_size, &described);
    gs_planned_dispatch *planned = gs_add_dispatch(
        p, &gs_transpose_shader, p->gpu->tuning.transpose, dispatch.groups, dispatch.items);
    planned->dispatch.kernel = dispatch.kernel;
    planned->bytes = dispatch.items * (source_size + target_size);
    gs_transpose_constants *constants = gs_constants_of(planned);
    *constants = described;
    gs_attach(p, &constants->target, target, dispatch.items * target_size);
    gs_attach(p, &constants->source, source, 0);
}

void gs_transpose_source(gs_planner *p) {
    const gs_location copy = gs_other_pair(p).keys;
    add_transpose(p, p->block, p->source.keys, p->dtype.size, copy, p->dtype.size);
    p->source.keys = copy;
}

void gs_transpose_results(const gs_planner *p) {
    const gs_block results = {p->block.outer, p->block.inner, p->keep};
    if (p->value_size) {
        add_transpose(p, results, p->source.keys, p->value_size, p->output.keys, p->value_size);
    }
    if (p->index_size) {
        add_transpose(p, results, p->source.indices, 4, p->output.indices, p->index_size);
    }
}
