#include "vulkan/select/search.h"

extern const gs_shader gs_fill_shader, gs_radix_count_shader, gs_radix_narrow_shader;

enum {
    LEAST_THREADS = 32,    // A stripe of shaders/lib/stripes.glsl.
    MOST_BINS = 2048,      // Three digits then cover 32 bits.
    BINS_PER_THREAD = 8,   // Clearing and scanning more costs more than the rounds that it saves.
    MOST_STRETCHES = 2048, // In a row. keep_stretch.comp adds up a tally for each.
    // Shared memory besides the histograms: for scans, and for compaction.glsl.
    SHARED_BYTES_PER_THREAD = 21,
};

// The kernels' own specialization constants.
enum {
    HAS_CELLS,
    FITS_TILE
};

gs_candidates gs_whole_rows(const gs_planner *p) {
    return (gs_candidates){.elements = p->source.keys,
                           .spans = p->segments,
                           .row_length = p->block.length,
                           .inner = p->block.inner};
}

gs_shape gs_shape_for_keys(const gs_planner *p, gs_shape tuned) {
    return (gs_shape){tuned.threads, p->dtype.size == 8 ? tuned.items / 2 : tuned.items};
}

void gs_attach_candidates(const gs_planner *p, gs_candidate_rows *fields, gs_candidates c) {
    *fields = (gs_candidate_rows){.row_length = c.row_length,
                                  .inner = c.inner,
                                  .cell_bits = c.cell_count ? gs_ceil_log2(c.cell_size) : 0,
                                  .cell_count = c.cell_count};
    gs_attach(p, &fields->elements, c.elements, 0);
    gs_attach(p, &fields->spans, c.spans, 0);
    gs_attach(p, &fields->cells, c.cells, 0);
}

gs_key_target gs_key_target_of(const gs_planner *p) {
    const gs_target mapping = gs_key_mapping(p);
    return (gs_key_target){.flip = mapping.flip, .bias = mapping.bias, .flags = mapping.flags};
}

bool gs_shares_rows(const gs_planner *p, gs_candidates c, size_t searches_per_row) {
    const gs_select_tuning *tuning = &p->gpu->tuning.select;
    return gs_candidates_per_row(c) > 2 * (size_t)tuning->stretch &&
           p->rows * searches_per_row < tuning->busy_groups;
}

static gs_shape stream_shape(const gs_planner *p) {
    return gs_shape_for_keys(p, p->gpu->tuning.select.stream);
}

// As many as are wanted, if two histograms of them fit. Never fewer than there are threads.
static size_t fitting_bins(const gs_planner *p, size_t threads, size_t wanted) {
    size_t bins = gs_min(wanted, MOST_BINS);
    while (bins > threads &&
           !gs_workgroup_fits(p->gpu, threads, (8 * bins) + (SHARED_BYTES_PER_THREAD * threads))) {
        bins /= 2;
    }
    return bins;
}

// Adds a kernel that reads every candidate once for each search.
static gs_planned_dispatch *add_reader(const gs_planner *p, const gs_shader *shader, gs_shape shape,
                                       size_t groups, gs_candidates c, size_t searches_per_row) {
    const size_t count = p->rows * gs_candidates_per_row(c);
    gs_planned_dispatch *planned =
        gs_add_dispatch(p, shader, shape, groups, count * searches_per_row);
    gs_use_subgroups(p);
    planned->dispatch.kernel.own[HAS_CELLS] = c.cell_count != 0;
    planned->bytes = count * p->dtype.size;
    return planned;
}

// One workgroup to a search

// The fewest threads that hold the row, since a round costs each thread the same whatever it holds.
// Items go in quarters of the tuned number, which keeps the pipelines few.
gs_shape gs_row_search_shape(const gs_planner *p, gs_shape largest, gs_candidates c) {
    largest = gs_shape_for_keys(p, largest);
    const size_t count = gs_candidates_per_row(c);
    if (count > gs_slots_of(largest)) {
        return stream_shape(p);
    }
    const size_t least = gs_max(LEAST_THREADS, gs_shuffle_lanes(p->gpu, largest.threads));
    const size_t threads = gs_max(gs_ceil_power_of_two(gs_ceil_div(count, largest.items)), least);
    return (gs_shape){threads, gs_round_up(gs_ceil_div(count, threads), largest.items / 4)};
}

