// Tests the CPU backend without Python, on every instruction set that the processor has.
// tools/test_core.sh builds it with small chunks, so that short rows reach every route, and with
// the linker's --wrap, which lets the tests make system calls fail.
#include "cpu_case.h"

#include "cpu/cpu.h"
#include "cpu/route.h"
#include "cpu/thresholds.h"
#include "system/arithmetic.h"
#include "system/pool.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

atomic_ptrdiff_t allocations_left = PTRDIFF_MAX;
bool shortage_passes;
static bool threads_fail;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-*,misc-use-internal-linkage): --wrap's names.
bool __real_gs_should_stop(gs_cancel *cancel, unsigned worker);
int __real_posix_memalign(void **memory, size_t alignment, size_t size);
int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*start)(void *), void *argument);

int __wrap_posix_memalign(void **memory, size_t alignment, size_t size) {
    const ptrdiff_t left = atomic_fetch_sub(&allocations_left, 1);
    const bool fails = shortage_passes ? left == 0 : left <= 0;
    return fails ? ENOMEM : __real_posix_memalign(memory, alignment, size);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*start)(void *), void *argument) {
    return threads_fail ? EAGAIN : __real_pthread_create(thread, attributes, start, argument);
}

// Makes every poll due, so that a sort can be stopped at any of them.
bool __wrap_gs_should_stop(gs_cancel *cancel, unsigned worker) {
    if (cancel && worker == 0) {
        cancel->next_poll = 1;
    }
    return __real_gs_should_stop(cancel, worker);
}
// NOLINTEND(bugprone-reserved-identifier,cert-*,misc-use-internal-linkage)

static void test_every_short_length(void) {
    for (size_t length = 1; length <= 140; length++) {
        sort_and_check(random_case(1, length));
        sort_and_check(random_case(1 + random_below(40), length));
    }
}

static void test_lengths_around_powers_of_two(void) {
    for (size_t power = 256; power <= 2 * (size_t)GS_CHUNK; power *= 2) {
        for (size_t length = power - 1; length <= power + 1; length++) {
            use_some_threads();
            sort_and_check(random_case(1, length));
            sort_and_check(random_case(1 + random_below(gs_ceil_div(20000, length)), length));
        }
    }
}

static void test_random_shapes(void) {
    for (int i = 0; i < 20; i++) {
        const size_t length = 1 + random_below((size_t)GS_CHUNK >> random_below(10));
        use_some_threads();
        sort_and_check(random_case(1 + random_below(gs_ceil_div(20000, length)), length));
    }
}

static void test_long_rows(void) {
    for (int i = 0; i < 6; i++) {
        use_some_threads();
        sort_and_check(random_case(1 + (random_below(4) / 3), long_length()));
    }
}

static void test_long_groups_of_ties(void) {
    sort_case spec = random_case(1, long_length());
    spec.dtype = (gs_dtype){GS_SIGNED, 8, false};
    spec.pattern = SHARED_HIGH_BITS;
    spec.index_size = 8;
    use_some_threads();
    sort_and_check(spec);
}

static void test_selection(void) {
    for (int i = 0; i < 10; i++) {
        sort_case spec = random_case(1 + random_below(2), 256 + random_below(40000 >> (i % 8)));
        spec.keep = 1 + random_below(gs_max(spec.length / 12 >> random_below(6), 1));
        spec.index_size = 8;
        spec.in_place = false;
        spec.carried_size = 0;
        use_some_threads();
        sort_and_check(spec);
    }
}

static void test_counting_16_bits(void) {
    sort_case spec = random_case(1, 400000);
    spec.dtype.size = 2;
    spec.dtype.kind = (gs_kind)random_below(GS_TIME);
    spec.index_size = 0;
    spec.carried_size = 0;
    spec.wants_values = true;
    spec.order.stable = false;
    use_some_threads();
    sort_and_check(spec);
}

static void test_join(void) {
    sort_case spec = random_case(1, 1 + random_below(4 * (size_t)GS_CHUNK));
    spec.carried_size = 0;
    const size_t piece_length = gs_ceil_div(spec.length, 1 + random_below(6));
    trial *t = start_trial(spec, NULL);
    char *values = malloc(spec.length * spec.dtype.size);
    uint32_t *indices = malloc(spec.length * sizeof *indices);
    for (size_t first = 0; values && indices && first < spec.length; first += piece_length) {
        const size_t count = gs_min(piece_length, spec.length - first);
        reference_order(t, first, count, indices + first);
        for (size_t i = first; i < first + count; i++) {
            memcpy(values + (i * spec.dtype.size), &t->original[first + indices[i]],
                   spec.dtype.size);
        }
    }
    use_some_threads();
    CHECK(gs_cpu_join(&t->rows, piece_length, values, spec.index_size ? indices : NULL) == GS_OK);
    check_sorted(t);
    free(values);
    free(indices);
    end_trial(t);
}

