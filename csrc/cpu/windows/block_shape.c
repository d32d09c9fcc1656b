// Chooses the order of a block's axes, and its extent along each.
//
// The halo of a block is its cells beyond one for each output: size - 1 along each axis. A block
// grows, up to a budget of cells, along whichever axis has the most halo for its outputs.
#include "cpu/kernels.h"
#include "cpu/windows/plan.h"
#include "cpu/windows/thresholds.h"

static bool is_filtered(const gs_block_axis *axis) {
    return axis->window.size > 1;
}

static size_t cells_along(const gs_block_axis *axis) {
    return axis->outputs + axis->window.size - 1;
}

// A block's number of cells, counting only the axes from `first` on.
static size_t cells_from(const gs_window_plan *plan, int first) {
    size_t cells = 1;
    for (int axis = first; axis < plan->ndim; axis++) {
        cells *= cells_along(&plan->axes[axis]);
    }
    return cells;
}

// The order of the axes ---------------------------------------------------------------------------

static void move_to_end(gs_window_plan *plan, int axis) {
    const gs_block_axis moved = plan->axes[axis];
    for (; axis + 1 < plan->ndim; axis++) {
        plan->axes[axis] = plan->axes[axis + 1];
    }
    plan->axes[axis] = moved;
}

static int find_line_axis(const gs_window_plan *plan) {
    for (int axis = plan->ndim - 1; axis >= 0; axis--) {
        if (is_filtered(&plan->axes[axis])) {
            return axis;
        }
    }
    return plan->ndim - 1;
}

// The product of the lengths from `first` on.
static size_t elements_from(const gs_window_plan *plan, int first) {
    size_t elements = 1;
    for (int axis = first; axis < plan->ndim; axis++) {
        elements *= plan->axes[axis].length;
    }
    return elements;
}

// The longest of the axes from `first` on. The last one wins a tie.
static int longest_axis(const gs_window_plan *plan, int first) {
    int longest = first;
    for (int axis = first; axis < plan->ndim; axis++) {
        longest = plan->axes[axis].length >= plan->axes[longest].length ? axis : longest;
    }
    return longest;
}

// The methods that sort need the filtered axes together at the end. Returns the first of them.
static int order_for_sorting(gs_window_plan *plan, size_t lanes) {
    int first = plan->ndim;
    for (int axis = 0; axis < first;) {
        if (is_filtered(&plan->axes[axis])) {
            move_to_end(plan, axis);
            first--;
        } else {
            axis++;
        }
    }
    first -= first == plan->ndim;
    if (gs_last_axis(plan)->length < lanes) {
        move_to_end(plan, longest_axis(plan, first));
    }
    return first;
}

// In the method of sorted lanes, each lane follows one series. If the axes after the window's can
// fill a vector, the lanes take neighbouring series. Otherwise the window's axis comes last, and
// they take stretches of one series.
static void order_for_sorted_lanes(gs_window_plan *plan, size_t lanes) {
    const int line_axis = find_line_axis(plan);
    if (elements_from(plan, line_axis + 1) >= lanes) {
        return;
    }
    move_to_end(plan, line_axis);
    const gs_block_axis *series = gs_last_axis(plan);
    const bool is_short = series->length < GS_WINDOWS_PER_LANE * series->window.size * lanes;
    for (int axis = plan->ndim - 2; is_short && axis >= 0; axis--) {
        if (plan->axes[axis].length >= lanes) {
            move_to_end(plan, axis);
            return;
        }
    }
}

// The other methods take the axes as they lie in memory, unless that makes the lines very short.
static void order_for_shifted_loads(gs_window_plan *plan, size_t lanes) {
    if (elements_from(plan, find_line_axis(plan)) < GS_NETWORK_STRETCH * lanes) {
        move_to_end(plan, longest_axis(plan, 0));
    }
}

// The extents -------------------------------------------------------------------------------------

typedef struct growth {
    int first_axis;   // The earlier ones neither grow nor count.
    size_t budget;    // In cells.
    size_t granule;   // The last axis has a multiple of this many outputs.
    size_t line_cost; // Counts as more halo on the last axis.
} growth;

static size_t granule_of(const gs_window_plan *plan, int axis, growth g) {
    return axis == plan->ndim - 1 ? g.granule : 1;
}

// The most outputs that one axis can have while the others stay as they are.
static size_t most_outputs(const gs_window_plan *plan, int axis, growth g, size_t cells) {
    const gs_block_axis *own = &plan->axes[axis];
    const size_t granule = granule_of(plan, axis, g);
    const size_t room = g.budget / (cells / cells_along(own));
    const size_t fitting = room > cells_along(own) ? room - (own->window.size - 1) : own->outputs;
    return gs_min(fitting / granule * granule, gs_round_up(own->length, granule));
}

