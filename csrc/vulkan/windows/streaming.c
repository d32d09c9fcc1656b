// A piece is a box of outputs, with the box of the source that their windows read. To the kernels
// that box is an array of its own, with the same borders. Its outputs' windows cross its ends only
// where those are the ends of the whole array, so they find the same cells there.
#include "vulkan/windows/streaming.h"

#include "vulkan/transfer/transfer.h"

enum {
    LEAST_PIECE_BYTES = 1 << 10, // A shortage of memory shrinks pieces no further.
    HALOS_PER_PIECE = 4,         // Along one axis. A shorter piece is mostly halo.
};

// What a piece reads of one axis: `length` elements from `begin`. A border that wraps round needs
// both ends of the axis, and `repeats_after` then tells how much later a second such stretch
// starts.
typedef struct source_range {
    size_t begin;
    size_t length;
    size_t repeats_after;
} source_range;

static source_range range_for(const gs_sliding_axis *axis, size_t first, size_t outputs) {
    const size_t length = axis->length;
    const size_t before = axis->window.before;
    const size_t reach = first + outputs + axis->window.size - 1 - before;
    size_t begin = first - gs_min(before, first);
    size_t end = gs_min(reach, length);
    const size_t beyond_start = before - gs_min(before, first);
    const size_t beyond_end = reach - end;
    if (beyond_start + beyond_end == 0) {
        return (source_range){begin, end - begin, 0};
    }
    if (axis->window.border == GS_BORDER_WRAP) {
        const size_t each = gs_max(end - begin, gs_max(beyond_start, beyond_end));
        return 2 * each < length ? (source_range){0, each, length - each}
                                 : (source_range){0, length, 0};
    }
    // A reflection reads as far inside the axis as the window reaches beyond it.
    end = gs_max(end, gs_min(beyond_start + 1, length));
    begin = gs_min(begin, length - gs_min(beyond_end + 1, length));
    return (source_range){begin, end - begin, 0};
}

// An upper bound on the bytes of the source and the result of any piece of that shape.
static double piece_bytes(const gs_window_problem *problem, const size_t *outputs) {
    double source = problem->source_dtype.size;
    double result = (double)(problem->result_dtype.size * problem->planes);
    for (int axis = 0; axis < problem->axes.count; axis++) {
        const gs_sliding_axis *it = &problem->axes.at[axis];
        const size_t stretches = it->window.border == GS_BORDER_WRAP && gs_is_windowed(it) ? 2 : 1;
        source *= (double)gs_min(stretches * (outputs[axis] + it->window.size - 1), it->length);
        result *= (double)outputs[axis];
    }
    return source > result ? source : result;
}

// Cutting the slowest axes keeps long stretches of memory together, which copy fastest. Once those
// are mostly halo, the axis that has the least of it is cut. Returns -1 if none can be.
static int axis_to_cut(const gs_sliding_axes *axes, const size_t *outputs) {
    assert(axes->count > 0 && axes->count <= GS_MAX_DIMS);
    int best = -1;
    for (int axis = axes->count - 1; axis >= 0; axis--) {
        const size_t size = axes->at[axis].window.size;
        if (outputs[axis] > 1 && outputs[axis] >= (size - 1) * 2 * HALOS_PER_PIECE) {
            return axis;
        }
        if (outputs[axis] > 1 &&
            (best < 0 || outputs[axis] * axes->at[best].window.size > outputs[best] * size)) {
            best = axis;
        }
    }
    return best;
}

// Finds the outputs of a piece along each axis. Pieces have the tuning's size, or more if they
// would then be mostly halo, but never more than `most_bytes`. False if not even one output fits
// that.
static bool cut_into_pieces(size_t *outputs, const gs_window_problem *problem, size_t wanted_bytes,
                            size_t most_bytes) {
    const gs_sliding_axes *axes = &problem->axes;
    for (int axis = 0; axis < axes->count; axis++) {
        outputs[axis] = axes->at[axis].length;
    }
    while (piece_bytes(problem, outputs) > (double)gs_min(wanted_bytes, most_bytes)) {
        const int axis = axis_to_cut(axes, outputs);
        const bool fits = piece_bytes(problem, outputs) <= (double)most_bytes;
        if (axis < 0 ||
            (fits && outputs[axis] < HALOS_PER_PIECE * (axes->at[axis].window.size - 1))) {
            return fits;
        }
        outputs[axis] = gs_ceil_div(outputs[axis], 2);
    }
    return true;
}

typedef struct piece {
    gs_window_problem problem; // In dense buffers.
    gs_region source;          // On the host, like the next.
    gs_region result;
} piece;

