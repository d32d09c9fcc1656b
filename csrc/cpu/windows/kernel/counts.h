// Counts the cells of each window that are in one state, by running sums. The block is taken as one
// flat array: a sum that runs on past the end of an axis cancels out of every difference.
#pragma once

static void add_stretch(uint32_t *restrict sums, const uint32_t *restrict others, size_t count) {
    for (size_t i = 0; i < count; i++) {
        sums[i] += others[i];
    }
}

// Adds to each entry all those that follow it at multiples of `pitch`.
static void sum_to_end(uint32_t *sums, size_t count, size_t pitch) {
    if (pitch == 1) {
        uint32_t total = 0;
        GS_UNROLLED_BY(4)
        for (size_t i = count; i > 0; i--) {
            total += sums[i - 1];
            sums[i - 1] = total;
        }
        return;
    }
    for (size_t next = count - pitch; next > 0; next -= pitch) {
        add_stretch(sums + next - pitch, sums + next, pitch);
    }
}

// Makes each entry the sum of a window's extent along one axis.
static void sum_along(uint32_t *sums, size_t count, const gs_block_axis *axis) {
    const size_t reach = axis->window.size * axis->pitch;
    sum_to_end(sums, count, axis->pitch);
    for (size_t i = 0; i + reach < count; i++) {
        sums[i] -= sums[i + reach];
    }
}

static void add_run(int32_t *restrict counts, const uint32_t *from_start, const uint32_t *from_end,
                    size_t length) {
    for (size_t i = 0; i < length; i++) {
        counts[i] += (int32_t)(from_start[i] - from_end[i]);
    }
}

static void count_cells(const gs_window_plan *plan, int32_t *counts, const uint8_t *restrict states,
                        uint8_t state, uint32_t *restrict sums) {
    const size_t cells = plan->block_cells;
    for (size_t i = 0; i < cells; i++) {
        sums[i] = states[i] == state;
    }
    // A box is summed across its runs first, so that one of them stands for all.
    for (int axis = 0; plan->is_box && axis < plan->line_axis; axis++) {
        if (plan->axes[axis].window.size > 1) {
            sum_along(sums, cells, &plan->axes[axis]);
        }
    }
    sum_to_end(sums, cells, plan->run_pitch);
    memset(sums + cells, 0, plan->run_pitch * sizeof *sums);
    memset(counts, 0, plan->block_outputs * sizeof *counts);
    const size_t run_count = plan->is_box ? 1 : plan->run_count;
    for (size_t line = 0; line < plan->line_count; line++, counts += plan->line_length) {
        for (const gs_cell_run *run = plan->runs; run < plan->runs + run_count; run++) {
            const uint32_t *start = sums + plan->line_starts[line] + run->offset;
            add_run(counts, start, start + (run->length * plan->run_pitch), plan->line_length);
        }
    }
}

static gs_count_range drop_low_counts(int32_t *counts, size_t count, size_t least) {
    for (size_t i = count; i < count + LANES; i++) {
        counts[i] = counts[0]; // So that a whole last vector changes nothing.
    }
    const vec zero = vec_broadcast(0);
    vec lowest = vec_broadcast(KEY_MAX);
    vec lowest_kept = lowest;
    vec highest = zero;
    for (size_t i = 0; i < count; i += LANES) {
        const vec given = vec_load(counts + i);
        const vec is_low = vec_signs(vec_subtract(given, vec_broadcast((key)least)));
        vec_store(counts + i, given & ~is_low);
        lowest = vec_min(lowest, given);
        lowest_kept = vec_min(lowest_kept, given | (is_low & vec_broadcast(KEY_MAX)));
        highest = vec_max(highest, given & ~is_low);
    }
    key lanes[3][LANES];
    vec_store(lanes[0], lowest);
    vec_store(lanes[1], lowest_kept);
    vec_store(lanes[2], highest);
    gs_count_range range = {SIZE_MAX, 0, false};
    for (size_t lane = 0; lane < LANES; lane++) {
        range.has_zeros |= (size_t)lanes[0][lane] < least;
        range.least = gs_min(range.least, (size_t)lanes[1][lane]);
        range.most = gs_max(range.most, (size_t)lanes[2][lane]);
    }
    return range;
}

static void look_up_ranks(int32_t *restrict ranks, const int32_t *restrict by_count,
                          const int32_t *restrict counts, size_t count) {
    GS_UNROLLED_BY(4)
    for (size_t i = 0; i < count; i++) {
        ranks[i] = by_count[counts[i]];
    }
}
