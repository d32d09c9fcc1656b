// searchsorted and isin on each route. A position is checked against the two keys around it.
#include "cpu_case.h"

#include "common/region.h"
#include "cpu/route.h"
#include "cpu/thresholds.h"
#include "ops/isin.h"
#include "ops/searchsorted.h"

static const gs_dtype int64 = {GS_SIGNED, 8, false};

typedef struct search_trial {
    trial *keys;
    trial *queries;
    uint32_t *order; // The stable order of each row of keys, row after row.
} search_trial;

static search_trial start_search(size_t rows, size_t length, size_t count) {
    sort_case keys = random_case(rows, length);
    sort_case queries = random_case(rows, count);
    keys.order.descending = false;
    queries.dtype = keys.dtype;
    queries.pattern = random_below(2) ? keys.pattern : queries.pattern;
    const search_trial s = {start_trial(keys, NULL), start_trial(queries, NULL),
                            allocate(rows * length * sizeof(uint32_t))};
    for (size_t row = 0; row < rows; row++) {
        reference_order(s.keys, row * length, length, s.order + (row * length));
    }
    use_some_threads();
    return s;
}

static void end_search(search_trial s) {
    end_trial(s.keys);
    end_trial(s.queries);
    free(s.order);
}

static uint64_t key_of_rank(search_trial s, size_t row, size_t rank) {
    const size_t first = row * s.keys->spec.length;
    return s.keys->original[first + s.order[first + rank]];
}

// Compares the key of a rank with a query.
static int compare(search_trial s, size_t row, size_t rank, size_t query) {
    const uint64_t bits = s.queries->original[(row * s.queries->spec.length) + query];
    return compare_elements(s.keys, key_of_rank(s, row, rank), bits);
}

// Runs the call with no memory, then cancelled ever later, and at last to its end.
static void run(const gs_call *call, gs_check_function *check, gs_run_function *function) {
    CHECK(check(call) == GS_OK);
    gs_cpu_release_memory();
    atomic_store(&allocations_left, 0);
    CHECK(function(&(gs_job){.call = call}) == GS_OUT_OF_MEMORY);
    atomic_store(&allocations_left, PTRDIFF_MAX);
    gs_status status = GS_CANCELLED;
    for (size_t polls = 0; status == GS_CANCELLED; polls += 1 + (8 * polls)) {
        status = function(&(gs_job){.call = call, .cancel = cancel_after(polls)});
    }
    CHECK(status == GS_OK);
}

static void test_positions(size_t rows, size_t length, size_t count) {
    const search_trial s = start_search(rows, length, count);
    const bool is_right = random_below(2);
    const bool has_sorter = random_below(2);
    operand sorter;
    operand positions;
    start_operand(&sorter, int64, (layout)random_below(LAYOUT_COUNT), rows, length);
    start_operand(&positions, int64, random_below(2) ? ALONG : ACROSS, rows, count);
    gs_call call = {"searchsorted",
                    {s.keys->input.array, s.queries->input.array},
                    {positions.array},
                    {{.integer = is_right}},
                    .axis = 1};

    // The keys are not sorted yet, but that must do no harm.
    run(&call, gs_check_searchsorted, gs_cpu_searchsorted);
    for (size_t i = 0; i < rows * count; i++) {
        CHECK(get(&positions, i / count, i % count) <= length);
    }

    for (size_t i = 0; i < rows * length; i++) {
        put(has_sorter ? &sorter : &s.keys->input, i / length, i % length,
            has_sorter ? s.order[i] : key_of_rank(s, i / length, i % length));
    }
    call.inputs[GS_SEARCH_SORTER] = has_sorter ? sorter.array : (gs_array){0};
    run(&call, gs_check_searchsorted, gs_cpu_searchsorted);
    for (size_t i = 0; i < rows * count; i++) {
        const size_t position = get(&positions, i / count, i % count);
        CHECK(position <= length);
        CHECK(position == 0 || compare(s, i / count, position - 1, i % count) < is_right);
        CHECK(position == length || compare(s, i / count, position, i % count) >= is_right);
    }
    free(sorter.allocation);
    free(positions.allocation);
    end_search(s);
}

static void test_membership(size_t length, size_t count) {
    const search_trial s = start_search(1, length, count);
    operand found;
    start_operand(&found, (gs_dtype){GS_UNSIGNED, 1, false}, ALONG, 1, count);
    const gs_call call = {"isin",
                          {only_row(&s.queries->input), only_row(&s.keys->input)},
                          {only_row(&found)},
                          .axis = 0};
    run(&call, gs_check_isin, gs_cpu_isin);
    for (size_t i = 0; i < count; i++) {
        size_t low = 0;
        for (size_t high = length - 1; low < high;) {
            const size_t middle = (low + high) / 2;
            const bool is_below = compare(s, 0, middle, i) < 0;
            low = is_below ? middle + 1 : low;
            high = is_below ? high : middle;
        }
        CHECK(get(&found, 0, i) == (compare(s, 0, low, i) == 0));
    }
    free(found.allocation);
    end_search(s);
}

// Each power of two up to `limit` is about as likely as another.
static size_t some_size(size_t limit) {
    return 1 + random_below(1 + (limit >> random_below(gs_bit_width(limit))));
}

void test_searching(void) {
    static const gs_route routes[] = {GS_ROUTE_ANY, GS_ROUTE_BISECTION, GS_ROUTE_TREE,
                                      GS_ROUTE_MERGE_PATH};
    const size_t most = 3 * (size_t)GS_CHUNK;
    for (size_t i = 0; i < 16; i++) {
        const size_t rows = random_below(2) ? 1 : some_size(200);
        gs_cpu_watch_routes(routes[i % 4]);
        test_positions(rows, some_size(most / rows), some_size(most / rows));
        test_membership(some_size(most), some_size(most));
    }
    gs_cpu_watch_routes(GS_ROUTE_ANY);
}
