#include "vulkan/windows/problem.h"

#include "common/region.h"

// A resident array has no strides of its own.
static gs_array with_strides(const gs_array *array, ptrdiff_t dense[GS_MAX_DIMS]) {
    gs_array strided = *array;
    if (array->buffer) {
        gs_dense_strides(array, dense);
        strided.strides = dense;
    }
    return strided;
}

// Axes along which no window extends are dropped or joined where they can be.
static void append_axis(gs_sliding_axes *axes, gs_sliding_axis axis) {
    if (axes->count > 0 && !gs_is_windowed(&axis)) {
        gs_sliding_axis *last = &axes->at[axes->count - 1];
        const ptrdiff_t length = (ptrdiff_t)last->length;
        if (axis.length == 1) {
            return;
        }
        if (!gs_is_windowed(last) && axis.source_stride == length * last->source_stride &&
            axis.result_stride == length * last->result_stride) {
            last->length *= axis.length;
            last->outputs = last->length;
            return;
        }
    }
    const bool replaces_unit_axis =
        axes->count == 1 && axes->at[0].length == 1 && !gs_is_windowed(&axes->at[0]);
    axes->at[replaces_unit_axis ? 0 : axes->count++] = axis;
}

void gs_describe_windows(gs_window_problem *problem, const gs_windows *windows,
                         const gs_array *input, const gs_array *result) {
    ptrdiff_t dense[2][GS_MAX_DIMS];
    const gs_array source = with_strides(input, dense[0]);
    const ptrdiff_t *result_strides = with_strides(result, dense[1]).strides;
    const bool has_planes = result->ndim > input->ndim;
    problem->windows = windows;
    problem->source_dtype = input->dtype;
    problem->result_dtype = result->dtype;
    problem->planes = has_planes ? (size_t)result->shape[0] : 1;
    problem->plane_stride = has_planes ? result_strides[0] : 0;

    size_t footprint_strides[GS_MAX_DIMS];
    size_t box_cells = 1;
    for (int axis = input->ndim - 1; axis >= 0; axis--) {
        footprint_strides[axis] = box_cells;
        box_cells *= windows->axes[axis].size;
    }
    problem->window_cells = windows->footprint ? 0 : box_cells;
    for (size_t cell = 0; windows->footprint && cell < box_cells; cell++) {
        problem->window_cells += windows->footprint[cell] != 0;
    }

    int order[GS_MAX_DIMS];
    gs_axes_in_memory_order(&source, order);
    problem->axes.count = 0;
    for (int i = input->ndim - 1; i >= 0; i--) {
        const int axis = order[i];
        append_axis(&problem->axes, (gs_sliding_axis){
                                        .window = windows->axes[axis],
                                        .length = (size_t)input->shape[axis],
                                        .outputs = (size_t)input->shape[axis],
                                        .source_stride = source.strides[axis],
                                        .result_stride = result_strides[axis + has_planes],
                                        .footprint_stride = footprint_strides[axis],
                                    });
    }
}

size_t gs_output_count(const gs_sliding_axes *axes) {
    size_t count = 1;
    for (int axis = 0; axis < axes->count; axis++) {
        count *= axes->at[axis].outputs;
    }
    return count;
}

bool gs_has_cut_off_border(const gs_sliding_axes *axes) {
    for (const gs_sliding_axis *it = axes->at; it < axes->at + axes->count; it++) {
        if (gs_is_windowed(it) && it->window.border == GS_BORDER_CUT_OFF) {
            return true;
        }
    }
    return false;
}

void gs_move_axis(gs_sliding_axes *axes, int from, int to) {
    const gs_sliding_axis moved = axes->at[from];
    for (int axis = from; axis > to; axis--) {
        axes->at[axis] = axes->at[axis - 1];
    }
    axes->at[to] = moved;
}

// One line of a window's box, along the axis of the runs.
typedef struct box_line {
    size_t offset;        // From the corner, in the tile.
    const uint8_t *marks; // Null if the window is the whole box.
    size_t mark_stride;
    size_t length;
} box_line;

static bool is_marked(const box_line *line, size_t cell) {
    return line->marks[cell * line->mark_stride] != 0;
}

static size_t add_runs_of_line(const box_line *line, gs_offset_run *runs, size_t count) {
    for (size_t begin = 0, end = 0; begin < line->length; begin = end + 1) {
        end = line->marks ? begin : line->length;
        while (end < line->length && is_marked(line, end)) {
            end++;
        }
        if (end > begin && runs) {
            runs[count] = (gs_offset_run){line->offset + begin, line->offset + end};
        }
        count += end > begin;
    }
    return count;
}

size_t gs_list_runs(const gs_sliding_axes *axes, const uint8_t *footprint, int run_axis,
                    const size_t *tile_cells, gs_offset_run *runs) {
    size_t lines = 1;
    for (int axis = 0; axis < axes->count; axis++) {
        lines *= axis == run_axis ? 1 : axes->at[axis].window.size;
    }
    size_t count = 0;
    for (size_t number = 0; number < lines; number++) {
        box_line line = {.marks = footprint, .length = 1};
        size_t rest = number;
        size_t place_stride = 1;
        for (int axis = 0; axis < axes->count; axis++) {
            const gs_sliding_axis *it = &axes->at[axis];
            if (axis == run_axis) {
                line.length = it->window.size;
                line.mark_stride = it->footprint_stride;
            } else {
                const size_t coordinate = rest % it->window.size;
                rest /= it->window.size;
                line.offset += coordinate * place_stride;
                line.marks = footprint ? line.marks + (coordinate * it->footprint_stride) : NULL;
            }
            place_stride *= runs ? tile_cells[axis] : 1;
        }
        count = add_runs_of_line(&line, runs, count);
    }
    return count;
}