void *gs_add_row_searches(const gs_planner *p, const gs_shader *shader, gs_shape largest,
                          gs_candidates c, size_t searches_per_row) {
    const gs_shape shape = gs_row_search_shape(p, largest, c);
    gs_planned_dispatch *planned =
        add_reader(p, shader, shape, p->rows * searches_per_row, c, searches_per_row);
    planned->dispatch.kernel.ways = fitting_bins(p, shape.threads, BINS_PER_THREAD * shape.threads);
    planned->dispatch.kernel.own[FITS_TILE] = gs_candidates_per_row(c) <= gs_slots_of(shape);
    return gs_constants_of(planned);
}

// Several workgroups to a search

static size_t shared_bins(const gs_planner *p) {
    return fitting_bins(p, stream_shape(p).threads, MOST_BINS);
}

void *gs_add_per_stretch(const gs_planner *p, const gs_shader *shader,
                         const gs_shared_searches *searches) {
    const gs_candidates c = searches->candidates;
    const size_t groups =
        p->rows * searches->per_row * gs_ceil_div(gs_candidates_per_row(c), searches->stretch);
    gs_planned_dispatch *planned =
        add_reader(p, shader, stream_shape(p), groups, c, searches->per_row);
    planned->dispatch.kernel.ways = shared_bins(p);
    return gs_constants_of(planned);
}

static void describe_round(const gs_planner *p, gs_radix_constants *constants,
                           const gs_shared_searches *searches, bool is_first) {
    *constants = (gs_radix_constants){.target = gs_key_target_of(p),
                                      .last_present = searches->last_present,
                                      .rows = p->rows,
                                      .searches_per_row = searches->per_row,
                                      .stretch = searches->stretch,
                                      .is_first_round = is_first,
                                      .cut_rank = searches->cut_rank};
    gs_attach_candidates(p, &constants->source, searches->candidates);
    gs_attach(p, &constants->searches, searches->states, 0);
    gs_attach(p, &constants->histograms, searches->histograms, 0);
}

static void add_count(const gs_planner *p, const gs_shared_searches *searches, bool is_first) {
    describe_round(p, gs_add_per_stretch(p, &gs_radix_count_shader, searches), searches, is_first);
}

static void add_narrow(const gs_planner *p, const gs_shared_searches *searches, bool is_first) {
    const size_t count = p->rows * searches->per_row;
    gs_planned_dispatch *planned =
        gs_add_dispatch(p, &gs_radix_narrow_shader, stream_shape(p), count, count * shared_bins(p));
    gs_use_subgroups(p);
    planned->dispatch.kernel.ways = shared_bins(p);
    describe_round(p, gs_constants_of(planned), searches, is_first);
}

static gs_location add_zeros(const gs_planner *p, size_t bytes) {
    const gs_location table = gs_add_table(p, bytes);
    const gs_shape shape = p->gpu->tuning.fill;
    const size_t blocks = gs_ceil_div(bytes, GS_FILL_BLOCK);
    gs_fill_constants *fill = gs_constants_of(gs_add_dispatch(
        p, &gs_fill_shader, shape, gs_ceil_div(blocks, gs_slots_of(shape)), blocks));
    *fill = (gs_fill_constants){.blocks = blocks};
    gs_attach(p, &fill->target, table, 0);
    return table;
}

void gs_start_searches(const gs_planner *p, gs_shared_searches *searches) {
    const size_t count = p->rows * searches->per_row;
    const size_t histogram_bytes = count * 2 * shared_bins(p) * sizeof(uint32_t);
    const size_t share = gs_ceil_div(gs_candidates_per_row(searches->candidates), MOST_STRETCHES);
    searches->stretch =
        gs_round_up(gs_max(share, p->gpu->tuning.select.stretch), gs_slots_of(stream_shape(p)));
    searches->histograms = add_zeros(p, histogram_bytes + (count * GS_SEARCH_SIZE));
    searches->states = searches->histograms;
    searches->states.offset += histogram_bytes;
    add_count(p, searches, true);
}

void gs_finish_searches(const gs_planner *p, const gs_shared_searches *searches) {
    // No digit crosses from one 32-bit word of a key to the other.
    const size_t words = gs_ceil_div(p->dtype.size, 4);
    const size_t rounds =
        words * gs_ceil_div(8 * p->dtype.size / words, gs_ceil_log2(shared_bins(p)));
    add_narrow(p, searches, true);
    for (size_t round = 1; round < rounds; round++) {
        add_count(p, searches, false);
        add_narrow(p, searches, false);
    }
}
