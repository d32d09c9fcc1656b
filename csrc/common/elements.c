#include "common/elements.h"

GS_SPECIALIZED void fill_sized(gs_span span, size_t size, uint64_t bits) {
    size_t done = 0;
    if (span.element_stride == (ptrdiff_t)size) {
        const size_t per_line = GS_CACHE_LINE / size;
        for (; done + per_line <= span.count; done += per_line) {
            for (size_t i = 0; i < per_line; i++) {
                gs_store_bits(span.data + ((done + i) * size), size, bits);
            }
        }
    }
    for (; done < span.count; done++) {
        gs_store_bits(span.data + ((ptrdiff_t)done * span.element_stride), size, bits);
    }
}

void gs_fill_span(gs_span span, size_t size, uint64_t bits) {
    const uint64_t low_byte = bits & UINT8_MAX;
    const uint64_t low_byte_repeated = (low_byte * (UINT64_MAX / UINT8_MAX)) >> (64 - (8 * size));
    if (span.element_stride == (ptrdiff_t)size && bits == low_byte_repeated) {
        memset(span.data, (int)low_byte, span.count * size);
    } else if (size == 1) {
        fill_sized(span, 1, bits);
    } else if (size == 2) {
        fill_sized(span, 2, bits);
    } else if (size == 4) {
        fill_sized(span, 4, bits);
    } else {
        fill_sized(span, 8, bits);
    }
}

GS_SPECIALIZED void copy_sized(gs_span target, const char *source, ptrdiff_t source_step,
                               uint8_t size, bool swapped) {
    const gs_dtype dtype = {.size = size, .swapped = swapped};
    GS_UNROLLED_BY(8)
    for (ptrdiff_t i = 0; i < (ptrdiff_t)target.count; i++) {
        const uint64_t bits = gs_load_bits(source + (i * source_step), size);
        gs_store_bits(target.data + (i * target.element_stride), size,
                      gs_reorder_bytes(bits, dtype));
    }
}

void gs_copy_span(gs_span target, const char *source, ptrdiff_t source_step, gs_dtype dtype) {
    if (target.element_stride == dtype.size && source_step == dtype.size && !dtype.swapped) {
        memcpy(target.data, source, target.count * dtype.size);
    } else if (dtype.size == 1) {
        copy_sized(target, source, source_step, 1, false);
    } else if (dtype.size == 2) {
        copy_sized(target, source, source_step, 2, dtype.swapped);
    } else if (dtype.size == 4) {
        copy_sized(target, source, source_step, 4, dtype.swapped);
    } else {
        copy_sized(target, source, source_step, 8, dtype.swapped);
    }
}
