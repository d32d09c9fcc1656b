// Runs each operation on rows that take each of its routes, and then under every kind of fault.
#include "cpu_operation.h"

#include "cpu/cpu.h"
#include "cpu/route.h"
#include "cpu/thresholds.h"

#include <assert.h>
#include <pthread.h>
#include <string.h>

typedef struct shape {
    const tested_operation *operation;
    size_t most_rows;
    size_t length; // Up to half as much again. Ragged rows are of any length up to that.
    enum {
        EQUAL,
        RAGGED,
        REPEATING, // Equal, with few values.
    } kind;
} shape;

enum {
    SHORT = 20,
    CACHED = 1000,
    STREAMED = 2 * GS_CHUNK,
    ENCODED = GS_MIN_ENCODED_PART, // For each thread.
};

static const shape shapes[] = {
    {&quantiles, 1000, SHORT, EQUAL},
    {&quantiles, 20, CACHED, EQUAL},
    {&quantiles, 4, STREAMED, EQUAL},
    {&quantiles, 1000, SHORT, RAGGED},
    {&quantiles, 12, STREAMED, RAGGED},
    {&ranks, 1000, SHORT, EQUAL},
    {&ranks, 20, CACHED, EQUAL},
    {&ranks, 2, STREAMED, EQUAL},
    {&ranks, 1000, SHORT, RAGGED},
    {&ranks, 12, STREAMED, RAGGED},
    {&unique, 1, SHORT, EQUAL},
    {&unique, 1, STREAMED, EQUAL},
    {&packing, 20, SHORT, EQUAL},
    {&packing, 3, STREAMED, EQUAL},
    {&sliding_windows, 200, SHORT, EQUAL},
    {&sliding_windows, 3, CACHED, EQUAL},
    {&sliding_windows, 100, 100, EQUAL},
};

// These take longer, so a round has only one of them.
static const shape long_shapes[] = {
    {&ranks, 1, ENCODED, REPEATING},      {&unique, 1, 2 * ENCODED, REPEATING},
    {&ranks, 1, ENCODED, EQUAL},          {&ranks, 3, ENCODED + 1, RAGGED},
    {&quantiles, 3, ENCODED + 1, RAGGED},
};

enum {
    SHAPES = sizeof shapes / sizeof *shapes,
    LONG_SHAPES = sizeof long_shapes / sizeof *long_shapes,
};

// Among ragged rows, one is of the full length.
static void draw_offsets(operation_trial *s, shape wanted) {
    const size_t length = wanted.length + random_below(wanted.length / 2);
    const size_t full_row = random_below(s->rows);
    s->offset_count = (ptrdiff_t)s->rows + 1;
    s->offsets = allocate((s->rows + 1) * sizeof *s->offsets);
    for (size_t row = 0; row < s->rows; row++) {
        const bool is_full = wanted.kind != RAGGED || row == full_row;
        const size_t own = is_full ? length : random_below(length) >> random_below(8);
        s->offsets[row + 1] = s->offsets[row] + (ptrdiff_t)own;
    }
}

static operation_trial *start(shape wanted) {
    static const pattern repeating[] = {FEW_VALUES, EXTREMES, SAWTOOTH, SKEWED};
    operation_trial *s = allocate(sizeof *s);
    s->rows = 1 + random_below(wanted.most_rows);
    assert(s->rows > 0);
    draw_offsets(s, wanted);
    const size_t rows = wanted.kind == RAGGED ? 1 : s->rows;
    sort_case spec = random_case(rows, (size_t)s->offsets[s->rows] / rows);
    spec.pattern = wanted.kind == REPEATING ? repeating[random_below(4)] : spec.pattern;
    s->arrays = start_trial(spec, NULL);
    s->call = (gs_call){
        wanted.operation->row.name, {s->arrays->input.array}, .axis = 1, .report = &s->report};
    if (wanted.kind == RAGGED) {
        s->call.inputs[0] = only_row(&s->arrays->input);
        s->call.axis = 0;
        s->call.offsets = (gs_array){(char *)s->offsets, .ndim = 1, .shape = &s->offset_count};
    }
    wanted.operation->describe(s);
    return s;
}

