// What the processor can do.
#pragma once

#include <stdbool.h>

#if defined(__x86_64__)
static inline bool gs_has_avx2(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
}

static inline bool gs_has_avx512(void) {
    return gs_has_avx2() && __builtin_cpu_supports("avx512f") &&
           __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512vl");
}
#endif

// For each turn of a loop that waits for another thread.
static inline void gs_relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#endif
}
