// Reorders the rows of one array by the indices that sort another, in the target's memory order.
#include "cpu/cpu.h"

#include "common/elements.h"
#include "system/pool.h"

static const size_t task_elements = 1 << 16;

// Lines follow the memory order of their `input`, so that is the target. Their `values` are the
// source, held at the start of each sorted row.
typedef struct gather_job {
    gs_rows lines;
    size_t last_index;
    ptrdiff_t row_step;
} gather_job;

GS_SPECIALIZED void gather_range(const gather_job *job, size_t begin, size_t end, size_t size) {
    const gs_rows *lines = &job->lines;
    const gs_operand *source = &lines->values;
    const gs_operand *target = &lines->input;
    const gs_operand *indices = &lines->indices;
    const ptrdiff_t steps[] = {source->step, target->step, indices->step, job->row_step};
    const gs_dtype index_dtype = indices->dtype;
    const size_t last_index = job->last_index;
    const int last = lines->ndim - 1;
    for (size_t line = begin / lines->length; line * lines->length < end;) {
        gs_row at = gs_row_at(lines, line);
        const size_t stop =
            gs_min(gs_round_up(line + 1, lines->shape[last]), gs_ceil_div(end, lines->length));
        for (; line < stop; line++) {
            const size_t first = line * lines->length;
            const ptrdiff_t count = (ptrdiff_t)gs_min(end - first, lines->length);
            for (ptrdiff_t i = (ptrdiff_t)(gs_max(begin, first) - first); i < count; i++) {
                const uint64_t bits = gs_load_bits(at.indices + (i * steps[2]), index_dtype.size);
                const size_t index = gs_min(gs_reorder_bytes(bits, index_dtype), last_index);
                memcpy((char *)at.input + (i * steps[1]),
                       at.values + (i * steps[0]) + ((ptrdiff_t)index * steps[3]), size);
            }
            at = (gs_row){at.input + target->strides[last], at.values + source->strides[last],
                          at.indices + indices->strides[last]};
        }
    }
}

static void gather_task(void *context, size_t task, unsigned worker) {
    (void)worker;
    const gather_job *job = context;
    const size_t begin = task * task_elements;
    const size_t end = gs_min(begin + task_elements, job->lines.count * job->lines.length);
    const size_t size = job->lines.input.dtype.size;
    if (size == 1) {
        gather_range(job, begin, end, 1);
    } else if (size == 2) {
        gather_range(job, begin, end, 2);
    } else if (size == 4) {
        gather_range(job, begin, end, 4);
    } else {
        gather_range(job, begin, end, 8);
    }
}

gs_status gs_cpu_gather(const gs_carried *carried, const gs_array *indices, int axis,
                        gs_cancel *cancel) {
    gs_request request = {.input = carried->output, .values = carried->input, .indices = *indices};
    int axes[GS_MAX_DIMS];
    gs_axes_in_memory_order(&carried->output, axes);
    for (int i = 0; i < indices->ndim; i++) {
        request.axis = indices->shape[axes[i]] > 1 ? axes[i] : request.axis;
    }
    ptrdiff_t strides[GS_MAX_DIMS];
    memcpy(strides, carried->input.strides, (size_t)indices->ndim * sizeof *strides);
    strides[axis] = 0;
    request.values.strides = strides;

    gather_job job = {.last_index = (size_t)indices->shape[axis] - 1,
                      .row_step = carried->input.strides[axis]};
    gs_rows_from_request(&job.lines, &request, cancel);
    const size_t tasks = gs_ceil_div(job.lines.count * job.lines.length, task_elements);
    return gs_parallel_for(tasks, gs_thread_count(), gather_task, &job, cancel) ? GS_OK
                                                                                : GS_CANCELLED;
}
