// top_k selects the k least keys of each row, in their input order, and then sorts only those.
//
// Selecting takes several passes, so a long row is first thinned out in one. It is cut into cells,
// and the k cells with the least minima are selected, by this same method. The answer lies within
// them: a key in any other cell is preceded by the k minima of these. That holds with ties too,
// since they go to the earlier cell. The work is the same whatever the data.
//
//     [cell_minima  (select k cells)]  (select k keys)  (a merge sort)
#include "vulkan/select/top_k.h"

#include "vulkan/select/search.h"
#include "vulkan/sort/tiling.h"
#include "vulkan/sort/transpose.h"

extern const gs_shader gs_cell_minima_shader, gs_column_minima_shader, gs_keep_row_shader,
    gs_tally_stretch_shader, gs_keep_stretch_shader;

enum {
    COLUMN_ITEMS = 8, // Loads that each thread of column_minima.comp has in flight.
    TALLY_SIZE = 8,
    SHARED_SEARCH_DISPATCHES = 8, // Roughly.
};

// Cells

static size_t workgroup_capacity(const gs_planner *p) {
    return gs_slots_of(gs_shape_for_keys(p, p->gpu->tuning.select.row));
}

// 0 if cells would not pay. Otherwise there are about as many minima as there are candidates in k
// cells, unless smaller cells let one workgroup hold those candidates.
static size_t choose_cell_size(const gs_planner *p, size_t row_length) {
    const gs_select_tuning *tuning = &p->gpu->tuning.select;
    const bool is_large =
        row_length >= tuning->cell_row && p->rows * row_length >= tuning->cell_work;
    if (row_length <= workgroup_capacity(p) && !is_large) {
        return 0;
    }
    const size_t balanced = (size_t)1 << (gs_ceil_log2((row_length / p->keep) + 1) / 2);
    // cell_minima.comp joins the minima of up to 32 threads.
    size_t size = gs_min(balanced, 32 * (size_t)gs_shape_for_keys(p, tuning->minima).items);
    const size_t fitting = workgroup_capacity(p) / p->keep;
    if (fitting >= tuning->least_cell) {
        size = gs_min(size, gs_floor_power_of_two(fitting));
    }
    // A second search that workgroups share is many dispatches, and needs as much more to gain.
    const gs_candidates cells = {.cell_size = size, .cell_count = p->keep};
    const bool repays =
        !gs_shares_rows(p, cells, 1) ||
        p->rows * row_length >= SHARED_SEARCH_DISPATCHES * (size_t)tuning->cell_work;
    return size >= tuning->least_cell && repays ? size : 0;
}

static gs_candidates add_minima(const gs_planner *p, gs_candidates rows, size_t cell_size) {
    const size_t cells_per_row = gs_ceil_div(rows.row_length, cell_size);
    const size_t cells = p->rows * cells_per_row;
    const size_t elements = p->rows * rows.row_length;
    gs_shape shape = gs_shape_for_keys(p, p->gpu->tuning.select.minima);
    gs_planned_dispatch *planned = NULL;
    if (rows.inner == 1) {
        const size_t groups = p->rows * gs_ceil_div(rows.row_length, gs_slots_of(shape));
        planned = gs_add_dispatch(p, &gs_cell_minima_shader, shape, groups, elements);
    } else {
        shape.items = gs_min(cell_size, COLUMN_ITEMS);
        const size_t groups = gs_ceil_div(cells, shape.threads);
        planned = gs_add_dispatch(p, &gs_column_minima_shader, shape, groups, elements);
    }
    planned->dispatch.kernel.ways = cell_size;
    // Giving both zeros one key, and all NaNs, keeps the order. So it can wait for the minima.
    planned->dispatch.kernel.indexed = false;
    planned->bytes = (elements + cells) * p->dtype.size;

    const gs_location minima = gs_add_table(p, cells * p->dtype.size);
    gs_minima_constants *constants = gs_constants_of(planned);
    *constants = (gs_minima_constants){
        .target = gs_key_target_of(p), .cells_per_row = cells_per_row, .count = cells};
    gs_attach_candidates(p, &constants->source, rows);
    gs_attach(p, &constants->minima, minima, 0);
    return (gs_candidates){.elements = minima, .row_length = cells_per_row, .inner = 1};
}

// Selecting

