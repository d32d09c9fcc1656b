// No lock is used, so a fork can catch none held.
#include "cpu/scratch.h"

#include "gpusort.h"

#include <stdatomic.h>

enum {
    MAX_KEPT_SIZE = 128 << 20
};

typedef struct block {
    size_t size;
    _Alignas(GS_PAGES_ALIGNMENT) char data[];
} block;

static block *_Atomic kept;

static block *allocate(size_t size) {
    block *fresh = size > PTRDIFF_MAX ? NULL : gs_allocate_pages(sizeof(block) + size);
    if (fresh) {
        fresh->size = size;
    }
    return fresh;
}

char *gs_scratch_acquire(size_t size) {
    block *found = atomic_exchange(&kept, NULL);
    if (!found || found->size < size) {
        gs_free_pages(found);
        found = allocate(size);
    }
    return found ? found->data : NULL;
}

void gs_scratch_release(char *scratch) {
    block *done = (block *)(scratch - offsetof(block, data));
    gs_free_pages(done->size <= MAX_KEPT_SIZE ? atomic_exchange(&kept, done) : done);
}

void gs_cpu_release_memory(void) {
    gs_free_pages(atomic_exchange(&kept, NULL));
}
