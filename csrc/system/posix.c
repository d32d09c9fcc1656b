// Linux and macOS.
#include "system/os.h"

#if !defined(_WIN32)
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static const uint64_t second_ns = 1000000000;
static const size_t huge_page = 2 << 20;
// As glibc gives. Drivers compile on these threads, and macOS would give 512 KiB.
static const size_t stack_size = 8 << 20;

static uint64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return ((uint64_t)now.tv_sec * second_ns) + (uint64_t)now.tv_nsec;
}

uint64_t gs_nanoseconds(void) {
    return read_clock(CLOCK_MONOTONIC);
}

void gs_lock(gs_mutex *mutex) {
    pthread_mutex_lock(mutex);
}

bool gs_try_lock(gs_mutex *mutex) {
    return pthread_mutex_trylock(mutex) == 0;
}

void gs_unlock(gs_mutex *mutex) {
    pthread_mutex_unlock(mutex);
}

void gs_wait(gs_condition *condition, gs_mutex *mutex, unsigned milliseconds) {
    if (milliseconds == 0) {
        pthread_cond_wait(condition, mutex);
        return;
    }
    const uint64_t end = read_clock(CLOCK_REALTIME) + (milliseconds * (second_ns / 1000));
    const struct timespec deadline = {(time_t)(end / second_ns), (int)(end % second_ns)};
    pthread_cond_timedwait(condition, mutex, &deadline);
}

void gs_wake_all(gs_condition *condition) {
    pthread_cond_broadcast(condition);
}

bool gs_start_thread(void *(*run)(void *), void *argument) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0) {
        return false;
    }
    pthread_attr_setstacksize(&attributes, stack_size);
    // A new thread inherits the mask.
    sigset_t blocked;
    sigset_t previous;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    pthread_t thread;
    const bool started = pthread_create(&thread, &attributes, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);
    return started && pthread_detach(thread) == 0;
}

static pthread_key_t thread_data_key;
static bool has_thread_data_key;

static void free_thread_data(void *data) {
    (void)munmap(data, sizeof(gs_thread_data));
}

static void create_thread_data_key(void) {
    has_thread_data_key = pthread_key_create(&thread_data_key, free_thread_data) == 0;
}

gs_thread_data *gs_this_thread(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (pthread_once(&once, create_thread_data_key) != 0 || !has_thread_data_key) {
        return NULL;
    }
    void *data = pthread_getspecific(thread_data_key);
    if (data) {
        return data;
    }
    // A thread's first malloc would reserve 64 MiB of address space for an arena of its own.
    data = mmap(NULL, sizeof(gs_thread_data), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
                -1, 0);
    if (data == MAP_FAILED) {
        return NULL;
    }
    if (pthread_setspecific(thread_data_key, data) != 0) {
        free_thread_data(data);
        return NULL;
    }
    return data;
}

bool gs_on_fork(void (*handler)(void)) {
    return pthread_atfork(NULL, NULL, handler) == 0;
}

#ifdef __GLIBC__
static void exit_at_once(int status, void *unused) {
    (void)unused;
    (void)fflush(NULL);
    _exit(status);
}
#endif

// Handlers run last first, so a new one comes before those that were inherited.
void gs_skip_inherited_exit_handlers(void) {
#ifdef __GLIBC__
    (void)on_exit(exit_at_once, NULL);
#endif
}

void *gs_allocate_pages(size_t size) {
    const bool is_large = size >= 2 * huge_page;
    void *memory = NULL;
    if (posix_memalign(&memory, is_large ? huge_page : GS_PAGES_ALIGNMENT, size) != 0) {
        return NULL;
    }
#ifdef MADV_HUGEPAGE
    if (is_large) {
        (void)madvise(memory, size, MADV_HUGEPAGE);
    }
#endif
    return memory;
}

void gs_free_pages(void *memory) {
    free(memory);
}

void gs_close_file(int descriptor) {
    (void)close(descriptor);
}

void *gs_find_in_library(const char *library, const char *function) {
    void *opened = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    return opened ? dlsym(opened, function) : NULL;
}
#endif