static gs_keep_constants *describe_keeping(const gs_planner *p, gs_keep_constants *constants,
                                           gs_candidates c) {
    *constants = (gs_keep_constants){.target = gs_key_mapping(p), .k = p->keep};
    gs_attach_candidates(p, &constants->source, c);
    return constants;
}

static gs_keep_constants *add_per_stretch(const gs_planner *p, const gs_shader *shader,
                                          const gs_shared_searches *searches, gs_location tallies) {
    gs_keep_constants *constants =
        describe_keeping(p, gs_add_per_stretch(p, shader, searches), searches->candidates);
    constants->stretch = searches->stretch;
    gs_attach(p, &constants->searches, searches->states, 0);
    gs_attach(p, &constants->tallies, tallies, 0);
    return constants;
}

// Keeps the k least candidates. Returns the last dispatch's target, for the caller to describe.
static gs_target *add_keeping(const gs_planner *p, gs_candidates c) {
    if (!gs_shares_rows(p, c, 1)) {
        gs_keep_constants *constants =
            gs_add_row_searches(p, &gs_keep_row_shader, p->gpu->tuning.select.row, c, 1);
        return &describe_keeping(p, constants, c)->target;
    }
    gs_shared_searches searches = {c, 1, .last_present = UINT64_MAX, .cut_rank = p->keep - 1};
    gs_start_searches(p, &searches);
    gs_finish_searches(p, &searches);
    const size_t stretches = p->rows * gs_ceil_div(gs_candidates_per_row(c), searches.stretch);
    const gs_location tallies = gs_add_table(p, stretches * TALLY_SIZE);
    add_per_stretch(p, &gs_tally_stretch_shader, &searches, tallies);
    return &add_per_stretch(p, &gs_keep_stretch_shader, &searches, tallies)->target;
}

// Returns the candidates that hold the k least keys of `rows`: k cells of each, or else all of it.
static gs_candidates add_thinning(const gs_planner *p, gs_candidates rows) {
    const size_t cell_size = choose_cell_size(p, rows.row_length);
    if (cell_size == 0) {
        return rows;
    }
    gs_candidates minima = add_minima(p, rows, cell_size);
    rows.cells = gs_add_table(p, p->rows * p->keep * sizeof(uint32_t));
    rows.cell_size = cell_size;
    rows.cell_count = p->keep;
    // Another level repays its dispatches only if selecting among its candidates takes just one.
    if (!gs_shares_rows(p, rows, 1)) {
        minima = add_thinning(p, minima);
    }
    gs_target *list = add_keeping(p, minima);
    list->flags |= GS_WRITES_INDICES;
    gs_attach(p, &list->planes.indices, rows.cells, 0);
    return rows;
}

static void add_top_k(gs_planner *p) {
    gs_candidates candidates = add_thinning(p, gs_whole_rows(p));
    if (candidates.cell_count == 0 && candidates.inner > 1) {
        gs_transpose_source(p);
        candidates.elements = p->source.keys;
        candidates.inner = 1;
    }
    gs_target *kept = add_keeping(p, candidates);
    gs_end_pass(p, kept, (gs_row_runs){p->keep, .run = 0}, 1);
    p->block.length = p->keep;
    gs_add_merge_sort(p);
}

// Sorting a short row whole takes one dispatch, and little more time than selecting from it.
static bool sorting_is_faster(const gs_planner *p) {
    const gs_select_tuning *tuning = &p->gpu->tuning.select;
    const size_t length = p->block.length;
    return gs_row_fits_tile(p) && (length < tuning->top_k_row || 2 * p->keep > length ||
                                   p->rows * length < tuning->top_k_work);
}

void gs_plan_top_k(gs_plan *plan, const gs_gpu *gpu, const gs_request *sort) {
    gs_planner p = gs_planner_for(plan, gpu, sort);
    if (p.keep == p.block.length || sorting_is_faster(&p)) {
        gs_add_merge_sort(&p);
    } else {
        add_top_k(&p);
    }
}

void gs_plan_top_k_of_segments(gs_plan *plan, const gs_gpu *gpu, const gs_request *sort,
                               gs_segments segments) {
    gs_planner p = gs_planner_for_segments(plan, gpu, sort, segments);
    p.keep = segments.most_kept;
    // Every segment must have k elements. All of a class are longer than half of its longest.
    if (p.keep == 0 || 2 * p.keep > segments.longest || sorting_is_faster(&p)) {
        gs_plan_segments(plan, gpu, sort, segments);
    } else {
        add_top_k(&p);
    }
}
