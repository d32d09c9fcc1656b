// The distinct elements of one row, with any of the optional outputs.
#include "cpu_operation.h"

#include "ops/unique.h"

static void describe(operation_trial *s) {
    sort_case *spec = &s->arrays->spec;
    const gs_dtype index = {GS_SIGNED, sizeof(ptrdiff_t), false};
    spec->order.descending = false;
    s->call.inputs[0] = only_row(&s->arrays->input);
    s->call.axis = 0;
    s->call.outputs[GS_UNIQUE_VALUES] =
        only_row(add_output(s, spec->dtype, spec->output_layout, 1, spec->length));
    for (size_t i = GS_UNIQUE_FIRST_INDICES; i <= GS_UNIQUE_COUNTS; i++) {
        if (random_below(2)) {
            s->call.outputs[i] = only_row(add_output(s, index, ALONG, 1, spec->length));
        }
    }
}

static void check(const operation_trial *s) {
    const trial *t = s->arrays;
    const ptrdiff_t *firsts = (ptrdiff_t *)s->call.outputs[GS_UNIQUE_FIRST_INDICES].data;
    const ptrdiff_t *inverse = (ptrdiff_t *)s->call.outputs[GS_UNIQUE_INVERSE].data;
    const ptrdiff_t *counts = (ptrdiff_t *)s->call.outputs[GS_UNIQUE_COUNTS].data;
    uint32_t *order = order_of_row(s, 0);
    size_t run = 0;
    for (size_t begin = 0, end = 0; begin < t->spec.length; begin = end, run++) {
        end = end_of_run(t, order, begin, t->spec.length);
        CHECK(get(s->outputs, 0, run) == t->original[order[begin]]);
        CHECK(!firsts || firsts[run] == order[begin]);
        CHECK(!counts || (size_t)counts[run] == end - begin);
        for (size_t i = begin; inverse && i < end; i++) {
            CHECK((size_t)inverse[order[i]] == run);
        }
    }
    CHECK(s->report == run);
    free(order);
}

const tested_operation unique = {
    {"unique", GS_NEEDS_SORTED_INDICES, gs_check_unique, .host = gs_cpu_unique}, describe, check};