static void test_gather(void) {
    const size_t length = 1 + (long_length() >> random_below(14));
    sort_case spec = random_case(1 + random_below(gs_ceil_div(50000, length) + 2), length);
    spec.keep = length;
    spec.index_size = 4 << random_below(2);
    spec.carried_size = 1 << random_below(4);
    trial *t = start_trial(spec, NULL);
    t->rows.carried_count = 0;
    use_some_threads();
    CHECK(gs_cpu_sort(&t->rows) == GS_OK);
    const gs_carried carried = {t->carried[0].array, t->carried[1].array};
    CHECK(gs_cpu_gather(&carried, &t->indices.array, 1, NULL) == GS_OK);
    check_sorted(t);
    end_trial(t);
}

// Cancellation

static struct {
    gs_cancel cancel;
    pthread_t caller;
    size_t polls_left;
} countdown;

static bool count_down(void *context) {
    (void)context;
    CHECK(pthread_equal(pthread_self(), countdown.caller));
    return countdown.polls_left-- == 0;
}

gs_cancel *cancel_after(size_t polls) {
    countdown.cancel = (gs_cancel){.interrupt.is_requested = count_down};
    countdown.caller = pthread_self();
    countdown.polls_left = polls;
    return &countdown.cancel;
}

static size_t sort_in_place_until(sort_case spec, size_t polls) {
    trial *t = start_trial(spec, cancel_after(polls));
    const gs_status status = gs_cpu_sort(&t->rows);
    CHECK(status == (atomic_load(&countdown.cancel.raised) ? GS_CANCELLED : GS_OK));
    check_input_survives(t);
    end_trial(t);
    return polls - countdown.polls_left;
}

static void test_cancelled_sort_in_place_keeps_every_value(void) {
    sort_case spec = random_case(1 + random_below(3), long_length() / 2);
    spec.keep = spec.length;
    spec.wants_values = spec.in_place = true;
    use_some_threads();
    gs_cpu_watch_routes((gs_route)random_below(GS_ROUTE_TOP_K));
    const size_t polls = sort_in_place_until(spec, SIZE_MAX);
    for (size_t quarter = 0; quarter <= 4; quarter++) {
        sort_in_place_until(spec, (gs_max(polls, 1) - 1) * quarter / 4);
    }
    gs_cpu_watch_routes(GS_ROUTE_ANY);
}

// Scarce resources and other callers

static void test_failed_allocation(void) {
    trial *t = start_trial(random_case(3, 1000), NULL);
    gs_cpu_release_memory();
    atomic_store(&allocations_left, 0);
    CHECK(gs_cpu_sort(&t->rows) == GS_OUT_OF_MEMORY);
    atomic_store(&allocations_left, PTRDIFF_MAX);
    check_input_survives(t);
    CHECK(gs_cpu_sort(&t->rows) == GS_OK);
    check_sorted(t);
    end_trial(t);
}

// Must run before any helper has started.
static void test_failed_thread_creation(void) {
    gs_set_thread_count(4);
    threads_fail = true;
    sort_and_check(random_case(1, long_length()));
    test_operations_without_threads();
    threads_fail = false;
}

static void *sort_trial(void *t) {
    return gs_cpu_sort(&((trial *)t)->rows) == GS_OK ? t : NULL;
}

static void test_concurrent_callers(void) {
    enum {
        CALLERS = 4
    };
    pthread_t threads[CALLERS];
    gs_set_thread_count(3);
    trial *trials[CALLERS];
    for (size_t i = 0; i < CALLERS; i++) {
        trials[i] = start_trial(random_case(1 + i, 30000 / (1 + i)), NULL);
    }
    for (size_t i = 0; i < CALLERS; i++) {
        CHECK(pthread_create(&threads[i], NULL, sort_trial, trials[i]) == 0);
    }
    for (size_t i = 0; i < CALLERS; i++) {
        void *result = NULL;
        CHECK(pthread_join(threads[i], &result) == 0 && result);
        check_sorted(trials[i]);
        end_trial(trials[i]);
    }
}

