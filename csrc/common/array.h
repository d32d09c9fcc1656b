// Strided arrays in host memory, and what a caller may ask of them.
#pragma once

#include "common/cancel.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    GS_MAX_DIMS = 64
};

typedef enum gs_kind {
    GS_UNSIGNED, // Booleans too.
    GS_SIGNED,
    GS_FLOAT,
    GS_TIME, // A signed 64-bit count whose lowest value means "not a time".
} gs_kind;

typedef struct gs_dtype {
    gs_kind kind;
    uint8_t size; // 1, 2, 4 or 8 bytes.
    bool swapped; // Stored in the opposite of the host's byte order.
} gs_dtype;

// Elements need no alignment. Strides count bytes and may be negative or zero.
typedef struct gs_array {
    char *data;
    gs_dtype dtype;
    int ndim;
    const ptrdiff_t *shape;
    const ptrdiff_t *strides;
} gs_array;

typedef struct gs_order {
    bool descending;
    // Zeros and NaNs that differ only in their bits keep their input order among the values.
    // Implied when indices are wanted.
    bool stable;
} gs_order;

// At least one output has non-null `data`. Outputs have the input's shape, except that they may be
// shorter along `axis`, and then receive only the first elements of each sorted row.
// `values` may be the very same view as `input`; nothing else may overlap.
typedef struct gs_sort_request {
    gs_array input;
    gs_array values;  // Of the input's kind and size.
    gs_array indices; // Signed, 4 or 8 bytes, and wide enough for the row.
    int axis;
    gs_order order;
    gs_cancel *cancel; // May be null.
} gs_sort_request;
