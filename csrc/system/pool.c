// The pool serves one job at a time. The calling thread owns the pool for that job, and offers a
// number of seats, each of which is a worker number. The pool's threads, its helpers, take a seat
// without a lock; the mutex is only for going to sleep. When the tasks run out, the owner withdraws
// the seats that are still open, so it never waits for a thread that has not started.
#include "system/pool.h"

#include "system/arithmetic.h"
#include "system/os.h"
#include "system/processor.h"

// Waking a sleeper costs tens of microseconds, and the phases of a call follow closer than that.
static const uint64_t spin_ns = 200000;
static const unsigned nap_ms = 10;

typedef struct job {
    gs_task *task;
    void *context;
    gs_cancel *cancel;
    size_t task_count;
    atomic_size_t next_task;
} job;

static struct {
    atomic_bool owned;
    job *job;               // Set by the owner before it offers seats.
    unsigned helpers;       // Threads started. Only the owner touches it.
    atomic_uint open_seats; // Also the worker number of the next helper to join.
    atomic_uint unfinished; // Seats that are open or occupied.
    gs_mutex mutex;
    gs_condition offered;
    gs_condition finished;
} pool = {.mutex = GS_MUTEX_INIT, .offered = GS_CONDITION_INIT, .finished = GS_CONDITION_INIT};

static atomic_uint thread_count = 1;
static atomic_bool survives_fork;

unsigned gs_thread_count(void) {
    return atomic_load(&thread_count);
}

void gs_set_thread_count(unsigned count) {
    atomic_store(&thread_count, (unsigned)gs_min(gs_max(count, 1), GS_MAX_THREADS));
}

unsigned gs_workers_for(size_t work, size_t least_share) {
    return (unsigned)gs_min(gs_thread_count(), gs_max(work / least_share, 1));
}

static bool run_next_task(job *work, unsigned worker) {
    const size_t task = atomic_fetch_add(&work->next_task, 1);
    if (task >= work->task_count || gs_should_stop(work->cancel, worker)) {
        return false;
    }
    work->task(work->context, task, worker);
    return true;
}

static void run_tasks(job *work, unsigned worker) {
    while (run_next_task(work, worker)) {
    }
}

static bool has_open_seat(void) {
    return atomic_load(&pool.open_seats) != 0;
}

static bool is_finished(void) {
    return atomic_load(&pool.unfinished) == 0;
}

static bool spin_until(bool (*condition)(void)) {
    const uint64_t deadline = gs_nanoseconds() + spin_ns;
    while (!condition()) {
        if (gs_nanoseconds() > deadline) {
            return false;
        }
        gs_relax();
    }
    return true;
}

static void announce(gs_condition *event) {
    // Passing through the mutex puts this after any sleeper's last look at its condition.
    gs_lock(&pool.mutex);
    gs_unlock(&pool.mutex);
    gs_wake_all(event);
}

// Helpers

static unsigned take_seat(void) {
    if (!spin_until(has_open_seat)) {
        gs_lock(&pool.mutex);
        while (!has_open_seat()) {
            gs_wait(&pool.offered, &pool.mutex, 0);
        }
        gs_unlock(&pool.mutex);
    }
    unsigned seat = atomic_load(&pool.open_seats);
    while (seat != 0 && !atomic_compare_exchange_weak(&pool.open_seats, &seat, seat - 1)) {
    }
    return seat;
}

static void *help(void *unused) {
    for (;;) {
        const unsigned seat = take_seat();
        if (seat != 0) {
            run_tasks(pool.job, seat);
            if (atomic_fetch_sub(&pool.unfinished, 1) == 1) {
                announce(&pool.finished);
            }
        }
    }
    return unused;
}

// The owner

static void forget_helpers(void) {
    pool.helpers = 0;
    atomic_store(&pool.open_seats, 0);
    atomic_store(&pool.unfinished, 0);
    atomic_store(&pool.owned, false);
    pool.mutex = (gs_mutex)GS_MUTEX_INIT;
    pool.offered = pool.finished = (gs_condition)GS_CONDITION_INIT;
}

static bool try_to_own_pool(void) {
    // Threads that race here add the handler twice, which does no harm.
    if (!survives_fork && gs_on_fork(forget_helpers)) {
        survives_fork = true;
    }
    return survives_fork && !atomic_exchange(&pool.owned, true);
}

static void nap_unless_finished(void) {
    gs_lock(&pool.mutex);
    if (!is_finished()) {
        gs_wait(&pool.finished, &pool.mutex, nap_ms);
    }
    gs_unlock(&pool.mutex);
}

static void run_with_helpers(job *work, unsigned wanted) {
    while (pool.helpers < wanted && gs_start_thread(help, NULL)) {
        pool.helpers++;
    }
    const unsigned seats = (unsigned)gs_min(wanted, pool.helpers);
    pool.job = work;
    atomic_store(&pool.unfinished, seats);
    atomic_store(&pool.open_seats, seats);
    announce(&pool.offered);

    run_tasks(work, 0);

    atomic_fetch_sub(&pool.unfinished, atomic_exchange(&pool.open_seats, 0));
    spin_until(is_finished);
    while (!is_finished()) {
        // Only this thread can learn of a cancellation that the helpers' tasks are looking for.
        (void)gs_should_stop(work->cancel, 0);
        nap_unless_finished();
    }
}

bool gs_parallel_for(size_t task_count, unsigned workers, gs_task *task, void *context,
                     gs_cancel *cancel) {
    job work = {.task = task, .context = context, .cancel = cancel, .task_count = task_count};
    const unsigned useful = (unsigned)gs_min(workers, task_count);
    // While another call has the pool, this one works alone and asks again after each task.
    do {
        if (useful > 1 && try_to_own_pool()) {
            run_with_helpers(&work, useful - 1);
            atomic_store(&pool.owned, false);
            break;
        }
    } while (run_next_task(&work, 0));
    return !cancel || !atomic_load(&cancel->raised);
}
