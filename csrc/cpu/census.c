#include "cpu/census.h"

#include "system/arithmetic.h"

typedef struct write_job {
    gs_matrix target;
    gs_census census;
} write_job;

static void write_share(void *context, size_t begin, size_t end, const gs_team *self) {
    (void)self;
    const gs_matrix target = ((const write_job *)context)->target;
    const gs_census census = ((const write_job *)context)->census;
    const size_t size = target.dtype.size;
    const gs_run ends = {(const char *)census.ends, census.count};
    for (size_t i = gs_count_up_to(ends, sizeof(size_t), (int64_t)begin); begin < end; i++) {
        const size_t count = gs_min(census.ends[i], end) - begin;
        const uint64_t bits = gs_load_bits(census.values + (i * size), size);
        gs_fill_span((gs_span){gs_stretch(target, begin, count).data, target.step, count}, size,
                     gs_reorder_bytes(bits, target.dtype));
        begin += count;
    }
}

void gs_write_census(const gs_rows *rows, gs_matrix target, gs_census census, const gs_team *team) {
    write_job job = {target, census};
    const gs_team writers = gs_rows_in_place(rows) ? gs_uncancellable(team) : *team;
    gs_team_run(&writers, target.length, gs_team_share(team, target.length, 1), write_share, &job);
}