// The scribbling is a data race on purpose, so ThreadSanitizer must not see it.
__attribute__((no_sanitize("thread"))) void *scribble(void *context) {
    trial *t = context;
    const size_t size = t->spec.rows * t->spec.length * t->spec.dtype.size;
    for (size_t i = 1; !atomic_load(&t->rows.cancel->raised); i++) {
        t->input.allocation[(i * 7919) % size] = (char)(i / 3);
    }
    return NULL;
}

static bool never(void *context) {
    (void)context;
    return false;
}

static void test_input_that_changes_meanwhile(void) {
    gs_cancel done = {.interrupt.is_requested = never};
    const size_t length = long_length() >> random_below(12);
    trial *t = start_trial(random_case(gs_ceil_div(50000, length), length), &done);
    pthread_t scribbler;
    use_some_threads();
    CHECK(pthread_create(&scribbler, NULL, scribble, t) == 0);
    // Down to GS_ROUTE_ANY.
    for (int route = GS_ROUTE_TOP_K; route >= 0; route--) {
        gs_cpu_watch_routes((gs_route)route);
        CHECK(gs_cpu_sort(&t->rows) == GS_OK);
        check_indices_are_in_range(t);
    }
    atomic_store(&done.raised, true);
    CHECK(pthread_join(scribbler, NULL) == 0);
    end_trial(t);
}

static void visit(void *visits, size_t task, unsigned worker) {
    CHECK(worker < 3);
    ((int *)visits)[task]++;
}

static void visit_ten(void *visits, size_t task, unsigned worker) {
    CHECK(worker < 5);
    CHECK(gs_parallel_for(10, 3, visit, (int *)visits + (10 * task), NULL));
}

static void test_nested_jobs_run_each_task_once(void) {
    int visits[200] = {0};
    for (int round = 1; round <= 50; round++) {
        CHECK(gs_parallel_for(20, 5, visit_ten, visits, NULL));
        for (size_t i = 0; i < 200; i++) {
            CHECK(visits[i] == round);
        }
    }
}

static void test_fill(void) {
    const uint64_t value = random_below(2) ? 0 : UINT64_C(0x0123456789ABCDEF);
    const size_t size = (size_t)1 << random_below(4);
    const size_t step = size * (1 + random_below(2));
    const size_t count = 1 + random_below(random_below(2) ? 200 : 3000000 / size);
    char *data = calloc(((count - 1) * step) + size, 1);
    if (!data) {
        abort();
    }
    memset(data, 1, ((count - 1) * step) + size);
    gs_region region;
    gs_region_start(&region, data, (gs_dtype){GS_UNSIGNED, (uint8_t)size, false});
    gs_region_append(&region, count, (ptrdiff_t)step);
    use_some_threads();
    CHECK(gs_cpu_fill(&region, &value, NULL) == GS_OK);
    for (size_t i = 0; i < count; i++) {
        CHECK(memcmp(data + (i * step), &value, size) == 0);
        CHECK(step == size || i == 0 || data[(i * step) - 1] == 1);
    }
    free(data);
}

// The one argument is the number of rounds, each with new random cases.
int main(int argc, char **argv) {
    const size_t rounds = argc > 1 ? strtoul(argv[1], NULL, 10) : 1;
    test_failed_thread_creation();
    test_nested_jobs_run_each_task_once();
    test_operations_in_trouble();
    static const char *const isas[] = {"avx512", "avx2", "neon", "scalar"};
    for (size_t i = 0; i < sizeof isas / sizeof *isas; i++) {
        if (gs_cpu_set_isa(isas[i]) != GS_OK) {
            continue;
        }
        for (size_t round = 0; round < rounds; round++) {
            test_every_short_length();
            test_lengths_around_powers_of_two();
            test_random_shapes();
            test_long_rows();
            test_long_groups_of_ties();
            test_routes();
            test_ragged_rows();
            test_operations();
            test_searching();
            test_gather();
            test_selection();
            test_join();
            test_cancelled_sort_in_place_keeps_every_value();
            test_failed_allocation();
            test_concurrent_callers();
            test_input_that_changes_meanwhile();
            test_fill();
        }
        test_counting_16_bits();
        printf("%s: passed\n", gs_cpu_isa());
    }
    gs_cpu_release_memory();
    return EXIT_SUCCESS;
}
