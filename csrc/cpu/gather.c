#include "cpu/gather.h"

#include "common/arithmetic.h"
#include "cpu/pool.h"

#include <string.h>

static const size_t task_elements = 1 << 16;

// Inlined for each `size`, so that every copy is one load and one store.
__attribute__((always_inline)) static inline void
gather_range(gs_gather_request request, size_t begin, size_t end, size_t size) {
    const size_t slab = request.length * request.inner;
    size_t slab_start = begin - (begin % slab);
    size_t column = begin % request.inner;
    for (size_t i = begin; i < end; i++) {
        if (i == slab_start + slab) {
            slab_start = i;
        }
        const size_t index = gs_min(request.indices[i], request.length - 1);
        const size_t from = slab_start + (index * request.inner) + column;
        memcpy(request.target + (i * size), request.source + (from * size), size);
        column = column + 1 == request.inner ? 0 : column + 1;
    }
}

static void gather_task(void *context, size_t task, unsigned worker) {
    (void)worker;
    const gs_gather_request *request = context;
    const size_t begin = task * task_elements;
    const size_t end = gs_min(begin + task_elements, request->count);
    switch (request->element_size) {
    case 1:
        gather_range(*request, begin, end, 1);
        break;
    case 2:
        gather_range(*request, begin, end, 2);
        break;
    case 4:
        gather_range(*request, begin, end, 4);
        break;
    default:
        gather_range(*request, begin, end, 8);
        break;
    }
}

gs_status gs_cpu_gather(const gs_gather_request *request, gs_cancel *cancel) {
    gs_gather_request shared = *request;
    const size_t tasks = gs_ceil_div(request->count, task_elements);
    return gs_parallel_for(tasks, gs_thread_count(), gather_task, &shared, cancel) ? GS_OK
                                                                                   : GS_CANCELLED;
}
