// The rolling rank in short windows, one to a lane: compares the newest key with every other.
#pragma once

// The last stretch of a line may spill onto the next line's counts, which overwrite it.
static void rank_by_comparisons(const gs_window_plan *plan, const void *keys, gs_standings found) {
    const size_t size = plan->window_cells;
    const size_t pitch = plan->run_pitch;
    const size_t length = plan->line_length;
    for (size_t line = 0; line < plan->line_count; line++) {
        for (size_t x = 0; x < length; x += GS_NETWORK_STRETCH * LANES) {
            const key *start = (const key *)keys + plan->line_starts[line] + x;
            vec own[GS_NETWORK_STRETCH];
            vec less[GS_NETWORK_STRETCH];
            vec greater[GS_NETWORK_STRETCH];
            GS_UNROLLED
            for (size_t j = 0; j < GS_NETWORK_STRETCH; j++) {
                own[j] = vec_load(start + ((size - 1) * pitch) + (j * LANES));
                less[j] = greater[j] = vec_broadcast(0);
            }
            for (size_t i = 0; i + 1 < size; i++) {
                GS_UNROLLED
                for (size_t j = 0; j < GS_NETWORK_STRETCH; j++) {
                    const vec other = vec_load(start + (i * pitch) + (j * LANES));
                    less[j] = vec_count_greater(less[j], own[j], other);
                    greater[j] = vec_count_greater(greater[j], other, own[j]);
                }
            }
            GS_UNROLLED
            for (size_t j = 0; j < GS_NETWORK_STRETCH; j++) {
                const size_t output = (line * length) + x + (j * LANES);
                vec_store((key *)found.less + output, less[j]);
                vec_store((key *)found.not_greater + output,
                          vec_subtract(vec_broadcast((key)size), greater[j]));
            }
        }
    }
}
