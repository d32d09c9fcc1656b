// Windows 10 and later.
#include "system/os.h"

#if defined(_WIN32)
#define WIN32_LEAN_AND_MEAN
#include <io.h>
#include <malloc.h>
#include <process.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <windows.h>

static const uint64_t second_ns = 1000000000;

_Static_assert(sizeof(gs_mutex) == sizeof(SRWLOCK), "os.h stands in for windows.h");
_Static_assert(sizeof(gs_condition) == sizeof(CONDITION_VARIABLE), "os.h stands in for windows.h");

uint64_t gs_nanoseconds(void) {
    LARGE_INTEGER counter;
    LARGE_INTEGER frequency;
    QueryPerformanceCounter(&counter);
    QueryPerformanceFrequency(&frequency);
    const uint64_t ticks = (uint64_t)counter.QuadPart;
    const uint64_t rate = (uint64_t)frequency.QuadPart;
    // In two parts, as one product would overflow within the hour.
    return (ticks / rate * second_ns) + (ticks % rate * second_ns / rate);
}

void gs_lock(gs_mutex *mutex) {
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

bool gs_try_lock(gs_mutex *mutex) {
    return TryAcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void gs_unlock(gs_mutex *mutex) {
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

void gs_wait(gs_condition *condition, gs_mutex *mutex, unsigned milliseconds) {
    SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex,
                              milliseconds ? milliseconds : INFINITE, 0);
}

void gs_wake_all(gs_condition *condition) {
    WakeAllConditionVariable((CONDITION_VARIABLE *)condition);
}

static atomic_uint running_threads;

// Processors come in groups of up to 64, and before Windows 11 a thread stays in its creator's.
// So once that group has a thread for each processor, new ones fill the next group, and so on.
static void move_to_free_group(HANDLE thread, unsigned number) {
    GROUP_AFFINITY home;
    if (!GetThreadGroupAffinity(thread, &home)) {
        return;
    }
    DWORD place = number % GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    WORD group = home.Group;
    while (place >= GetActiveProcessorCount(group)) {
        place -= GetActiveProcessorCount(group);
        group = (WORD)((group + 1) % GetActiveProcessorGroupCount());
    }
    if (group != home.Group) {
        const KAFFINITY all = ~(KAFFINITY)0 >> (64 - GetActiveProcessorCount(group));
        const GROUP_AFFINITY affinity = {.Mask = all, .Group = group};
        SetThreadGroupAffinity(thread, &affinity, NULL);
    }
}

typedef struct thread_start {
    void *(*run)(void *);
    void *argument;
} thread_start;

static unsigned __stdcall enter_thread(void *allocated) {
    const thread_start start = *(thread_start *)allocated;
    free(allocated);
    start.run(start.argument);
    running_threads--;
    return 0;
}

bool gs_start_thread(void *(*run)(void *), void *argument) {
    thread_start *start = malloc(sizeof *start);
    if (!start) {
        return false;
    }
    *start = (thread_start){run, argument};
    const unsigned number = ++running_threads;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the C library gives the handle as an integer.
    HANDLE thread = (HANDLE)_beginthreadex(NULL, 0, enter_thread, start, 0, NULL);
    if (!thread) {
        running_threads--;
        free(start);
        return false;
    }
    move_to_free_group(thread, number);
    CloseHandle(thread);
    return true;
}

// Windows allocates thread-local variables as it creates the thread, so using one cannot fail.
gs_thread_data *gs_this_thread(void) {
    static _Thread_local gs_thread_data data;
    return &data;
}

// Nothing forks here.
bool gs_on_fork(void (*handler)(void)) {
    (void)handler;
    return true;
}

void gs_skip_inherited_exit_handlers(void) {}

// Huge pages would take a privilege that users do not have.
void *gs_allocate_pages(size_t size) {
    return _aligned_malloc(size, GS_PAGES_ALIGNMENT);
}

void gs_free_pages(void *memory) {
    _aligned_free(memory);
}

void gs_close_file(int descriptor) {
    (void)_close(descriptor);
}

void *gs_find_in_library(const char *library, const char *function) {
    // The flag keeps the working folder and PATH out of the search.
    HMODULE opened = LoadLibraryExA(library, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    return opened ? (void *)GetProcAddress(opened, function) : NULL;
}
#endif
