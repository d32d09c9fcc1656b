// Moves a block between the caller's arrays and scratch memory. Reading adds the borders.
#include "cpu/windows/block.h"

// Consecutive cells along an axis that repeat evenly spaced elements, or that repeat none.
typedef struct stretch {
    size_t count;
    ptrdiff_t first; // -1 for none.
    ptrdiff_t step;  // -1, 0 or 1.
} stretch;

// The longest stretch of at most `limit` cells that starts at `position`.
static stretch stretch_at(const gs_block_axis *axis, ptrdiff_t position, size_t limit) {
    const ptrdiff_t length = (ptrdiff_t)axis->length;
    if (position >= 0 && position < length) {
        return (stretch){gs_min(limit, (size_t)(length - position)), position, 1};
    }
    limit = position < 0 ? gs_min(limit, (size_t)-position) : limit;
    const gs_border border = axis->window.border;
    const ptrdiff_t first = gs_border_source(border, position, length);
    if (first < 0 || border == GS_BORDER_NEAREST || length == 1) {
        return (stretch){limit, first, 0};
    }
    const ptrdiff_t step = gs_border_source(border, position + 1, length) - first;
    if (gs_magnitude(step) != 1) {
        return (stretch){1, first, 0};
    }
    return (stretch){gs_min(limit, (size_t)(step > 0 ? length - first : first + 1)), first, step};
}

// Reads one of the arrays as keys.
typedef struct reader {
    const gs_window_block *block;
    int array;
    gs_dtype dtype;
    const gs_codec *codec;
    int64_t constant; // The key for a constant border,
    int64_t cut_off;  // and for one that cuts off.
} reader;

// Keys in scratch memory, whose rows are `pitch` keys apart.
static gs_matrix matrix_of_keys(char *keys, size_t size, size_t rows, size_t length, size_t pitch) {
    const gs_dtype dtype = {GS_SIGNED, (uint8_t)size, false};
    return (gs_matrix){keys, dtype, rows, length, (ptrdiff_t)(pitch * size), (ptrdiff_t)size};
}

static void fill(gs_matrix target, int64_t key) {
    const bool is_dense = target.row_stride == (ptrdiff_t)target.length * target.element_stride;
    const size_t spans = is_dense ? 1 : target.rows;
    for (size_t i = 0; i < spans; i++) {
        const gs_span span = {gs_one_row(target, i).data, target.element_stride,
                              target.length * (target.rows / spans)};
        gs_fill_span(span, target.dtype.size, (uint64_t)key);
    }
}

static void read_piece(const reader *r, gs_matrix target, gs_matrix source) {
    char *spare = r->block->spare;
    if (target.rows == 1 || target.row_stride == (ptrdiff_t)target.length * target.element_stride) {
        gs_read_keys(r->codec, target.data, source, spare);
        return;
    }
    // The piece is narrower than the block, so its rows are first read back to back.
    char *dense = spare + gs_round_up((target.rows * target.length * target.dtype.size) + GS_SLACK,
                                      GS_CACHE_LINE);
    gs_read_keys(r->codec, dense, source, spare);
    gs_copy_matrix(target, gs_dense_like(target, dense));
}

static ptrdiff_t first_position(const gs_window_block *block, int axis) {
    return (ptrdiff_t)block->origin[axis] - (ptrdiff_t)block->job->plan.axes[axis].window.before;
}

static bool cuts_off(const gs_block_axis *axis, stretch s) {
    return s.first < 0 && axis->window.border == GS_BORDER_CUT_OFF;
}

// Reads the last two axes. Each pair of their stretches is a strided matrix.
static void read_matrix(const reader *r, char *keys, const char *data) {
    const gs_window_plan *plan = &r->block->job->plan;
    const gs_block_axis *down = &plan->axes[plan->ndim - 2];
    const gs_block_axis *across = &plan->axes[plan->ndim - 1];
    const ptrdiff_t top = first_position(r->block, plan->ndim - 2);
    const ptrdiff_t left = first_position(r->block, plan->ndim - 1);
    const ptrdiff_t row_stride = down->strides[r->array];
    const ptrdiff_t stride = across->strides[r->array];
    const size_t size = r->codec->encoder->key_size;
    stretch rows = {0};
    stretch columns = {0};
    for (size_t y = 0; y < down->cells; y += rows.count) {
        rows = stretch_at(down, top + (ptrdiff_t)y, down->cells - y);
        for (size_t x = 0; x < across->cells; x += columns.count) {
            columns = stretch_at(across, left + (ptrdiff_t)x, across->cells - x);
            const gs_matrix target = matrix_of_keys(keys + (((y * across->cells) + x) * size), size,
                                                    rows.count, columns.count, across->cells);
            if (cuts_off(down, rows) || cuts_off(across, columns)) {
                fill(target, r->cut_off);
            } else if (!data || rows.first < 0 || columns.first < 0) {
                fill(target, r->constant);
            } else {
                char *start = (char *)data + (rows.first * row_stride) + (columns.first * stride);
                read_piece(r, target,
                           (gs_matrix){start, r->dtype, rows.count, columns.count,
                                       rows.step * row_stride, columns.step * stride});
            }
        }
    }
}

