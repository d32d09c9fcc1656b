// To keep only the start of each row, it is sorted whole into scratch, and that start copied out.
#include "vulkan/ops/ragged_sort.h"

#include "vulkan/sort/segments.h"
#include "vulkan/sort/segments_constants.h"

extern const gs_shader gs_spans_shader, gs_heads_shader;

static const gs_shape one_each = {128, 1};

typedef struct ragged_sort {
    const gs_request *request;
    size_t rows;
    gs_runner runner;
    gs_buffer *spans;
    gs_buffer *whole[2]; // Stand in for outputs that are shorter than the input.
} ragged_sort;

static gs_status record_spans(ragged_sort *r) {
    const gs_array *offsets = &r->request->offsets;
    const gs_spans_constants constants = {
        .offsets = offsets->buffer->address,
        .spans = r->spans->address,
        .rows = r->rows,
        .total = gs_size_of(&r->request->input),
        .is_signed = offsets->dtype.kind == GS_SIGNED,
    };
    const gs_dispatch dispatch = gs_elementwise(r->runner.gpu, &gs_spans_shader, one_each, r->rows,
                                                offsets->dtype.size, &constants, sizeof constants);
    return gs_runner_dispatch(&r->runner, &dispatch);
}

static gs_status copy_heads(ragged_sort *r, const gs_buffer *whole, const gs_array *output) {
    const gs_heads_constants constants = {
        .source = whole->address,
        .target = output->buffer->address,
        .spans = r->spans->address,
        .kept_offsets = r->request->kept_offsets.buffer->address,
        .rows = r->rows,
        .count = gs_size_of(output),
    };
    const gs_dispatch dispatch =
        gs_elementwise(r->runner.gpu, &gs_heads_shader, one_each, constants.count,
                       output->dtype.size, &constants, sizeof constants);
    return gs_runner_dispatch(&r->runner, &dispatch);
}

static gs_status sort(ragged_sort *r) {
    gs_request whole = *r->request;
    gs_array *outputs[] = {&whole.values, &whole.indices};
    for (size_t i = 0; i < 2; i++) {
        if (outputs[i]->buffer && whole.kept_offsets.buffer) {
            GS_TRY(gs_runner_scratch(&r->runner, gs_size_of(&whole.input) * outputs[i]->dtype.size,
                                     &r->whole[i]));
            outputs[i]->buffer = r->whole[i];
            outputs[i]->shape = whole.input.shape;
        }
    }
    GS_TRY(gs_runner_scratch(&r->runner, r->rows * GS_SPAN_SIZE, &r->spans));
    GS_TRY(record_spans(r));
    GS_TRY(gs_sort_segments(
        &r->runner, &whole,
        (gs_segments){.spans.offset = r->spans->address, .count = r->rows, .source = GS_INPUT}));
    GS_TRY(r->whole[0] ? copy_heads(r, r->whole[0], &r->request->values) : GS_OK);
    return r->whole[1] ? copy_heads(r, r->whole[1], &r->request->indices) : GS_OK;
}

gs_status gs_sort_ragged(const gs_gpu *gpu, const gs_request *request, gs_cancel *cancel) {
    ragged_sort r = {.request = request, .rows = gs_size_of(&request->offsets) - 1};
    const gs_status opened = gs_runner_open(gpu, cancel, request->profile, &r.runner);
    return gs_runner_finish(&r.runner, opened ? opened : sort(&r));
}