// Returns false if no axis can grow. Of axes with no halo, the last grows first.
static bool grow_once(gs_window_plan *plan, growth g) {
    const size_t cells = cells_from(plan, g.first_axis);
    int best = -1;
    double most_halo = 0;
    for (int axis = g.first_axis; axis < plan->ndim; axis++) {
        const gs_block_axis *own = &plan->axes[axis];
        const size_t halo = own->window.size - 1 + (axis == plan->ndim - 1 ? g.line_cost : 0);
        const double halo_per_output = (double)halo / (double)own->outputs;
        if (halo_per_output >= most_halo && most_outputs(plan, axis, g, cells) > own->outputs) {
            best = axis;
            most_halo = halo_per_output;
        }
    }
    if (best >= 0) {
        size_t *outputs = &plan->axes[best].outputs;
        const size_t larger = gs_round_up(*outputs + 1 + (*outputs / 4), granule_of(plan, best, g));
        *outputs = gs_min(larger, most_outputs(plan, best, g, cells));
    }
    return best >= 0;
}

// Shrinks a block so that the last one along an axis is about as full as the others.
static void even_out(gs_block_axis *axis, size_t granule) {
    const size_t blocks = gs_ceil_div(axis->length, axis->outputs);
    axis->outputs = gs_round_up(gs_ceil_div(axis->length, blocks), granule);
}

static void grow(gs_window_plan *plan, growth g) {
    for (int axis = g.first_axis; axis < plan->ndim; axis++) {
        plan->axes[axis].outputs = granule_of(plan, axis, g);
    }
    while (grow_once(plan, g)) {
    }
    for (int axis = g.first_axis; axis < plan->ndim; axis++) {
        even_out(&plan->axes[axis], granule_of(plan, axis, g));
    }
}

// A budget of about `boxes` windows, and at least `least` cells.
static size_t budget_for(const gs_window_plan *plan, size_t boxes, size_t least) {
    size_t box_cells = 1;
    for (int axis = 0; axis < plan->ndim; axis++) {
        box_cells *= plan->axes[axis].window.size;
    }
    // The sort is at its best on powers of two, which matters while a tile fits the cache.
    const size_t cells = boxes * box_cells;
    const size_t roomy = cells <= GS_CHUNK ? gs_ceil_power_of_two(cells) : cells;
    return gs_max(gs_min(gs_max(roomy, least), GS_MAX_ROOMY_TILE), 2 * box_cells);
}

static void shape_unsorted_blocks(gs_window_plan *plan, size_t lanes) {
    const bool slides = plan->method == GS_ROUTE_WINDOW_SORTED_LANES;
    if (slides) {
        order_for_sorted_lanes(plan, lanes);
    } else {
        order_for_shifted_loads(plan, lanes);
    }
    const size_t granule = slides ? lanes : GS_NETWORK_STRETCH * lanes;
    // Each lane must first fill its window, so sorted lanes gain most from a long window axis.
    grow(plan,
         (growth){
             .budget = budget_for(plan, slides ? GS_WINDOWS_PER_LANE * lanes : 4, GS_WINDOW_BLOCK),
             .granule = gs_last_axis(plan)->length >= granule ? granule : 1,
             .line_cost = slides ? GS_LINE_COST / 8 : GS_LINE_COST,
         });
}

// A large tile is searched in bands, and is a whole plane. Small ones share a plane, so that the
// halo between them is read once.
static void add_tiles(gs_window_plan *plan, int first_filtered, size_t lanes) {
    gs_block_axis *last = &plan->axes[plan->ndim - 1];
    const size_t tile_cells = cells_from(plan, first_filtered);
    size_t band_size = tile_cells;
    plan->bitsets.tile_outputs = last->outputs;
    plan->bitsets.has_bands = tile_cells > 2 * GS_MAX_SEARCHED_TILE;
    if (plan->bitsets.has_bands) {
        const size_t root = (size_t)1 << (gs_ceil_log2(GS_BAND_SQUARED_PER_CELL * tile_cells) / 2);
        // A band has a set for every row. The second bound keeps those to 8 bytes for each cell.
        band_size = gs_min(root, 64 * cells_along(last));
    } else {
        last->outputs *= gs_max(GS_WINDOW_BLOCK / tile_cells, 1);
        even_out(last, last->length > last->outputs ? plan->bitsets.tile_outputs : lanes);
    }
    plan->bitsets.band_size = gs_round_up(band_size, 128);
}

