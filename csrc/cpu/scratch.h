// Working memory. One block is kept between calls, since fresh pages cost as much as the sort.
#pragma once

#include "system/os.h"

// Aligned to GS_PAGES_ALIGNMENT. Null when out of memory.
char *gs_scratch_acquire(size_t size);
void gs_scratch_release(char *scratch);
