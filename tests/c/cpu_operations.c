// Runs each last step on rows that take each of its routes, and then under every kind of fault.
#include "cpu_operation.h"

#include "cpu/ops/steps.h"
#include "cpu/thresholds.h"

#include <assert.h>
#include <pthread.h>
#include <string.h>

typedef struct shape {
    const step *step;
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
    GROUPED = 1 << 16, // For each thread.
};

static const shape shapes[] = {
    {&quantiles, 1000, SHORT, EQUAL},   {&quantiles, 20, CACHED, EQUAL},
    {&quantiles, 4, STREAMED, EQUAL},   {&quantiles, 1000, SHORT, RAGGED},
    {&quantiles, 12, STREAMED, RAGGED}, {&ranks, 1000, SHORT, EQUAL},
    {&ranks, 20, CACHED, EQUAL},        {&ranks, 2, STREAMED, EQUAL},
    {&ranks, 1000, SHORT, RAGGED},      {&ranks, 12, STREAMED, RAGGED},
    {&distinct, 1, SHORT, EQUAL},       {&distinct, 1, STREAMED, EQUAL},
    {&packing, 20, SHORT, EQUAL},       {&packing, 3, STREAMED, EQUAL},
};

// These take longer, so a round has only one of them.
static const shape long_shapes[] = {
    {&ranks, 1, GROUPED, REPEATING},      {&distinct, 1, 2 * GROUPED, REPEATING},
    {&ranks, 1, GROUPED, EQUAL},          {&ranks, 3, GROUPED + 1, RAGGED},
    {&quantiles, 3, GROUPED + 1, RAGGED},
};

enum {
    SHAPES = sizeof shapes / sizeof *shapes,
    LONG_SHAPES = sizeof long_shapes / sizeof *long_shapes,
};

// Among ragged rows, one is of the full length.
static void draw_offsets(step_trial *s, shape wanted) {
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

static step_trial *start(shape wanted) {
    static const pattern repeating[] = {FEW_VALUES, EXTREMES, SAWTOOTH, SKEWED};
    step_trial *s = allocate(sizeof *s);
    s->rows = 1 + random_below(wanted.most_rows);
    assert(s->rows > 0);
    draw_offsets(s, wanted);
    const size_t rows = wanted.kind == RAGGED ? 1 : s->rows;
    sort_case spec = random_case(rows, (size_t)s->offsets[s->rows] / rows);
    spec.pattern = wanted.kind == REPEATING ? repeating[random_below(4)] : spec.pattern;
    s->arrays = start_trial(spec, NULL);
    s->request = (gs_request){.input = s->arrays->input.array, .axis = 1, .order = spec.order};
    if (wanted.kind == RAGGED) {
        s->request.input = only_row(&s->arrays->input);
        s->request.axis = 0;
        s->request.offsets = (gs_array){(char *)s->offsets, .shape = &s->offset_count};
    }
    wanted.step->describe(s);
    return s;
}

// With fresh scratch of its exact size, and outputs that keep nothing of an earlier run.
static gs_status run(step_trial *s, gs_cancel *cancel) {
    for (const operand *o = s->outputs; o < s->outputs + MAX_OUTPUTS && o->allocation; o++) {
        memset(o->allocation, 0xA5, o->size);
    }
    gs_cpu_release_memory();
    return s->request.operation == GS_PACK ? gs_cpu_pack(&s->request, cancel)
                                           : gs_host_last_step(&s->request, NULL, cancel);
}

static void end(step_trial *s) {
    for (size_t i = 0; i < MAX_OUTPUTS; i++) {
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
    step_trial *s = start(wanted);
    CHECK(run(s, NULL) == GS_OK);
    wanted.step->check(s);
    check_input_survives(s->arrays);
    end(s);
}

void test_steps(void) {
    static size_t round;
    for (size_t i = 0; i <= SHAPES; i++) {
        use_some_threads();
        run_and_check(i < SHAPES ? shapes[i] : long_shapes[round++ % LONG_SHAPES]);
    }
}

void test_steps_without_threads(void) {
    for (size_t i = 0; i < SHAPES; i++) {
        run_and_check(shapes[i]);
    }
}

// A shortcut that finds no memory gives way to a sort, so a failure need not show.
static void fail_each_allocation(step_trial *s, const step *step) {
    shortage_passes = true;
    bool struck = true;
    for (ptrdiff_t allowed = 0; struck; allowed++) {
        atomic_store(&allocations_left, allowed);
        const gs_status status = run(s, NULL);
        struck = atomic_exchange(&allocations_left, PTRDIFF_MAX) < 0;
        if (status == GS_OK) {
            step->check(s);
        } else {
            CHECK(struck && status == GS_OUT_OF_MEMORY && strstr(gs_last_error(), "allocate"));
        }
    }
    shortage_passes = false;
}

static void cancel_ever_later(step_trial *s, const step *step) {
    gs_status status = GS_CANCELLED;
    for (size_t polls = 0; status == GS_CANCELLED; polls += 1 + (polls / 2)) {
        gs_cancel *cancel = cancel_after(polls);
        status = run(s, cancel);
        CHECK(status == (atomic_load(&cancel->raised) ? GS_CANCELLED : GS_OK));
    }
    step->check(s);
}

// The result is unspecified, but no access may stray.
static void change_input_meanwhile(step_trial *s) {
    gs_cancel done = {0};
    pthread_t scribbler;
    s->arrays->rows.cancel = &done;
    CHECK(pthread_create(&scribbler, NULL, scribble, s->arrays) == 0);
    CHECK(run(s, NULL) == GS_OK);
    atomic_store(&done.raised, true);
    CHECK(pthread_join(scribbler, NULL) == 0);
    s->arrays->rows.cancel = NULL;
}

void test_steps_in_trouble(void) {
    for (size_t i = 0; i < SHAPES + LONG_SHAPES; i++) {
        const shape wanted = i < SHAPES ? shapes[i] : long_shapes[i - SHAPES];
        step_trial *s = start(wanted);
        gs_set_thread_count(1 + (i % 3));
        fail_each_allocation(s, wanted.step);
        cancel_ever_later(s, wanted.step);
        change_input_meanwhile(s);
        end(s);
    }
}
