// Lists where the lines of a block start, and which cells belong to a window.
#include "common/status.h"
#include "cpu/windows/plan.h"

#include <stdlib.h>

// Returns the end of what it wrote.
static uint32_t *list_lines(const gs_window_plan *plan, uint32_t *starts, int axis, size_t offset) {
    if (axis == plan->line_axis) {
        *starts = (uint32_t)offset;
        return starts + 1;
    }
    for (size_t i = 0; i < plan->axes[axis].outputs; i++) {
        starts = list_lines(plan, starts, axis + 1, offset + (i * plan->axes[axis].pitch));
    }
    return starts;
}

// Runs are only counted while the plan has no room for them.
static void add_run(gs_window_plan *plan, size_t offset, size_t length) {
    if (plan->runs) {
        plan->runs[plan->run_count] = (gs_cell_run){(uint32_t)offset, (uint32_t)length};
    }
    plan->run_count++;
}

// `marks` is the part of the footprint that starts at `offset`, or null for a box.
static void list_runs(gs_window_plan *plan, const uint8_t *marks, int axis, size_t offset) {
    const gs_block_axis *own = &plan->axes[axis];
    const size_t size = own->window.size;
    if (axis < plan->line_axis) {
        for (size_t i = 0; i < size; i++) {
            list_runs(plan, marks ? marks + (i * own->footprint_stride) : NULL, axis + 1,
                      offset + (i * own->pitch));
        }
        return;
    }
    for (size_t begin = 0, end = 0; begin < size; begin = end + 1) {
        end = marks ? begin : size;
        while (end < size && marks[end * own->footprint_stride]) {
            end++;
        }
        if (end > begin) {
            add_run(plan, offset + (begin * own->pitch), end - begin);
        }
    }
}

static int compare(uint32_t a, uint32_t b) {
    return (a > b) - (a < b);
}

static int compare_columns(const gs_cell_rectangle *a, const gs_cell_rectangle *b) {
    return a->left != b->left ? compare(a->left, b->left) : compare(a->right, b->right);
}

static int compare_rectangles(const void *first, const void *second) {
    const gs_cell_rectangle *a = first;
    const gs_cell_rectangle *b = second;
    const int by_columns = compare_columns(a, b);
    return by_columns != 0 ? by_columns : compare(a->top, b->top);
}

// Each run starts as a rectangle one row high. Sorting brings together those that can be joined.
static void list_rectangles(gs_window_plan *plan) {
    const uint32_t width = (uint32_t)gs_last_axis(plan)->cells;
    gs_cell_rectangle *rectangles = plan->bitsets.rectangles;
    for (size_t i = 0; i < plan->run_count; i++) {
        const gs_cell_run run = plan->runs[i];
        const uint32_t left = run.offset % width;
        const uint32_t top = run.offset / width;
        rectangles[i] = (gs_cell_rectangle){left, left + run.length, top, top + 1, 0};
    }
    qsort(rectangles, plan->run_count, sizeof *rectangles, compare_rectangles);
    gs_cell_rectangle *last = rectangles;
    for (size_t i = 1; i < plan->run_count; i++) {
        gs_cell_rectangle next = rectangles[i];
        next.term = last->term + (compare_columns(last, &next) != 0);
        if (next.term == last->term && next.top == last->bottom) {
            last->bottom = next.bottom;
        } else {
            *++last = next;
        }
    }
    plan->bitsets.rectangle_count = (size_t)(last - rectangles) + 1;
    plan->bitsets.term_count = last->term + 1;
}

gs_status gs_list_window_cells(gs_window_plan *plan, const uint8_t *footprint) {
    list_runs(plan, footprint, 0, 0);
    const size_t run_count = plan->run_count;
    const bool uses_bitsets = plan->method == GS_ROUTE_WINDOW_BITSETS;
    assert(run_count > 0);
    plan->runs = calloc(run_count, sizeof *plan->runs);
    plan->line_starts = calloc(plan->line_count, sizeof *plan->line_starts);
    plan->bitsets.rectangles = uses_bitsets ? calloc(run_count, sizeof(gs_cell_rectangle)) : NULL;
    if (!plan->runs || !plan->line_starts || (uses_bitsets && !plan->bitsets.rectangles)) {
        return gs_fail(GS_OUT_OF_MEMORY, "unable to allocate a list of %zu runs", run_count);
    }
    plan->run_count = 0;
    list_runs(plan, footprint, 0, 0);
    list_lines(plan, plan->line_starts, 0, 0);
    if (uses_bitsets) {
        list_rectangles(plan);
    }
    return GS_OK;
}