// Null `data` stands for the constant, which a later axis may still cut off.
static void read_axis(const reader *r, int axis, char *keys, const char *data) {
    const gs_window_plan *plan = &r->block->job->plan;
    if (axis == plan->ndim - 2) {
        read_matrix(r, keys, data);
        return;
    }
    const gs_block_axis *own = &plan->axes[axis];
    const size_t size = r->codec->encoder->key_size;
    for (size_t i = 0; i < own->cells; i++, keys += own->pitch * size) {
        const stretch one = stretch_at(own, first_position(r->block, axis) + (ptrdiff_t)i, 1);
        if (cuts_off(own, one)) {
            fill(matrix_of_keys(keys, size, 1, own->pitch, own->pitch), r->cut_off);
        } else {
            const bool exists = data && one.first >= 0;
            read_axis(r, axis + 1, keys,
                      exists ? data + (one.first * own->strides[r->array]) : NULL);
        }
    }
}

static bool is_cut_off(const gs_window_block *block) {
    const gs_window_plan *plan = &block->job->plan;
    bool is_cut = false;
    for (int axis = 0; axis < plan->ndim; axis++) {
        const gs_block_axis *own = &plan->axes[axis];
        const ptrdiff_t first = first_position(block, axis);
        is_cut |= own->window.border == GS_BORDER_CUT_OFF &&
                  (first < 0 || (size_t)first + own->cells > own->length);
    }
    return is_cut;
}

unsigned gs_read_cells(const gs_window_block *block) {
    const gs_window_job *job = block->job;
    const reader values = {block,
                           GS_INPUT_ARRAY,
                           job->input->dtype,
                           &job->input_codec,
                           job->constant_key,
                           job->special.filler};
    read_axis(&values, 0, block->keys, job->input->data);

    // Where the filler is a NaN and those are skipped, it marks a cell as absent by itself.
    const bool filler_is_absent =
        job->windows->skips_nan && job->special.filler > job->special.last_number;
    const char *mask = job->windows->mask.data;
    const bool needs_flags = mask || (!filler_is_absent && is_cut_off(block));
    if (needs_flags) {
        const reader flags = {block, GS_MASK_ARRAY, {GS_SIGNED, 1, false}, &job->mask_codec, 0, 1};
        read_axis(&flags, 0, (char *)block->sums, mask);
    }
    return job->kernels->mark_cells(block->states, block->keys,
                                    needs_flags ? (const int32_t *)block->sums : NULL,
                                    job->plan.block_cells, &job->special);
}

// A block's outputs along an axis, less any past the array's end.
static size_t outputs_within(const gs_window_block *block, int axis) {
    const gs_block_axis *own = &block->job->plan.axes[axis];
    return gs_min(own->outputs, own->length - block->origin[axis]);
}

// `keys` has `count` outputs for this axis and those after it.
static void write_axis(const gs_window_block *block, const gs_codec *codec, int axis, char *data,
                       char *keys, size_t count) {
    const gs_window_plan *plan = &block->job->plan;
    const gs_block_axis *own = &plan->axes[axis];
    const ptrdiff_t stride = own->strides[GS_RESULT_ARRAY];
    const size_t size = codec->encoder->key_size;
    const size_t each = count / own->outputs;
    const size_t rows = outputs_within(block, axis);
    data += (ptrdiff_t)block->origin[axis] * stride;
    if (axis < plan->ndim - 2) {
        for (size_t i = 0; i < rows; i++) {
            write_axis(block, codec, axis + 1, data + ((ptrdiff_t)i * stride),
                       keys + (i * each * size), each);
        }
        return;
    }
    const size_t length = outputs_within(block, axis + 1);
    for (size_t row = 1; row < rows && length < each; row++) {
        memmove(keys + (row * length * size), keys + (row * each * size), length * size);
    }
    const ptrdiff_t last_stride = gs_last_axis(plan)->strides[GS_RESULT_ARRAY];
    data += (ptrdiff_t)block->origin[axis + 1] * last_stride;
    const gs_matrix target = {data, block->job->result->dtype, rows, length, stride, last_stride};
    gs_write_keys(codec, target, keys, block->spare);
}

void gs_write_results(const gs_window_block *block, size_t number, const gs_codec *codec,
                      char *keys) {
    const gs_array *result = block->job->result;
    char *data = result->data + ((ptrdiff_t)number * result->strides[0]);
    write_axis(block, codec, 0, data, keys, block->job->plan.block_outputs);
}
