#include "cpu_operation.h"

operand *add_output(operation_trial *s, gs_dtype dtype, layout where, size_t rows, size_t length) {
    operand *o = s->outputs;
    while (o->allocation) {
        o++;
    }
    start_operand(o, dtype, where, rows, length);
    o->array.dtype.swapped = false;
    return o;
}

uint32_t *order_of_row(const operation_trial *s, size_t row) {
    const size_t length = length_of_row(s, row);
    uint32_t *order = allocate((length + 1) * sizeof *order);
    reference_order(s->arrays, (size_t)s->offsets[row], length, order);
    for (size_t i = 0; i < length; i++) {
        order[i] += (uint32_t)s->offsets[row];
    }
    return order;
}

size_t end_of_run(const trial *t, const uint32_t *order, size_t begin, size_t length) {
    size_t end = begin + 1;
    while (end < length &&
           compare_elements(t, t->original[order[begin]], t->original[order[end]]) == 0) {
        end++;
    }
    return end;
}

void add_mask(operation_trial *s) {
    const sort_case *spec = &s->arrays->spec;
    const uint64_t hidden_of_64 = 1 << random_below(7);
    start_operand(&s->mask, (gs_dtype){GS_UNSIGNED, 1, false},
                  random_below(4) ? spec->input_layout : (layout)random_below(LAYOUT_COUNT),
                  spec->rows, spec->length);
    for (size_t i = 0; i < s->mask.size; i++) {
        s->mask.allocation[i] = (char)(random_below(65) < hidden_of_64 ? 1 + random_below(255) : 0);
    }
    s->call.inputs[GS_ROW_MASK] = s->call.offsets.data ? only_row(&s->mask) : s->mask.array;
}

bool is_masked(const operation_trial *s, size_t place) {
    const size_t length = s->arrays->spec.length;
    return s->mask.allocation && get(&s->mask, place / length, place % length);
}
