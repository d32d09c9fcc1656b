// Working memory. One block is kept between calls, since fresh pages cost as much as the sort.
#pragma once

#include <stddef.h>

enum {
    GS_SCRATCH_ALIGNMENT = 128
};

// Null when out of memory.
char *gs_scratch_acquire(size_t size);
void gs_scratch_release(char *scratch);
