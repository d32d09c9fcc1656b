#include "cpu_operation.h"

operand *add_output(step_trial *s, gs_dtype dtype, layout where, size_t rows, size_t length) {
    operand *o = s->outputs;
    while (o->allocation) {
        o++;
    }
    start_operand(o, dtype, where, rows, length);
    o->array.dtype.swapped = false;
    return o;
}

uint32_t *order_of_row(const step_trial *s, size_t row) {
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
