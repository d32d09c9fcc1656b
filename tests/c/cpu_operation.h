// An operation, or a packing of keys, on a generated input. cpu_operations.c chooses the rows, the
// routes and the faults. Each operation's own file completes the call, and knows the right result.
#pragma once

#include "cpu_case.h"

#include "ops/operation.h"

enum {
    MAX_PROBABILITIES = 10,
    MAX_KEYS = 5,
    MAX_WINDOW_SIDE = 48,
};

typedef struct operation_trial {
    trial *arrays; // Ragged rows are one row of these.
    size_t rows;
    ptrdiff_t *offsets; // Of equal rows too.
    ptrdiff_t offset_count;
    gs_call call;
    operand outputs[GS_MAX_OUTPUTS];
    size_t report;

    operand mask;
    double probabilities[MAX_PROBABILITIES];
    ptrdiff_t probability_count;

    int64_t window_axes[6];
    uint8_t footprint[MAX_WINDOW_SIDE * MAX_WINDOW_SIDE];
    ptrdiff_t footprint_length;
    ptrdiff_t planes_shape[3]; // Of rolling quantiles.
    ptrdiff_t planes_strides[3];

    gs_request request;    // For a packing, in place of the call.
    trial *keys[MAX_KEYS]; // The first is `arrays`.
    gs_carried carried[MAX_KEYS];
    gs_packing_outcome outcome;
} operation_trial;

typedef struct tested_operation {
    gs_operation row; // As in ops/table.c, which needs the Vulkan backend. Empty for a packing.
    void (*describe)(operation_trial *s);
    void (*check)(const operation_trial *s);
} tested_operation;

extern const tested_operation quantiles, ranks, unique, packing, sliding_windows;

// In the host's byte order, whatever the layout.
operand *add_output(operation_trial *s, gs_dtype dtype, layout where, size_t rows, size_t length);

// Gives the call a mask that hides any share of the elements, from few to nearly all.
void add_mask(operation_trial *s);

// Whether the mask hides this place of `original`.
bool is_masked(const operation_trial *s, size_t place);

// The stable order of a row, as places in `original`. The caller frees it.
uint32_t *order_of_row(const operation_trial *s, size_t row);

// The end of the run of equal elements that starts at `begin` in such an order.
size_t end_of_run(const trial *t, const uint32_t *order, size_t begin, size_t length);

static inline size_t length_of_row(const operation_trial *s, size_t row) {
    return (size_t)(s->offsets[row + 1] - s->offsets[row]);
}

static inline double as_double(uint64_t bits) {
    return (union {
               uint64_t bits;
               double value;
           }){bits}
        .value;
}
