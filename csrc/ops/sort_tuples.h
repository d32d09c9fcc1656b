// "sort_tuples": the stable order of keys that have several words, such as strings or the rows of a
// table. Tuples compare by their first word, then by their second, and so on.
//
// Input    A host matrix in the host's byte order, with a tuple in each row. The words of a tuple
//          are adjacent in memory, and each compares as in an ascending sort.
// Outputs  As below. Both are dense, with an element for each tuple.
#pragma once

#include "ops/operation.h"

enum {
    GS_TUPLES_ORDER,  // The indices of the tuples in ascending order, of 8 bytes each.
    GS_TUPLES_STARTS, // Bytes: 1 where a tuple in that order differs from the one before it, or 0.
};

gs_check_function gs_check_sort_tuples;
gs_run_function gs_cpu_sort_tuples;
