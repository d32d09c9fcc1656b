// The distinct elements of one row, with any of the optional outputs.
#include "cpu_operation.h"

static ptrdiff_t *maybe_output(step_trial *s) {
    const gs_dtype dtype = {GS_SIGNED, sizeof(ptrdiff_t), false};
    return random_below(2)
               ? (ptrdiff_t *)add_output(s, dtype, ALONG, 1, s->arrays->spec.length)->allocation
               : NULL;
}

static void describe(step_trial *s) {
    const sort_case *spec = &s->arrays->spec;
    const operand *result = add_output(s, spec->dtype, spec->output_layout, 1, spec->length);
    s->request.input = only_row(&s->arrays->input);
    s->request.axis = 0;
    s->request.step = (gs_last_step){GS_DISTINCT, only_row(result), .tally = &s->tally};
    s->request.step.distinct.firsts = maybe_output(s);
    s->request.step.distinct.inverse = maybe_output(s);
    s->request.step.distinct.counts = maybe_output(s);
}

static void check(const step_trial *s) {
    const trial *t = s->arrays;
    const gs_distinct *wanted = &s->request.step.distinct;
    uint32_t *order = order_of_row(s, 0);
    size_t run = 0;
    for (size_t begin = 0, end = 0; begin < t->spec.length; begin = end, run++) {
        end = end_of_run(t, order, begin, t->spec.length);
        CHECK(get(s->outputs, 0, run) == t->original[order[begin]]);
        CHECK(!wanted->firsts || wanted->firsts[run] == order[begin]);
        CHECK(!wanted->counts || (size_t)wanted->counts[run] == end - begin);
        for (size_t i = begin; wanted->inverse && i < end; i++) {
            CHECK((size_t)wanted->inverse[order[i]] == run);
        }
    }
    CHECK(s->tally == run);
    free(order);
}

const step distinct = {describe, check};
