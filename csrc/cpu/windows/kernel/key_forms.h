// The entry to the methods that keep a window in each lane. Nearly all their time goes on minima
// and maxima, so the keys become 16-bit integers or doubles wherever those are faster to compare.
#pragma once

#include "cpu/windows/kernel/sorted_lanes.h"
#include "cpu/windows/kernel/two_networks.h"

static const gs_lane_kernels on_plain_keys = {select_by_network, select_by_sorted_lanes};

static void run_method(const gs_lane_kernels *kernels, const gs_window_plan *plan, const void *keys,
                       const gs_selection *selections, size_t count, void *scratch) {
    if (plan->method == GS_ROUTE_WINDOW_NETWORK) {
        kernels->select_by_network(plan, keys, selections, count);
    } else {
        kernels->select_by_sorted_lanes(plan, keys, selections, count, scratch);
    }
}

#ifdef NARROW_KERNELS
enum {
    WIDENED_AT_ONCE = 32
};

// Narrow results start halfway along the buffer in which they are widened, so that no wide one
// overwrites a narrow one that is still to be read.
static char *second_half(char *keys, size_t outputs) {
    return keys ? keys + (gs_round_up(outputs, WIDENED_AT_ONCE) * sizeof(int16_t)) : NULL;
}

static void widen(char *keys, size_t outputs) {
    const char *narrow = second_half(keys, outputs);
    for (size_t first = 0; keys && first < outputs; first += WIDENED_AT_ONCE) {
        uint16_t some[WIDENED_AT_ONCE];
        memcpy(some, narrow + (first * sizeof *some), sizeof some);
        GS_UNROLLED_BY(1)
        for (size_t i = 0; i < WIDENED_AT_ONCE; i++) {
            ((key_bits *)keys)[first + i] = (key_bits)some[i] << 16;
        }
    }
}

// Elements of up to 16 bits fill only the upper half of a key, so twice as many fit a vector.
static void select_among_narrow_keys(const gs_window_plan *plan, const key *restrict keys,
                                     const gs_selection *selections, size_t count,
                                     int16_t *restrict narrow) {
    const size_t cells = plan->block_cells;
    for (size_t i = 0; i < cells; i++) {
        narrow[i] = (int16_t)(keys[i] >> 16);
    }
    gs_selection halves[GS_MAX_SELECTIONS] = {0};
    for (size_t i = 0; i < count; i++) {
        halves[i] = selections[i];
        halves[i].keys = second_half(selections[i].keys, plan->block_outputs);
        halves[i].next_keys = second_half(selections[i].next_keys, plan->block_outputs);
    }
    NARROW_KERNELS.select_by_network(plan, narrow, halves, count);
    for (size_t i = 0; i < count; i++) {
        widen(selections[i].keys, plan->block_outputs);
        widen(selections[i].next_keys, plan->block_outputs);
    }
}
#endif

#ifdef DOUBLE_KERNELS
#include "cpu/kernel/double_keys.h"

// Returns false if the keys do not fit.
static bool select_among_doubles(const gs_window_plan *plan, const key *keys,
                                 const gs_selection *selections, size_t count, key *doubles,
                                 void *scratch) {
    const gs_range range = rough_range(keys, plan->block_cells);
    if (!fits_doubles(range)) {
        return false;
    }
    to_doubles(doubles, keys, plan->block_cells, range.low);
    run_method(&DOUBLE_KERNELS, plan, doubles, selections, count, scratch);
    for (const gs_selection *s = selections; s < selections + count; s++) {
        from_doubles((key *)s->keys, plan->block_outputs, range.low);
        from_doubles((key *)s->next_keys, s->next_keys ? plan->block_outputs : 0, range.low);
    }
    return true;
}
#endif

static void select_in_lanes(const gs_window_plan *plan, const void *keys,
                            const gs_selection *selections, size_t count, void *spare,
                            void *scratch) {
    (void)spare;
#if defined(NARROW_KERNELS)
    if (plan->element_size <= 2 && plan->method == GS_ROUTE_WINDOW_NETWORK) {
        select_among_narrow_keys(plan, keys, selections, count, spare);
        return;
    }
#elif defined(DOUBLE_KERNELS)
    if (plan->window_cells >= GS_MIN_CELLS_AS_DOUBLES &&
        select_among_doubles(plan, keys, selections, count, spare, scratch)) {
        return;
    }
#endif
    run_method(&on_plain_keys, plan, keys, selections, count, scratch);
}
