// No lock is used, so a fork can catch none held.
#include "cpu/scratch.h"

#include "cpu/cpu.h"

#include <stdlib.h>
#include <sys/mman.h>

enum {
    MAX_KEPT_SIZE = 128 << 20,
    HUGE_PAGE = 2 << 20,
};

typedef struct block {
    size_t size;
    _Alignas(GS_SCRATCH_ALIGNMENT) char data[];
} block;

static block *_Atomic kept;

static block *allocate(size_t size) {
    const bool is_large = size >= 2 * (size_t)HUGE_PAGE;
    void *memory = NULL;
    if (size > PTRDIFF_MAX ||
        posix_memalign(&memory, is_large ? HUGE_PAGE : _Alignof(block), sizeof(block) + size)) {
        return NULL;
    }
#ifdef MADV_HUGEPAGE
    if (is_large) {
        (void)madvise(memory, size, MADV_HUGEPAGE);
    }
#endif
    block *fresh = memory;
    fresh->size = size;
    return fresh;
}

char *gs_scratch_acquire(size_t size) {
    block *found = atomic_exchange(&kept, NULL);
    if (!found || found->size < size) {
        free(found);
        found = allocate(size);
    }
    return found ? found->data : NULL;
}

void gs_scratch_release(char *scratch) {
    block *done = (block *)(scratch - offsetof(block, data));
    free(done->size <= MAX_KEPT_SIZE ? atomic_exchange(&kept, done) : done);
}

void gs_cpu_release_memory(void) {
    free(atomic_exchange(&kept, NULL));
}
