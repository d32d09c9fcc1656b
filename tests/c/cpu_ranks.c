// Ranks, by SciPy's definitions.
#include "cpu_operation.h"

#include "ops/ranks.h"

static void describe(operation_trial *s) {
    const sort_case *spec = &s->arrays->spec;
    const operand *result = add_output(s, (gs_dtype){GS_FLOAT, 8, false}, spec->output_layout,
                                       spec->rows, spec->length);
    s->call.outputs[0] = s->call.offsets.data ? only_row(result) : result->array;
    s->call.parameters[0].integer = (int64_t)random_below(GS_ORDINAL_RANK + 1);
    s->call.parameters[1].integer = random_below(3) != 0;
    s->call.parameters[2].integer = spec->order.descending;
}

// Returns whether any rank is NaN.
static bool check_one_row(const operation_trial *s, size_t row) {
    const trial *t = s->arrays;
    const gs_ranks wanted = gs_ranks_of(&s->call);
    const size_t length = length_of_row(s, row);
    uint32_t *order = order_of_row(s, row);
    const bool has_nan = length != 0 && is_missing(t, t->original[order[length - 1]]);
    for (size_t begin = 0, end = 0, run = 1; begin < length; begin = end, run++) {
        end = end_of_run(t, order, begin, length);
        const bool is_nan = wanted.skips_nan ? has_nan && end == length : has_nan;
        for (size_t i = begin; i < end; i++) {
            const size_t doubled[] = {
                [GS_AVERAGE_RANK] = begin + 1 + end,
                [GS_MIN_RANK] = 2 * (begin + 1),
                [GS_MAX_RANK] = 2 * end,
                [GS_DENSE_RANK] = 2 * run,
                [GS_ORDINAL_RANK] = 2 * (i + 1),
            };
            const double rank =
                as_double(get(s->outputs, order[i] / t->spec.length, order[i] % t->spec.length));
            CHECK(is_nan ? rank != rank : 2 * rank == (double)doubled[wanted.method]);
        }
    }
    free(order);
    return has_nan;
}

static void check(const operation_trial *s) {
    bool has_nan = false;
    for (size_t row = 0; row < s->rows; row++) {
        has_nan |= check_one_row(s, row);
    }
    CHECK((s->report != 0) == has_nan);
}

const tested_operation ranks = {
    {"ranks", GS_NEEDS_SORTED_INDICES, gs_check_ranks, .host = gs_cpu_ranks}, describe, check};
