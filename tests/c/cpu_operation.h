// A last step, or a packing of keys, on a generated input. cpu_steps.c chooses the rows and the
// faults. Each step's own file completes the request, and knows the right result.
#pragma once

#include "cpu_case.h"

enum {
    MAX_OUTPUTS = 4,
    MAX_PROBABILITIES = 10,
    MAX_KEYS = 5,
};

typedef struct step_trial {
    trial *arrays; // Ragged rows are one row of these.
    size_t rows;
    ptrdiff_t *offsets; // Of equal rows too.
    ptrdiff_t offset_count;
    gs_request request;
    operand outputs[MAX_OUTPUTS];
    size_t tally;

    operand mask;
    double probabilities[MAX_PROBABILITIES];

    trial *keys[MAX_KEYS]; // The first is `arrays`.
    gs_carried carried[MAX_KEYS];
    gs_packing_outcome outcome;
} step_trial;

typedef struct step {
    void (*describe)(step_trial *s);
    void (*check)(const step_trial *s);
} step;

extern const step quantiles, ranks, distinct, packing;

// In the host's byte order, whatever the layout.
operand *add_output(step_trial *s, gs_dtype dtype, layout where, size_t rows, size_t length);

// The stable order of a row, as places in `original`. The caller frees it.
uint32_t *order_of_row(const step_trial *s, size_t row);

// The end of the run of equal elements that starts at `begin` in such an order.
size_t end_of_run(const trial *t, const uint32_t *order, size_t begin, size_t length);

static inline size_t length_of_row(const step_trial *s, size_t row) {
    return (size_t)(s->offsets[row + 1] - s->offsets[row]);
}

static inline double as_double(uint64_t bits) {
    return (union {
               uint64_t bits;
               double value;
           }){bits}
        .value;
}
