// Copies elements that are byte-swapped or masked into a dense buffer that the other kernels can
// read. The compiler vectorizes these loops.
#pragma once

#include "cpu/kernel/lines.h"

GS_SPECIALIZED void reverse_bytes(char *restrict target, const char *restrict source, size_t count,
                                  size_t size) {
    for (size_t i = 0; i < count * size; i += size) {
        GS_UNROLLED
        for (size_t byte = 0; byte < size; byte++) {
            target[i + byte] = source[i + size - 1 - byte];
        }
    }
}

GS_SPECIALIZED void fill_masked(char *target, const char *source, const char *restrict mask,
                                size_t count, key_bits filler, size_t size) {
    for (size_t i = 0; i < count; i++) {
        const key_bits bits = (key_bits)gs_load_bits(source + (i * size), size);
        gs_store_bits(target + (i * size), size, mask[i] ? filler : bits);
    }
}

GS_SPECIALIZED void stage_sized(char *restrict target, gs_lines source, bool swapped, gs_lines mask,
                                key_bits filler, size_t size) {
    for (size_t line = 0; size <= sizeof(key) && line < source.count;
         line++, target += source.length * size) {
        if (!swapped) {
            fill_masked(target, line_at(source, line), line_at(mask, line), source.length, filler,
                        size);
            continue;
        }
        reverse_bytes(target, line_at(source, line), source.length, size);
        if (mask.data) {
            fill_masked(target, target, line_at(mask, line), source.length, filler, size);
        }
    }
}

static void stage(char *target, const gs_lines *source, bool swapped, const gs_lines *mask,
                  uint64_t filler) {
    GS_FOR_SIZE(source->element_size, stage_sized, target, *source, swapped, *mask,
                (key_bits)filler);
}
