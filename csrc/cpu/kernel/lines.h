// Walks the caller's lines.
#pragma once

enum {
    PREFETCH_SIZE = 1024,
    PREFETCH_LINES = 16,
};

// The hardware's prefetcher cannot follow short lines that lie far apart, so this one asks for the
// start of a line that comes a little later.
static inline char *line_at(gs_lines lines, size_t line) {
    const size_t size = lines.length * lines.element_size;
    const size_t later = line + (size <= PREFETCH_SIZE / 4 ? PREFETCH_LINES : PREFETCH_LINES / 4);
    // Past the last line often comes the next strip, and a useless prefetch does no harm.
    if (lines.count > 1) {
        const char *start = lines.data + ((ptrdiff_t)later * lines.row_stride);
        const size_t last = gs_min(size, PREFETCH_SIZE) - 1;
        for (size_t offset = 0; offset < last; offset += GS_CACHE_LINE) {
            GS_PREFETCH(start + offset);
        }
        GS_PREFETCH(start + last);
    }
    return lines.data + ((ptrdiff_t)line * lines.row_stride);
}
