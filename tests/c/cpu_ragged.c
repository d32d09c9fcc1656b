// Ragged rows, each checked as the plain reference orders it.
#include "cpu_case.h"

#include "cpu/route.h"
#include "cpu/sort/ragged.h"
#include "cpu/thresholds.h"
#include "system/arithmetic.h"

enum {
    MAX_ROWS = 20000
};

typedef struct ragged_trial {
    trial *arrays; // As one row.
    size_t rows;
    ptrdiff_t offsets[MAX_ROWS + 1];
    ptrdiff_t kept_offsets[MAX_ROWS + 1];
} ragged_trial;

static ragged_trial current;

// Some rows are empty, and most are far shorter than the longest.
static void draw_rows(size_t longest, size_t most_keys) {
    const size_t spread = 1 + random_below(gs_bit_width(longest));
    const size_t empty_tenths = random_below(10);
    for (current.rows = 0; current.rows < MAX_ROWS;) {
        const size_t length = random_below(1 + (longest >> random_below(spread)));
        const ptrdiff_t end = current.offsets[current.rows] +
                              (random_below(10) < empty_tenths ? 0 : (ptrdiff_t)length);
        current.offsets[++current.rows] = end ? end : 1;
        if ((size_t)end >= most_keys) {
            break;
        }
    }
}

static void start(sort_case spec, size_t k) {
    for (size_t row = 0; row < current.rows; row++) {
        const size_t length = (size_t)(current.offsets[row + 1] - current.offsets[row]);
        current.kept_offsets[row + 1] = current.kept_offsets[row] + (ptrdiff_t)gs_min(length, k);
    }
    spec.length = (size_t)current.offsets[current.rows];
    spec.keep = (size_t)current.kept_offsets[current.rows];
    spec.in_place &= k == SIZE_MAX;
    spec.carried_size *= k == SIZE_MAX;
    current.arrays = start_trial(spec, NULL);
    gs_cpu_release_memory();
}

static gs_status sort(gs_cancel *cancel) {
    const trial *t = current.arrays;
    const ptrdiff_t count = (ptrdiff_t)current.rows + 1;
    const gs_carried carried = {only_row(&t->carried[0]), only_row(&t->carried[1])};
    const gs_request request = {
        .input = only_row(&t->input),
        .order = t->spec.order,
        .offsets = {(char *)current.offsets, .shape = &count},
        .kept_offsets = {(char *)current.kept_offsets, .shape = &count},
        .values = only_row(&t->values),
        .indices = only_row(&t->indices),
        .carried = &carried,
        .carried_count = t->spec.carried_size != 0,
    };
    return gs_cpu_sort_ragged(&request, cancel);
}

static void check_and_end(void) {
    uint32_t *order = allocate(current.arrays->spec.length * sizeof *order);
    for (size_t row = 0; row < current.rows; row++) {
        const size_t first = (size_t)current.offsets[row];
        const size_t length = (size_t)current.offsets[row + 1] - first;
        // The next row overwrites what this one does not keep.
        uint32_t *own = order + current.kept_offsets[row];
        reference_order(current.arrays, first, length, own);
        for (size_t i = 0; i < length; i++) {
            own[i] += (uint32_t)first;
        }
    }
    check_row(current.arrays, 0, order);
    free(order);
    end_trial(current.arrays);
}

static unsigned routes_of(sort_case spec, size_t k) {
    start(spec, k);
    gs_cpu_watch_routes(GS_ROUTE_ANY);
    CHECK(sort(NULL) == GS_OK);
    check_and_end();
    return gs_cpu_watch_routes(GS_ROUTE_ANY);
}

static void test_random_rows(void) {
    for (unsigned bits = 1; bits <= 15; bits++) {
        draw_rows((size_t)1 << bits, 1 + random_below(30000));
        use_some_threads();
        routes_of(random_case(1, 1), random_below(3) ? SIZE_MAX : 1 + random_below(2 * bits));
    }
}

static void test_each_length_takes_its_route(void) {
    sort_case spec = random_case(1, 1);
    spec.dtype = (gs_dtype){GS_SIGNED, 4, false};
    spec.pattern = RANDOM_BITS;
    gs_set_thread_count(3);
    draw_rows(GS_MAX_SHORT_ROW - 1, 4 * (size_t)GS_CHUNK);
    current.rows = gs_min(current.rows, MAX_ROWS - 2);
    unsigned routes = 1U << GS_ROUTE_BATCH;
    CHECK(routes_of(spec, SIZE_MAX) == routes);

    ptrdiff_t *last = &current.offsets[current.rows++];
    last[1] = last[0] + GS_MAX_SHORT_ROW + 1;
    routes |= 1U << GS_ROUTE_MERGING;
    CHECK(routes_of(spec, SIZE_MAX) == routes);

    last[1] += 8 * (ptrdiff_t)GS_CHUNK;
    CHECK(routes_of(spec, SIZE_MAX) ==
          (routes | (1U << GS_ROUTE_CHUNKS) | (1U << GS_ROUTE_SHARED)));
}

static sort_case in_place(void) {
    sort_case spec = random_case(1, 1);
    spec.wants_values = spec.in_place = true;
    spec.index_size = spec.carried_size = 0;
    spec.order.stable = false;
    return spec;
}

// If every row kept its own values, sorting again gives the result.
static void test_cancelled_sort_in_place_keeps_every_row(void) {
    draw_rows(4 * (size_t)GS_CHUNK, 10 * (size_t)GS_CHUNK);
    start(in_place(), SIZE_MAX);
    gs_set_thread_count(1);
    CHECK(sort(cancel_after(1)) == GS_CANCELLED);
    use_some_threads();
    for (size_t polls = 1; sort(cancel_after(polls)) == GS_CANCELLED;) {
        polls += 1 + (polls / 2);
    }
    check_and_end();
}

static void test_failed_allocations(void) {
    draw_rows(4 * (size_t)GS_CHUNK, 10 * (size_t)GS_CHUNK);
    use_some_threads();
    start(in_place(), SIZE_MAX);
    gs_status status = GS_OUT_OF_MEMORY;
    for (ptrdiff_t allowed = 0; status == GS_OUT_OF_MEMORY; allowed++) {
        gs_cpu_release_memory();
        atomic_store(&allocations_left, allowed);
        status = sort(NULL);
        CHECK((status == GS_OUT_OF_MEMORY) == (atomic_load(&allocations_left) < 0));
    }
    atomic_store(&allocations_left, PTRDIFF_MAX);
    check_and_end();
}

void test_ragged_rows(void) {
    test_random_rows();
    test_each_length_takes_its_route();
    test_cancelled_sort_in_place_keeps_every_row();
    test_failed_allocations();
}