// If neighbours in memory belong to different planes, a block takes enough planes to use whole
// cache lines.
static void add_planes(gs_window_plan *plan, int first_filtered) {
    const size_t plane_cells = cells_from(plan, first_filtered);
    size_t planes = GS_WINDOW_BLOCK / plane_cells;
    if (first_filtered > 0 && gs_magnitude(plan->axes[first_filtered - 1].strides[0]) <
                                  gs_magnitude(gs_last_axis(plan)->strides[0])) {
        planes = gs_max(planes, gs_min(GS_BYTES_ACROSS_PLANES / plan->element_size,
                                       GS_MAX_BLOCK_OF_PLANES / plane_cells));
    }
    for (int axis = first_filtered - 1; axis >= 0 && planes > 1; axis--) {
        gs_block_axis *own = &plan->axes[axis];
        own->outputs = gs_min(planes, own->length);
        planes /= own->outputs;
        even_out(own, 1);
    }
}

static size_t outputs_from(const gs_window_plan *plan, int first) {
    size_t outputs = 1;
    for (int axis = first; axis < plan->ndim; axis++) {
        outputs *= plan->axes[axis].outputs;
    }
    return outputs;
}

// A tile is about twice as long as the window on each axis, or in a series a few times.
static size_t tile_budget(const gs_window_plan *plan, int first_filtered) {
    const size_t axes = (size_t)(plan->ndim - first_filtered);
    const size_t boxes = axes == 1 ? GS_WINDOWS_PER_SERIES_TILE : (size_t)1 << gs_min(axes, 4);
    return budget_for(plan, boxes, GS_MIN_WINDOW_TILE);
}

// A larger tile makes each window slower to search, but spends less of its sort on the halo.
static void shape_tile_for_bitsets(gs_window_plan *plan, int first_filtered, size_t lanes) {
    growth g = {first_filtered, tile_budget(plan, first_filtered), .granule = lanes};
    if (plan->is_box && g.budget > GS_MAX_SEARCHED_TILE) {
        g.budget = gs_max(g.budget, GS_MIN_BANDED_TILE);
    }
    grow(plan, g);
    while (2 * g.budget <= GS_MAX_SEARCHED_TILE &&
           cells_from(plan, first_filtered) >
               GS_CELLS_PER_OUTPUT * outputs_from(plan, first_filtered)) {
        g.budget *= 2;
        grow(plan, g);
    }
}

// Returns the first axis of a plane.
static int shape_sorted_blocks(gs_window_plan *plan) {
    const size_t lanes = gs_cpu_kernels_for(sizeof(uint32_t))->lanes;
    const int first = order_for_sorting(plan, lanes);
    if (plan->method == GS_ROUTE_WINDOW_BITSETS) {
        shape_tile_for_bitsets(plan, first, lanes);
        add_tiles(plan, first, lanes);
    } else {
        // The cursor must fill a whole window at the start of each line.
        const size_t line_cost = GS_LINE_COST * gs_last_axis(plan)->window.size;
        grow(plan, (growth){first, tile_budget(plan, first), .granule = 1, line_cost});
    }
    if (!plan->bitsets.has_bands) {
        add_planes(plan, first);
    }
    return first;
}

void gs_shape_blocks(gs_window_plan *plan) {
    assert(plan->ndim > 0 && plan->ndim <= GS_MAX_DIMS + 1);
    for (int axis = 0; axis < plan->ndim; axis++) {
        plan->axes[axis].outputs = 1;
    }
    int first_in_plane = 0;
    if (gs_method_sorts(plan->method)) {
        first_in_plane = shape_sorted_blocks(plan);
    } else {
        shape_unsorted_blocks(plan, gs_window_lanes(plan, plan->method));
    }

    plan->line_axis = find_line_axis(plan);
    plan->block_count = plan->block_cells = plan->block_outputs = 1;
    for (int axis = plan->ndim - 1; axis >= 0; axis--) {
        gs_block_axis *own = &plan->axes[axis];
        own->cells = cells_along(own);
        own->pitch = plan->block_cells;
        plan->block_cells *= own->cells;
        plan->block_outputs *= own->outputs;
        plan->block_count *= gs_ceil_div(own->length, own->outputs);
    }
    plan->run_pitch = plan->axes[plan->line_axis].pitch;
    plan->line_length = plan->axes[plan->line_axis].outputs * plan->run_pitch;
    plan->line_count = plan->block_outputs / plan->line_length;
    plan->plane_cells = cells_from(plan, first_in_plane);
    plan->plane_count = plan->block_cells / plan->plane_cells;
    plan->plane_lines = plan->line_count / plan->plane_count;
}
