// Forces each route, lets the router choose it, and checks each time that it ran.
#include "cpu_case.h"

#include "cpu/route.h"
#include "cpu/thresholds.h"

// The bits of the routes of which each row takes one.
static const unsigned methods = (2U << GS_ROUTE_TOP_K) - 1;

static unsigned routes_of(sort_case spec, gs_route forced) {
    gs_cpu_watch_routes(forced);
    sort_and_check(spec);
    return gs_cpu_watch_routes(GS_ROUTE_ANY);
}

// Rising and falling patterns keep their shape in integers that are wide enough.
static sort_case whole_rows(size_t rows, size_t length, pattern keys) {
    sort_case spec = random_case(rows, length);
    spec.dtype = (gs_dtype){GS_SIGNED, 4 << random_below(2), false};
    spec.pattern = keys;
    spec.keep = length;
    spec.in_place = false;
    return spec;
}

static sort_case values_alone(sort_case spec) {
    spec.wants_values = true;
    spec.index_size = spec.carried_size = 0;
    spec.order.stable = false;
    return spec;
}

static sort_case with_indices(sort_case spec) {
    spec.index_size = 8;
    return spec;
}

static sort_case bytes(sort_case spec) {
    spec.dtype.size = 1;
    return values_alone(spec);
}

static sort_case first_of(sort_case spec, size_t keep) {
    spec.keep = keep;
    spec.carried_size = 0;
    return with_indices(spec);
}

static size_t some_length(void) {
    return random_below(4) ? GS_CHUNK + random_below(4 * (size_t)GS_CHUNK) : long_length();
}

static void expect(gs_route method, gs_route forced, sort_case spec) {
    use_some_threads();
    CHECK((routes_of(spec, forced) & methods) == 1U << method);
}

static void test_the_router_chooses_each_method(void) {
    const gs_route any = GS_ROUTE_ANY;
    expect(GS_ROUTE_MERGING, any, whole_rows(2, some_length(), RANDOM_BITS));
    expect(GS_ROUTE_MERGING, any, whole_rows(50, GS_MAX_SHORT_ROW, FEW_VALUES));
    static const pattern in_runs[] = {RISING,       FALLING,  ORGAN_PIPE,
                                      FALLING_TIES, APPENDED, TWO_RUNS};
    for (size_t i = 0; i < sizeof in_runs / sizeof *in_runs; i++) {
        expect(GS_ROUTE_PRESORTED, any, with_indices(whole_rows(1, some_length(), in_runs[i])));
    }
    expect(GS_ROUTE_COMPARING, any, values_alone(whole_rows(3, some_length(), CONSTANT)));
    expect(GS_ROUTE_HASHING, any, whole_rows(1, 50000, FORTY_VALUES));
    expect(GS_ROUTE_HISTOGRAM, any, bytes(whole_rows(1, 50000, RANDOM_BITS)));
    expect(GS_ROUTE_TOP_K, any, first_of(whole_rows(3, some_length(), RISING), 10));
}

// Each gets a case that the router would send elsewhere.
static void test_each_method_can_be_forced(void) {
    const size_t length = GS_CHUNK - random_below(GS_CHUNK / 2);
    const struct {
        gs_route route;
        sort_case spec;
    } cases[] = {
        {GS_ROUTE_MERGING, whole_rows(2, some_length(), (pattern)random_below(PATTERN_COUNT))},
        {GS_ROUTE_MERGING, first_of(whole_rows(2, length, RANDOM_BITS), 3)},
        {GS_ROUTE_PRESORTED, values_alone(whole_rows(1, length, CONSTANT))},
        {GS_ROUTE_COMPARING, values_alone(whole_rows(1, length, MAIN_KEY))},
        {GS_ROUTE_HASHING, whole_rows(2, some_length(), CONSTANT)},
        {GS_ROUTE_HISTOGRAM, bytes(whole_rows(2, length, CONSTANT))},
        {GS_ROUTE_TOP_K, first_of(whole_rows(40, 100, EXTREMES), 1 + random_below(99))},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        expect(cases[i].route, cases[i].route, cases[i].spec);
    }
}

// A route that finds a row does not suit it must leave it to merging.
static void test_any_case_survives_any_forced_route(void) {
    for (gs_route route = GS_ROUTE_MERGING; route <= GS_ROUTE_TOP_K; route++) {
        for (int i = 0; i < 6; i++) {
            const size_t length = 1 + (some_length() >> random_below(8));
            const sort_case spec = random_case(1 + random_below(1 + (20000 / length)), length);
            use_some_threads();
            const unsigned allowed = (1U << route) | (1U << GS_ROUTE_MERGING);
            CHECK((routes_of(spec, route) & methods & ~allowed) == 0);
        }
    }
}

static unsigned steps_of(size_t rows, size_t length, layout where, unsigned threads) {
    sort_case spec = whole_rows(rows, length, RANDOM_BITS);
    spec.input_layout = spec.output_layout = where;
    gs_set_thread_count(threads);
    return routes_of(spec, GS_ROUTE_ANY) & ~methods;
}

static void test_the_shape_chooses_the_steps(void) {
    const unsigned chunks = 1U << GS_ROUTE_CHUNKS;
    const unsigned panel = 1U << GS_ROUTE_PANEL;
    const unsigned shared = 1U << GS_ROUTE_SHARED;
    CHECK(steps_of(12, GS_MAX_BLOCK_ROW, ALONG, 3) == 0);
    CHECK(steps_of(3, GS_MAX_BLOCK_ROW + 1, ALONG, 1) == chunks);
    CHECK(steps_of(1, 4 * (size_t)GS_CHUNK, ALONG, 3) == (chunks | shared));
    CHECK(steps_of(70, 2 * (size_t)GS_MAX_SHORT_ROW, ACROSS, 1) == panel);
    CHECK(steps_of(18, 2 * (size_t)GS_CHUNK, ACROSS, 3) == (chunks | panel | shared));
    CHECK(steps_of(2, 4 * (size_t)GS_CHUNK, ACROSS, 7) == (chunks | panel | shared));
}

static void test_narrow_words_widen_only_for_unequal_keys(void) {
    const unsigned widened = 1U << GS_ROUTE_WIDENED;
    CHECK(routes_of(with_indices(whole_rows(400, 20, SHARED_HIGH_BITS)), GS_ROUTE_ANY) & widened);
    CHECK(!(routes_of(with_indices(whole_rows(400, 20, FEW_VALUES)), GS_ROUTE_ANY) & widened));
}

void test_routes(void) {
    test_the_router_chooses_each_method();
    test_each_method_can_be_forced();
    test_any_case_survives_any_forced_route();
    test_the_shape_chooses_the_steps();
    test_narrow_words_widen_only_for_unequal_keys();
}
