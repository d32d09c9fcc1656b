// "isin": whether each element equals any member of a set. For host arrays only.
//
// Inputs      The elements, and the set's members in any order. Both are 1-D, of one dtype, and not
//             empty. Elements are equal as in a sort, so a NaN among the members matches any NaN.
// Output      A byte for each element: 1 if it is in the set, and otherwise 0.
#pragma once

#include "ops/operation.h"

typedef enum gs_isin_input {
    GS_ISIN_ELEMENTS,
    GS_ISIN_MEMBERS,
} gs_isin_input;

gs_check_function gs_check_isin;
gs_run_function gs_cpu_isin;