// `p->source.data` and `p->result.data` start as those of the whole arrays.
static void describe_piece(piece *p, const gs_window_problem *whole, const size_t *piece_outputs,
                           size_t number) {
    assert(whole->axes.count > 0 && whole->axes.count <= GS_MAX_DIMS);
    source_range ranges[GS_MAX_DIMS];
    ptrdiff_t source_stride = whole->source_dtype.size;
    ptrdiff_t result_stride = whole->result_dtype.size;
    p->problem = *whole;
    for (int axis = 0; axis < whole->axes.count; axis++) {
        const gs_sliding_axis *original = &whole->axes.at[axis];
        const size_t pieces = gs_ceil_div(original->length, piece_outputs[axis]);
        const size_t first = number % pieces * piece_outputs[axis];
        number /= pieces;
        gs_sliding_axis *own = &p->problem.axes.at[axis];
        own->outputs = gs_min(piece_outputs[axis], original->length - first);
        const source_range range = ranges[axis] = range_for(original, first, own->outputs);
        own->length = (range.repeats_after ? 2 : 1) * range.length;
        const bool is_in_second = range.repeats_after && first >= range.repeats_after;
        own->first_output =
            is_in_second ? first - range.repeats_after + range.length : first - range.begin;
        own->source_stride = source_stride;
        own->result_stride = result_stride;
        source_stride *= (ptrdiff_t)own->length;
        result_stride *= (ptrdiff_t)own->outputs;
        p->source.data += (ptrdiff_t)range.begin * original->source_stride;
        p->result.data += (ptrdiff_t)first * original->result_stride;
    }
    p->problem.plane_stride = result_stride;

    gs_region_append(&p->result, whole->planes, whole->plane_stride);
    for (int axis = whole->axes.count - 1; axis >= 0; axis--) {
        const gs_sliding_axis *original = &whole->axes.at[axis];
        const source_range range = ranges[axis];
        if (range.repeats_after) {
            gs_region_append(&p->source, 2,
                             (ptrdiff_t)range.repeats_after * original->source_stride);
        }
        gs_region_append(&p->source, range.length, original->source_stride);
        gs_region_append(&p->result, p->problem.axes.at[axis].outputs, original->result_stride);
    }
}

static gs_status transfer(const gs_window_run *run, const gs_region *region, gs_buffer *buffer,
                          bool uploads) {
    return gs_run_transfer(run->gpu, &(gs_transfer){.uploads = uploads,
                                                    .buffer = buffer,
                                                    .element_size = region->dtype.size,
                                                    .region = region,
                                                    .count = region->count,
                                                    .cancel = run->cancel});
}

static gs_status run_piece(gs_window_run *run, const piece *p) {
    gs_device *device = run->gpu->device;
    gs_buffer *source = NULL;
    gs_buffer *result = NULL;
    gs_status status = gs_buffer_acquire(device, p->source.count * p->source.dtype.size, &source);
    status = status ? status
                    : gs_buffer_acquire(device, p->result.count * p->result.dtype.size, &result);
    status = status ? status : transfer(run, &p->source, source, true);
    status = status ? status : gs_run_resident_windows(run, &p->problem, source, result);
    if (status == GS_OK && !run->is_beyond_device) {
        status = transfer(run, &p->result, result, false);
    }
    gs_buffer_release(source);
    gs_buffer_release(result);
    return status;
}

static gs_status run_pieces(gs_window_run *run, const gs_window_problem *problem, char *source,
                            char *result, size_t most_bytes) {
    size_t outputs[GS_MAX_DIMS];
    run->is_beyond_device =
        !cut_into_pieces(outputs, problem, run->gpu->tuning.batch_bytes, most_bytes);
    size_t pieces = 1;
    for (int axis = 0; axis < problem->axes.count; axis++) {
        pieces *= gs_ceil_div(problem->axes.at[axis].length, outputs[axis]);
    }
    for (size_t number = 0; number < pieces && !run->is_beyond_device; number++) {
        if (gs_should_stop(run->cancel, 0)) {
            return GS_CANCELLED;
        }
        piece p;
        gs_region_start(&p.source, source, problem->source_dtype);
        gs_region_start(&p.result, result, problem->result_dtype);
        describe_piece(&p, problem, outputs, number);
        GS_TRY(run_piece(run, &p));
    }
    return GS_OK;
}

gs_status gs_stream_windows(gs_window_run *run, const gs_window_problem *problem, char *source,
                            char *result) {
    const gs_gpu *gpu = run->gpu;
    // A quarter each for the source and the result leaves half for scratch.
    size_t most_bytes =
        gs_min(gs_memory_budget(&gpu->device->local) / 4,
               gs_min(gpu->adapter->info->max_allocation_size, GS_MOST_WINDOW_ELEMENTS));
    // Other threads and programs take memory too, so a shortage is met with smaller pieces.
    for (;; most_bytes = gs_min(most_bytes, gpu->tuning.batch_bytes) / 4) {
        const gs_status status = run_pieces(run, problem, source, result, most_bytes);
        if (status != GS_OUT_OF_MEMORY || most_bytes < LEAST_PIECE_BYTES) {
            return status;
        }
    }
}
