// Chooses a method, and whether threads take rows of their own or share each row.
#include "cpu/cpu.h"

#include "cpu/methods.h"
#include "system/arithmetic.h"
#include "system/pool.h"

// Sharing a row is taken to cost a quarter more work, in waiting and in traffic between caches.
static bool should_share_rows(const gs_rows *rows, unsigned workers) {
    const size_t sharers = gs_workers_for(rows->length, GS_MIN_SHARE);
    return sharers > 1 && 5 * rows->count < 4 * sharers * gs_ceil_div(rows->count, workers);
}

typedef struct row_job {
    const gs_plan *plan;
    const gs_method *method;
} row_job;

static void sort_rows(void *context, size_t begin, size_t end, const gs_team *team) {
    const row_job *job = context;
    for (size_t row = begin; row < end; row++) {
        const gs_operands operands = gs_operands_at(job->plan->rows, row, 1);
        job->method->sort(job->plan, &operands, team);
    }
}

static gs_status sort_row_by_row(const gs_plan *plan, const gs_method *method, unsigned workers) {
    const gs_rows *rows = plan->rows;
    const bool shared = should_share_rows(rows, workers);
    const unsigned size = shared ? gs_workers_for(rows->length, GS_MIN_SHARE)
                                 : (unsigned)gs_min(workers, rows->count);
    gs_team team;
    GS_TRY(gs_team_open(&team, size, method->needs(plan, shared ? size : 1), shared, rows->cancel));
    row_job job = {plan, method};
    if (shared) {
        for (size_t row = 0; row < rows->count && !gs_team_should_stop(&team); row++) {
            sort_rows(&job, row, row + 1, &team);
        }
    } else {
        gs_team_run(&team, rows->count, gs_team_share(&team, rows->count, rows->length), sort_rows,
                    &job);
    }
    return gs_team_close(&team);
}

gs_status gs_cpu_sort(const gs_rows *rows) {
    const unsigned workers = gs_workers_for(rows->count * rows->length, GS_MIN_SHARE);
    if (gs_selection_suits(rows)) {
        const gs_plan plan = gs_plan_for_selection(rows);
        return sort_row_by_row(&plan, &gs_selection, workers);
    }
    const gs_plan plan = gs_plan_for(rows);
    if (gs_counting_suits(&plan)) {
        return sort_row_by_row(&plan, &gs_counting, workers);
    }
    if (!gs_blocks_suit(rows) || should_share_rows(rows, workers)) {
        return sort_row_by_row(&plan, &gs_merging, workers);
    }
    return gs_sort_blocks(&plan, workers);
}
