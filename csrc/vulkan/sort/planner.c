#include "vulkan/sort/planner.h"

#include "common/keys.h"

enum {
    TABLE_ALIGNMENT = 128 // A cache line.
};

gs_planner gs_planner_for(gs_plan *plan, const gs_gpu *gpu, const gs_request *sort) {
    const gs_dtype dtype = sort->input.dtype;
    const gs_block block = gs_block_along(&sort->input, sort->axis);
    const gs_array *output = gs_output_of(sort);
    const bool indexed = gs_is_indexed(dtype, sort->order, sort->indices.buffer != NULL);
    return (gs_planner){
        .plan = plan,
        .gpu = gpu,
        .shapes = &gpu->tuning.sorts[dtype.size == 8][indexed],
        .kernel = {.element_size = dtype.size,
                   .indexed = indexed,
                   .ways = 2,
                   .fast = gs_uses_fast_kernels(gpu)},
        .dtype = dtype,
        .descending = sort->order.descending,
        .input.role = GS_INPUT,
        .input_block = block,
        .output = {.keys.role = GS_VALUES, .indices.role = GS_INDICES},
        .value_size = sort->values.buffer ? dtype.size : 0,
        .index_size = sort->indices.buffer ? sort->indices.dtype.size : 0,
        .block = block,
        .rows = block.outer * block.inner,
        .keep = output->buffer ? (size_t)output->shape[sort->axis] : block.length,
        .source = {.keys.role = GS_INPUT, .bytes = sort->input.buffer->size, .are_elements = true},
    };
}

gs_planner gs_planner_for_segments(gs_plan *plan, const gs_gpu *gpu, const gs_request *sort,
                                   gs_segments segments) {
    gs_planner p = gs_planner_for(plan, gpu, sort);
    p.is_listed = true;
    p.segments = segments.spans;
    p.block = (gs_block){segments.count, segments.longest, 1};
    p.rows = segments.count;
    p.keep = segments.longest;
    p.is_shuffled = segments.source != GS_INPUT;
    if (p.is_shuffled) {
        p.source = (gs_items){.keys.role = segments.source, .indices.role = segments.source + 1};
    }
    return p;
}

gs_location gs_add_table(const gs_planner *p, size_t bytes) {
    const gs_location table = {GS_TABLES, p->plan->bytes[GS_TABLES]};
    p->plan->bytes[GS_TABLES] += gs_round_up(bytes, TABLE_ALIGNMENT);
    return table;
}

static gs_planned_dispatch *latest_dispatch(const gs_planner *p) {
    return &p->plan->dispatches[p->plan->count - 1];
}

gs_planned_dispatch *gs_add_dispatch(const gs_planner *p, const gs_shader *shader, gs_shape shape,
                                     size_t groups, size_t items) {
    gs_planned_dispatch *planned = &p->plan->dispatches[p->plan->count++];
    *planned = (gs_planned_dispatch){.dispatch = {.kernel = p->kernel,
                                                  .groups = groups,
                                                  .items = items,
                                                  .constants = planned->constants,
                                                  .constants_size = sizeof planned->constants}};
    planned->dispatch.kernel.shader = shader;
    planned->dispatch.kernel.threads = shape.threads;
    planned->dispatch.kernel.items = shape.items;
    return planned;
}

bool gs_use_subgroups(const gs_planner *p) {
    gs_compute_kernel *kernel = &latest_dispatch(p)->dispatch.kernel;
    kernel->lanes = gs_shuffle_lanes(p->gpu, kernel->threads);
    kernel->fast = kernel->shuffles = kernel->lanes != 0;
    return kernel->fast;
}

void gs_attach(const gs_planner *p, uint64_t *field, gs_location location, size_t bytes) {
    gs_plan *plan = p->plan;
    gs_planned_dispatch *planned = latest_dispatch(p);
    *field = location.offset;
    planned->bindings[planned->binding_count++] =
        (gs_binding){(unsigned char *)field - planned->constants, location.role};
    planned->writes_output |= location.role == GS_VALUES || location.role == GS_INDICES;
    plan->bytes[location.role] =
        gs_max(plan->bytes[location.role], gs_round_up(location.offset + bytes, 16));
    plan->needs_own[location.role] |= planned->writes_output || p->is_listed;
}

void gs_attach_items(const gs_planner *p, gs_planes *fields, gs_items items) {
    gs_attach(p, &fields->keys, items.keys, 0);
    gs_attach(p, &fields->indices, items.indices, 0);
}

gs_items gs_other_pair(const gs_planner *p) {
    return p->source.keys.role == GS_EVEN_KEYS
               ? (gs_items){.keys.role = GS_ODD_KEYS, .indices.role = GS_ODD_INDICES}
               : (gs_items){.keys.role = GS_EVEN_KEYS, .indices.role = GS_EVEN_INDICES};
}

gs_target gs_key_mapping(const gs_planner *p) {
    const gs_key_map map = gs_key_map_for(p->dtype, p->descending, 8);
    return (gs_target){
        .flip = map.flip,
        .bias = map.bias,
        .original_length = p->input_block.length,
        .original_inner = p->input_block.inner,
        .flags =
            (gs_is_float(p->dtype) ? GS_FLOAT_KEYS : 0) | (p->source.are_elements ? GS_ENCODES : 0),
    };
}

gs_items gs_end_pass(gs_planner *p, gs_target *target, gs_row_runs result, size_t inner) {
    const gs_items source = p->source;
    const bool decodes = result.run == result.length;
    const bool is_last = decodes && inner == p->block.inner;
    size_t key_size = gs_key_size(p->dtype);
    size_t index_size = p->kernel.indexed ? 4 : 0;
    if (decodes) {
        key_size = p->value_size;
        // Indices that are still to be transposed widen then.
        index_size = is_last ? p->index_size : gs_min(p->index_size, 4);
    }
    *target = gs_key_mapping(p);
    target->inner = gs_inner_of(result, inner);
    target->flags |= (decodes ? GS_DECODES : 0) | (key_size ? GS_WRITES_KEYS : 0) |
                     (index_size ? GS_WRITES_INDICES : 0) | (index_size == 8 ? GS_WIDE_INDICES : 0);
    // Segments keep their places in every buffer.
    const size_t extent =
        p->is_listed ? p->input_block.outer * p->input_block.length : p->rows * result.length;
    p->source = is_last ? p->output : gs_other_pair(p);
    p->source.bytes = p->rows * result.length * (key_size + index_size);
    latest_dispatch(p)->bytes = source.bytes + p->source.bytes;
    gs_attach(p, &target->planes.keys, p->source.keys, extent * key_size);
    gs_attach(p, &target->planes.indices, p->source.indices, extent * index_size);
    gs_attach(p, &target->original, p->input, 0);
    return source;
}