// With fresh scratch of its exact size, and outputs that keep nothing of an earlier run.
static gs_status run(operation_trial *s, const tested_operation *operation, gs_cancel *cancel) {
    for (const operand *o = s->outputs; o < s->outputs + GS_MAX_OUTPUTS && o->allocation; o++) {
        memset(o->allocation, 0xA5, o->size);
    }
    gs_cpu_release_memory();
    if (s->request.action == GS_PACK) {
        return gs_cpu_pack(&s->request, cancel);
    }
    CHECK(gs_check_call(&s->call, &operation->row) == GS_OK);
    return operation->row.host(&(gs_job){&s->call, &operation->row, .cancel = cancel});
}

static void end(operation_trial *s) {
    for (size_t i = 0; i < GS_MAX_OUTPUTS; i++) {
        free(s->outputs[i].allocation);
    }
    for (size_t i = 1; i < s->request.carried_count; i++) {
        end_trial(s->keys[i]);
    }
    end_trial(s->arrays);
    free(s->mask.allocation);
    free(s->offsets);
    free(s);
}

static void run_and_check(shape wanted) {
    operation_trial *s = start(wanted);
    CHECK(run(s, wanted.operation, NULL) == GS_OK);
    wanted.operation->check(s);
    check_input_survives(s->arrays);
    end(s);
}

void test_operations(void) {
    static size_t round;
    for (size_t i = 0; i <= SHAPES; i++) {
        use_some_threads();
        run_and_check(i < SHAPES ? shapes[i] : long_shapes[round++ % LONG_SHAPES]);
    }
    // Under the sanitizers, each route also meets rows that would never choose it.
    for (gs_route route = GS_ROUTE_SORTED_BLOCKS; route <= GS_ROUTE_DICTIONARY_FULL; route++) {
        gs_cpu_watch_routes(route);
        for (size_t i = 0; i < 3; i++) {
            run_and_check(shapes[random_below(SHAPES)]);
        }
    }
    gs_cpu_watch_routes(GS_ROUTE_ANY);
}

void test_operations_without_threads(void) {
    for (size_t i = 0; i < SHAPES; i++) {
        run_and_check(shapes[i]);
    }
}

// A shortcut that finds no memory gives way to a sort, so a failure need not show.
static void fail_each_allocation(operation_trial *s, const tested_operation *operation) {
    shortage_passes = true;
    bool struck = true;
    for (ptrdiff_t allowed = 0; struck; allowed++) {
        atomic_store(&allocations_left, allowed);
        const gs_status status = run(s, operation, NULL);
        struck = atomic_exchange(&allocations_left, PTRDIFF_MAX) < 0;
        if (status == GS_OK) {
            operation->check(s);
        } else {
            CHECK(struck && status == GS_OUT_OF_MEMORY && strstr(gs_last_error(), "allocate"));
        }
    }
    shortage_passes = false;
}

static void cancel_ever_later(operation_trial *s, const tested_operation *operation) {
    gs_status status = GS_CANCELLED;
    for (size_t polls = 0; status == GS_CANCELLED; polls += 1 + (polls / 2)) {
        gs_cancel *cancel = cancel_after(polls);
        status = run(s, operation, cancel);
        CHECK(status == (atomic_load(&cancel->raised) ? GS_CANCELLED : GS_OK));
    }
    operation->check(s);
}

// The result is unspecified, but no access may stray.
static void change_input_meanwhile(operation_trial *s, const tested_operation *operation) {
    gs_cancel done = {0};
    pthread_t scribbler;
    s->arrays->rows.cancel = &done;
    CHECK(pthread_create(&scribbler, NULL, scribble, s->arrays) == 0);
    CHECK(run(s, operation, NULL) == GS_OK);
    atomic_store(&done.raised, true);
    CHECK(pthread_join(scribbler, NULL) == 0);
    s->arrays->rows.cancel = NULL;
}

void test_operations_in_trouble(void) {
    for (size_t i = 0; i < SHAPES + LONG_SHAPES; i++) {
        const shape wanted = i < SHAPES ? shapes[i] : long_shapes[i - SHAPES];
        operation_trial *s = start(wanted);
        gs_set_thread_count(1 + (i % 3));
        fail_each_allocation(s, wanted.operation);
        cancel_ever_later(s, wanted.operation);
        change_input_meanwhile(s, wanted.operation);
        end(s);
    }
}
