// Deals ragged rows out to threads, in shares of equal weight. Neighbouring short rows are sorted
// together, as a batch. Every other row takes the route that it would take as an array of its own.
#include "cpu/sort/ragged.h"

#include "cpu/cpu.h"
#include "cpu/sort/batch.h"
#include "cpu/thresholds.h"
#include "system/pool.h"

enum {
    ROW_WEIGHT = 2, // In keys: what a row costs even if it is empty.
};

typedef struct ragged_job {
    gs_ragged ragged;
    gs_rows whole; // All the elements, as one row.
    // Share i has the rows that end between weights `i * weight` and `(i + 1) * weight`. So only
    // its first row can be heavier than `weight`.
    size_t weight;
    size_t shares;
    size_t most_alone; // All threads share a longer row.
    atomic_bool lacks_memory;
} ragged_job;

static size_t length_of(const ragged_job *job, size_t row) {
    return (size_t)(job->ragged.offsets[row + 1] - job->ragged.offsets[row]);
}

static size_t first_row_of(const ragged_job *job, size_t share) {
    return gs_rows_within(&job->ragged, 0, ROW_WEIGHT, share * job->weight);
}

// `rows` is a copy of the whole.
static void narrow_to_row(gs_rows *rows, const ragged_job *job, size_t row) {
    const ptrdiff_t start = job->ragged.offsets[row];
    const ptrdiff_t *kept = job->ragged.kept_offsets + row;
    rows->length = length_of(job, row);
    rows->keep = (size_t)(kept[1] - kept[0]);
    rows->first_index = (size_t)start;
    rows->input.data = gs_element_of(&job->whole.input, start);
    rows->values.data = gs_element_of(&job->whole.values, *kept);
    rows->indices.data = gs_element_of(&job->whole.indices, *kept);
    for (size_t i = 0; i < 2 * rows->carried_count; i++) {
        rows->carried[i].data = gs_element_of(&job->whole.carried[i], start);
    }
}

static void sort_alone(ragged_job *job, size_t row, size_t end, const gs_team *self) {
    gs_rows rows = job->whole;
    while (row < end && !gs_team_was_cancelled(self)) {
        if (length_of(job, row) <= GS_MAX_SHORT_ROW) {
            row = gs_sort_batch(&job->ragged, &job->whole, row, end, self);
            continue;
        }
        narrow_to_row(&rows, job, row++);
        if (rows.keep != 0 && gs_cpu_sort_alone(&rows, self->worker) == GS_OUT_OF_MEMORY) {
            atomic_store(&job->lacks_memory, true);
        }
    }
}

// Each share is two tasks: its heavy first row, if it has one, and its other rows. The heavy rows
// of all shares come first, so that no thread starts a long task while the others are finishing.
static void run_task(void *context, size_t task, size_t next, const gs_team *self) {
    (void)next;
    ragged_job *job = context;
    const size_t first = first_row_of(job, task % job->shares);
    const size_t end = first_row_of(job, (task % job->shares) + 1);
    const bool is_heavy = first < end && length_of(job, first) > job->weight;
    if (task >= job->shares) {
        sort_alone(job, first + is_heavy, end, self);
    } else if (is_heavy && length_of(job, first) <= job->most_alone) {
        sort_alone(job, first, first + 1, self);
    }
}

static gs_status share_longest_rows(const ragged_job *job) {
    for (size_t share = 0, row = 0; share < job->shares; share++) {
        const size_t end = first_row_of(job, share + 1);
        if (row < end && length_of(job, row) > job->most_alone) {
            gs_rows rows = job->whole;
            narrow_to_row(&rows, job, row);
            GS_TRY(rows.keep != 0 ? gs_cpu_sort(&rows) : GS_OK);
        }
        row = end;
    }
    return GS_OK;
}

gs_status gs_cpu_sort_ragged(const gs_request *request, gs_cancel *cancel) {
    ragged_job job;
    job.ragged = gs_ragged_of(request);
    gs_request carrying = *request;
    carrying.carried_count *= request->carried_count <= GS_MAX_CARRIED;
    gs_rows_from_request(&job.whole, &carrying, cancel);
    atomic_init(&job.lacks_memory, false);

    const size_t total = job.whole.length + (ROW_WEIGHT * job.ragged.rows);
    const unsigned threads = gs_workers_for(total, GS_MIN_SHARE);
    gs_team team;
    GS_TRY(gs_team_open(&team, threads, gs_batch_scratch(), GS_SHARE_NOTHING, cancel));
    job.weight = gs_team_share(&team, total, 1);
    job.shares = gs_ceil_div(total, job.weight);
    job.most_alone = gs_max(job.weight, total / threads / 2);
    gs_team_run(&team, 2 * job.shares, 1, run_task, &job);
    GS_TRY(gs_team_close(&team));
    // An error message is local to the thread that failed, so the calling thread writes its own.
    return atomic_load(&job.lacks_memory)
               ? gs_fail(GS_OUT_OF_MEMORY, "unable to allocate scratch memory for a long row")
               : share_longest_rows(&job);
}
