// Where only the first elements of each row are wanted, they are put at the row's own place in
// scratch, by a selection or by sorting the row, and then copied out end to end.
#include "vulkan/ops/ragged_sort.h"

#include "vulkan/select/top_k.h"
#include "vulkan/sort/segments.h"
#include "vulkan/sort/segments_constants.h"

extern const gs_shader gs_spans_shader, gs_heads_shader;

static const gs_shape one_each = {128, 1};

typedef struct ragged_sort {
    const gs_request *request;
    size_t rows;
    gs_runner *runner;
    gs_buffer *spans;
} ragged_sort;

static gs_status record_spans(const ragged_sort *r) {
    const gs_array *offsets = &r->request->offsets;
    const gs_spans_constants constants = {
        .offsets = offsets->buffer->address,
        .spans = r->spans->address,
        .rows = r->rows,
        .total = gs_size_of(&r->request->input),
        .is_signed = offsets->dtype.kind == GS_SIGNED,
    };
    const gs_dispatch dispatch = gs_elementwise(r->runner->gpu, &gs_spans_shader, one_each, r->rows,
                                                offsets->dtype.size, &constants, sizeof constants);
    return gs_runner_dispatch(r->runner, &dispatch);
}

static gs_status copy_heads(const ragged_sort *r, const gs_buffer *whole, const gs_array *output) {
    const gs_heads_constants constants = {
        .source = whole->address,
        .target = output->buffer->address,
        .spans = r->spans->address,
        .kept_offsets = r->request->kept_offsets.buffer->address,
        .rows = r->rows,
        .count = gs_size_of(output),
    };
    const gs_dispatch dispatch =
        gs_elementwise(r->runner->gpu, &gs_heads_shader, one_each, constants.count,
                       output->dtype.size, &constants, sizeof constants);
    return gs_runner_dispatch(r->runner, &dispatch);
}

gs_status gs_record_ragged_sort(gs_runner *runner, const gs_request *request) {
    ragged_sort r = {request, .rows = gs_size_of(&request->offsets) - 1, runner};
    const gs_buffer *kept_offsets = request->kept_offsets.buffer;
    gs_request whole = *request;
    gs_array *outputs[] = {&whole.values, &whole.indices};
    for (size_t i = 0; i < 2; i++) {
        if (outputs[i]->buffer && kept_offsets) {
            const size_t bytes = gs_size_of(&whole.input) * outputs[i]->dtype.size;
            GS_TRY(gs_runner_scratch(runner, bytes, &outputs[i]->buffer));
            outputs[i]->shape = whole.input.shape;
        }
    }
    GS_TRY(gs_runner_scratch(runner, r.rows * GS_SPAN_SIZE, &r.spans));
    GS_TRY(record_spans(&r));
    const gs_segments rows = {.spans.offset = r.spans->address,
                              .count = r.rows,
                              .source = GS_INPUT,
                              .kept_offsets = kept_offsets ? kept_offsets->address : 0};
    GS_TRY(gs_sort_segments(runner, &whole, rows, gs_plan_top_k_of_segments));
    if (kept_offsets && whole.values.buffer) {
        GS_TRY(copy_heads(&r, whole.values.buffer, &request->values));
    }
    if (kept_offsets && whole.indices.buffer) {
        GS_TRY(copy_heads(&r, whole.indices.buffer, &request->indices));
    }
    return GS_OK;
}
