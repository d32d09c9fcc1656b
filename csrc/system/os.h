// What the core asks of the operating system. posix.c and windows.c answer.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A monotonic clock.
uint64_t gs_nanoseconds(void);

// Locks and conditions start from these values, and need no destruction.
#if defined(_WIN32)
// Each is one pointer there, which spares every other file the macros of windows.h.
typedef struct gs_mutex {
    void *state;
} gs_mutex;
typedef struct gs_condition {
    void *state;
} gs_condition;
#define GS_MUTEX_INIT {0}
#define GS_CONDITION_INIT {0}
#else
#include <pthread.h>
typedef pthread_mutex_t gs_mutex;
typedef pthread_cond_t gs_condition;
#define GS_MUTEX_INIT PTHREAD_MUTEX_INITIALIZER
#define GS_CONDITION_INIT PTHREAD_COND_INITIALIZER
#endif

void gs_lock(gs_mutex *mutex);
bool gs_try_lock(gs_mutex *mutex);
void gs_unlock(gs_mutex *mutex);

// Lets go of `mutex` until woken, or for at most `milliseconds` if that is not 0. May return early.
void gs_wait(gs_condition *condition, gs_mutex *mutex, unsigned milliseconds);
void gs_wake_all(gs_condition *condition);

// Starts a thread that nothing joins, and that takes none of the application's signals.
bool gs_start_thread(void *(*run)(void *), void *argument);

enum {
    GS_MESSAGE_SIZE = 512
};

// All that the core keeps for each thread. It starts zeroed.
typedef struct gs_thread_data {
    unsigned scratch_cache; // Where the CPU backend keeps this thread's scratch between calls.
    char last_error[GS_MESSAGE_SIZE];
} gs_thread_data;

// The calling thread's, or null if there is no memory for it. Use this in place of _Thread_local:
// in a shared library, glibc and macOS allocate such a variable when a thread first touches it,
// and end the process if they cannot.
gs_thread_data *gs_this_thread(void);

// Has `handler` run in every child that this process forks from now on. False if it cannot.
bool gs_on_fork(void (*handler)(void));

// Makes a forked child end without running the exit handlers that it inherited.
void gs_skip_inherited_exit_handlers(void);

enum {
    GS_PAGES_ALIGNMENT = 128
};

// Working memory, in huge pages if it is large and the system offers them. Null when there is none.
void *gs_allocate_pages(size_t size);
void gs_free_pages(void *memory);

void gs_close_file(int descriptor);

// Null if the shared library or its function is missing. The library stays open.
void *gs_find_in_library(const char *library, const char *function);
