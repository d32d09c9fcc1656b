// Chooses the instruction set at run time.
#include "cpu/cpu.h"
#include "cpu/kernels.h"
#include "cpu/windows/kernels.h"
#include "system/processor.h"

#include <string.h>

typedef struct isa {
    const char *name;
    bool (*is_available)(void);
    const gs_cpu_kernels *narrow;
    const gs_cpu_kernels *wide;
    const gs_window_kernels *narrow_windows;
    const gs_window_kernels *wide_windows;
} isa;

static bool always(void) {
    return true;
}

// Best first.
static const isa isas[] = {
#if defined(__x86_64__)
    {"avx512", gs_has_avx512, &gs_avx512_32, &gs_avx512_64, &gs_avx512_windows_32,
     &gs_avx512_windows_64},
    {"avx2", gs_has_avx2, &gs_avx2_32, &gs_avx2_64, &gs_avx2_windows_32, &gs_avx2_windows_64},
#elif defined(__aarch64__)
    {"neon", always, &gs_neon_32, &gs_neon_64, &gs_neon_windows_32, &gs_neon_windows_64},
#endif
    {"scalar", always, &gs_scalar_32, &gs_scalar_64, &gs_scalar_windows_32, &gs_scalar_windows_64},
};

static const isa *_Atomic chosen;

static const isa *current(void) {
    for (const isa *set = isas; !atomic_load(&chosen); set++) {
        const isa *none = NULL;
        atomic_compare_exchange_strong(&chosen, &none, set->is_available() ? set : NULL);
    }
    return atomic_load(&chosen);
}

const char *gs_cpu_isa(void) {
    return current()->name;
}

gs_status gs_cpu_set_isa(const char *name) {
    for (size_t i = 0; i < sizeof isas / sizeof *isas; i++) {
        if (strcmp(name, isas[i].name) == 0 && isas[i].is_available()) {
            atomic_store(&chosen, &isas[i]);
            return GS_OK;
        }
    }
    return gs_fail(GS_INVALID_ARGUMENT,
                   "'%s' is not an instruction set of this processor; the names are avx512, avx2, "
                   "neon and scalar",
                   name);
}

const gs_cpu_kernels *gs_cpu_kernels_for(size_t key_size) {
    return key_size == 4 ? current()->narrow : current()->wide;
}

const gs_window_kernels *gs_window_kernels_for(size_t key_size) {
    return key_size == 4 ? current()->narrow_windows : current()->wide_windows;
}
