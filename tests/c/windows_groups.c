// Threads spread over processor groups. Wine has only one, so this stands in for Windows' answers.
#include "system/os.h"

#if defined(_WIN32)
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

static const DWORD group_sizes[] = {64, 40, 64};
static const WORD home_group = 2;
static DWORD moved_to[3];
static bool masks_are_whole = true;

static WORD count_groups(void) {
    return 3;
}

static DWORD count_processors(WORD group) {
    return group == ALL_PROCESSOR_GROUPS ? 168 : group_sizes[group];
}

static BOOL get_group(GROUP_AFFINITY *affinity) {
    affinity->Group = home_group;
    return TRUE;
}

static void set_group(const GROUP_AFFINITY *affinity) {
    moved_to[affinity->Group]++;
    masks_are_whole &= affinity->Mask == (affinity->Group == 1 ? 0xFFFFFFFFFF : UINT64_MAX);
}

#define GetActiveProcessorGroupCount count_groups
#define GetActiveProcessorCount count_processors
#define GetThreadGroupAffinity(thread, affinity) ((void)(thread), get_group(affinity))
#define SetThreadGroupAffinity(thread, affinity, previous) set_group(affinity)
#include "system/windows.c" // NOLINT(bugprone-suspicious-include)

static void *pass(void *unused) {
    return unused;
}

static void *stay(void *unused) {
    Sleep(INFINITE);
    return unused;
}

static bool after_starting(int threads, DWORD in_first_group, DWORD in_second_group) {
    while (threads > 0 && gs_start_thread(stay, NULL)) {
        threads--;
    }
    return threads == 0 && masks_are_whole && moved_to[0] == in_first_group &&
           moved_to[1] == in_second_group && moved_to[home_group] == 0;
}

// NOLINTNEXTLINE(misc-use-internal-linkage): the rig looks this name up.
__declspec(dllexport) int threads_fill_each_group_in_turn(void) {
    // A thread that has ended gives up its place.
    gs_start_thread(pass, NULL);
    for (int wait = 0; wait < 10000 && running_threads > 0; wait++) {
        Sleep(1);
    }
    return after_starting(63, 0, 0) && after_starting(64, 64, 0) && after_starting(40, 64, 40) &&
           after_starting(64, 64, 40) && after_starting(1, 65, 40);
}
#endif
