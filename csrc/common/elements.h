// Access to elements of any size, alignment and byte order, as plain bits.
#pragma once

#include "common/region.h"

#include <string.h>

enum {
    GS_CACHE_LINE = 64
};

GS_SPECIALIZED uint64_t gs_load_bits(const void *element, size_t size) {
    uint8_t bits8 = 0;
    uint16_t bits16 = 0;
    uint32_t bits32 = 0;
    uint64_t bits64 = 0;
    switch (size) {
    case 1:
        memcpy(&bits8, element, 1);
        return bits8;
    case 2:
        memcpy(&bits16, element, 2);
        return bits16;
    case 4:
        memcpy(&bits32, element, 4);
        return bits32;
    default:
        memcpy(&bits64, element, 8);
        return bits64;
    }
}

GS_SPECIALIZED void gs_store_bits(void *element, size_t size, uint64_t bits) {
    const uint8_t bits8 = (uint8_t)bits;
    const uint16_t bits16 = (uint16_t)bits;
    const uint32_t bits32 = (uint32_t)bits;
    switch (size) {
    case 1:
        memcpy(element, &bits8, 1);
        break;
    case 2:
        memcpy(element, &bits16, 2);
        break;
    case 4:
        memcpy(element, &bits32, 4);
        break;
    default:
        memcpy(element, &bits, 8);
        break;
    }
}

// Converts between the dtype's byte order and the host's.
GS_SPECIALIZED uint64_t gs_reorder_bytes(uint64_t bits, gs_dtype dtype) {
    return dtype.swapped ? GS_SWAP_BYTES(bits) >> (64 - (8 * dtype.size)) : bits;
}

void gs_fill_span(gs_span span, size_t size, uint64_t bits);

// Copies `target.count` elements, reversing the bytes of each if `dtype.swapped`.
void gs_copy_span(gs_span target, const char *source, ptrdiff_t source_step, gs_dtype dtype);
