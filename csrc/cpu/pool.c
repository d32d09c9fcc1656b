// The pool serves one job at a time. Its owner offers numbered seats, which helpers take without a
// lock; the mutex is only for going to sleep. A helper that wakes late finds the offer withdrawn,
// so the owner never waits for a thread that has not started.
#include "cpu/pool.h"

#include "common/arithmetic.h"
#include "common/clock.h"

#include <pthread.h>
#include <signal.h>

// Waking a sleeper costs tens of microseconds, and the phases of a call follow closer than that.
static const uint64_t spin_ns = 200000;
static const long nap_ns = 10000000;
static const long second_ns = 1000000000;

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
    pthread_mutex_t mutex;
    pthread_cond_t offered;
    pthread_cond_t finished;
} pool = {
    .mutex = PTHREAD_MUTEX_INITIALIZER,
    .offered = PTHREAD_COND_INITIALIZER,
    .finished = PTHREAD_COND_INITIALIZER,
};

static atomic_uint thread_count = 1;
static pthread_once_t fork_handler_once = PTHREAD_ONCE_INIT;
static bool survives_fork;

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
#if defined(__x86_64__)
        __builtin_ia32_pause();
#endif
    }
    return true;
}

static void announce(pthread_cond_t *event) {
    // Passing through the mutex puts this after any sleeper's last look at its condition.
    pthread_mutex_lock(&pool.mutex);
    pthread_mutex_unlock(&pool.mutex);
    pthread_cond_broadcast(event);
}

// Helpers

static unsigned take_seat(void) {
    if (!spin_until(has_open_seat)) {
        pthread_mutex_lock(&pool.mutex);
        while (!has_open_seat()) {
            pthread_cond_wait(&pool.offered, &pool.mutex);
        }
        pthread_mutex_unlock(&pool.mutex);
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

// Starts as many of the missing helpers as the system allows.
static void start_helpers(unsigned wanted) {
    // Helpers inherit the mask, which leaves the application's signals to its own threads.
    sigset_t blocked;
    sigset_t previous;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    pthread_t thread;
    while (pool.helpers < wanted && pthread_create(&thread, NULL, help, NULL) == 0) {
        pthread_detach(thread);
        pool.helpers++;
    }
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
}

// The owner

static void forget_helpers(void) {
    pool.helpers = 0;
    atomic_store(&pool.open_seats, 0);
    atomic_store(&pool.unfinished, 0);
    atomic_store(&pool.owned, false);
    pthread_mutex_init(&pool.mutex, NULL);
    pthread_cond_init(&pool.offered, NULL);
    pthread_cond_init(&pool.finished, NULL);
}

static void register_fork_handler(void) {
    survives_fork = pthread_atfork(NULL, NULL, forget_helpers) == 0;
}

static bool try_to_own_pool(void) {
    pthread_once(&fork_handler_once, register_fork_handler);
    return survives_fork && !atomic_exchange(&pool.owned, true);
}

static void nap_unless_finished(void) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += (deadline.tv_nsec + nap_ns) / second_ns;
    deadline.tv_nsec = (deadline.tv_nsec + nap_ns) % second_ns;
    pthread_mutex_lock(&pool.mutex);
    if (!is_finished()) {
        pthread_cond_timedwait(&pool.finished, &pool.mutex, &deadline);
    }
    pthread_mutex_unlock(&pool.mutex);
}

static void run_with_helpers(job *work, unsigned wanted) {
    if (pool.helpers < wanted) {
        start_helpers(wanted);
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
