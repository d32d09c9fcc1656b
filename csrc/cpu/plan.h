// What is sorted in place of the elements: keys, or words when the order has to be stable.
#pragma once

#include "common/elements.h"
#include "common/rows.h"
#include "cpu/kernels.h"

typedef enum gs_form {
    GS_KEYS,
    GS_WHOLE_WORDS,  // The whole key fits above the index.
    GS_PREFIX_WORDS, // Perhaps only its start does, and ties must then be broken.
} gs_form;

typedef struct gs_plan {
    const gs_rows *rows;
    gs_form form;
    const gs_kernels *encoder; // At the width of a key.
    const gs_kernels *sorter;  // At the width of what is sorted.
    gs_key_map map;            // For signed keys.
    unsigned index_bits;
    size_t item_size; // The widest that an element gets on its way through a buffer.
} gs_plan;

gs_plan gs_plan_for(const gs_rows *rows);

// Keys as narrow as they can be and words of 64 bits, for a selection.
gs_plan gs_plan_for_selection(const gs_rows *rows);

// For folded keys within `range`.
gs_packing gs_packing_for(const gs_plan *plan, gs_range range);

static inline bool gs_may_tie(const gs_plan *plan, const gs_packing *packing) {
    return plan->form == GS_PREFIX_WORDS && packing->shift != 0;
}
