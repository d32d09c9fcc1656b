// What the processor can do.
#pragma once

#include <stdbool.h>

#if defined(__x86_64__)
#include <cpuid.h>

// The registers that the system saves when it switches threads, as bits of XCR0.
enum {
    GS_SAVES_YMM = 0x06,
    GS_SAVES_ZMM = 0xE6, // macOS sets these only after a first use, so it gets AVX2.
};

// Whether the processor has AVX and all `features` of cpuid's leaf 7, and the system saves
// `registers`. The compiler's own test is no use: under zig it is always false.
static inline bool gs_has_vectors(unsigned features, unsigned registers) {
    const unsigned basics = bit_OSXSAVE | bit_AVX | bit_POPCNT;
    unsigned eax = 0;
    unsigned ebx = 0;
    unsigned ecx = 0;
    unsigned edx = 0;
    if (!__get_cpuid(1, &eax, &ebx, &ecx, &edx) || (ecx & basics) != basics) {
        return false;
    }
    // NOLINTNEXTLINE(portability-no-assembler): the intrinsic would need a target of its own.
    __asm__ volatile("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0));
    return (eax & registers) == registers && __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) &&
           (ebx & features) == features;
}

// Every processor with these also has LZCNT.
static inline bool gs_has_avx2(void) {
    return gs_has_vectors(bit_AVX2 | bit_BMI | bit_BMI2, GS_SAVES_YMM);
}

static inline bool gs_has_avx512(void) {
    return gs_has_avx2() &&
           gs_has_vectors(bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL, GS_SAVES_ZMM);
}
#endif

// For each turn of a loop that waits for another thread.
static inline void gs_relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#endif
}
