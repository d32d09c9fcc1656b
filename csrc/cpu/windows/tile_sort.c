// Sorts the tiles of a block. Most are small, and sorted by prefixes; see kernel/prefix_sort.h.
// The rest go to the CPU's general sort.
#include "cpu/cpu.h"
#include "cpu/windows/block.h"
#include "cpu/windows/thresholds.h"

gs_window_tile gs_window_tile_at(const gs_window_block *block, size_t first, size_t rows,
                                 size_t width, size_t pitch) {
    const gs_window_plan *plan = &block->job->plan;
    // All tiles of a plane use the indices of the widest, since they share its prefixes.
    const size_t widest = plan->method == GS_ROUTE_WINDOW_BITSETS ? gs_tile_width(plan) : width;
    return (gs_window_tile){
        .keys = block->keys + (first * block->job->key_size),
        .pitch = pitch,
        .rows = rows,
        .width = width,
        .column_bits = (unsigned)gs_ceil_log2(widest),
        .indices = block->tile_indices,
        .sorted = block->tile_keys,
    };
}

static unsigned index_bits_of(const gs_window_tile *tile) {
    return (unsigned)gs_max(gs_ceil_log2(tile->rows) + tile->column_bits, 1);
}

// A key of up to 16 bits is its own prefix.
static bool needs_prefixes(const gs_window_job *job) {
    return job->input->dtype.size > 2;
}

void gs_prepare_tiles(const gs_window_block *block, const gs_window_tile *first) {
    const gs_window_job *job = block->job;
    const unsigned index_bits = index_bits_of(first);
    if (needs_prefixes(job) && index_bits <= GS_MAX_TILE_INDEX_BITS) {
        job->kernels->make_prefixes(block->prefixes, first->keys, first->rows * first->pitch,
                                    index_bits, &job->special);
    }
}

static gs_status sort_in_full(const gs_window_block *block, const gs_window_tile *tile) {
    const size_t size = block->job->key_size;
    const size_t row_size = tile->width * size;
    const ptrdiff_t count = (ptrdiff_t)(tile->rows * tile->width);
    const bool is_dense = tile->width == tile->pitch;
    for (size_t row = 0; row < tile->rows && !is_dense; row++) {
        memcpy(block->spare + (row * row_size), tile->keys + (row * tile->pitch * size), row_size);
    }
    const gs_dtype key_dtype = {GS_SIGNED, (uint8_t)size, false};
    const gs_dtype index_dtype = {GS_SIGNED, sizeof *tile->indices, false};
    const ptrdiff_t key_stride = key_dtype.size;
    const ptrdiff_t index_stride = index_dtype.size;
    const gs_request request = {
        .input = {is_dense ? (char *)tile->keys : block->spare, NULL, key_dtype, 1, &count,
                  &key_stride},
        .values = {tile->sorted, NULL, key_dtype, 1, &count, &key_stride},
        .indices = {(char *)tile->indices, NULL, index_dtype, 1, &count, &index_stride},
    };
    gs_rows rows;
    gs_rows_from_request(&rows, &request, block->self->cancel);
    gs_note_route(GS_ROUTE_WINDOW_FULL_SORT);
    GS_TRY(gs_cpu_sort_alone(&rows, block->self->worker));

    const uint32_t width = (uint32_t)tile->width;
    for (ptrdiff_t i = 0; i < count && tile->rows > 1; i++) {
        const uint32_t offset = tile->indices[i];
        tile->indices[i] = (offset / width << tile->column_bits) | (offset % width);
    }
    return GS_OK;
}

gs_status gs_sort_window_tile(const gs_window_block *block, const gs_window_tile *tile,
                              size_t column) {
    const gs_window_job *job = block->job;
    const unsigned index_bits = index_bits_of(tile);
    if (index_bits > GS_MAX_TILE_INDEX_BITS) {
        return sort_in_full(block, tile);
    }
    const int32_t *prefixes = needs_prefixes(job) ? block->prefixes + column : NULL;
    return job->kernels->sort_by_prefixes(tile, prefixes, index_bits, block->spare)
               ? GS_OK
               : sort_in_full(block, tile);
}
