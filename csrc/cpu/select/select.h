// Selection: finds the elements at a few ranks of each row, without sorting the row.
//
// Which ranks a caller wants usually depends on how many of a row's elements are masked or NaN, and
// that is known only once the row has been read. So the caller first says roughly where each of its
// queries lies. It is then shown each row with its census, and asks gs_select for the exact ranks.
#pragma once

#include "cpu/rows/call_rows.h"
#include "cpu/rows/masking.h"
#include "cpu/select/brackets.h"

// Each element has its bits at the top of the 64, as common/format.h takes it.
typedef struct gs_element_pair {
    uint64_t low;
    uint64_t high;
} gs_element_pair;

// A row that has been read, and is ready for gs_select.
typedef struct gs_selectable_row {
    const gs_row_block *block;
    size_t number; // In the block.
    gs_row_census census;
    const gs_team *team;            // The team that visits it, whose scratch is in use.
    const struct gs_row_keys *keys; // Private to select.c.
} gs_selectable_row;

typedef struct gs_selection {
    // Called once for each row, on any thread. It returns false if it has found no answer,
    // as when gs_select does.
    bool (*visit)(void *context, const gs_selectable_row *row);
    // Called for a row whose visit returned false. It has to find the answer by sorting.
    void (*fall_back)(void *context, const gs_call_rows *row);
    void *context;
    size_t queries;
    // For each query, about what fraction of the elements that are neither masked nor NaN precede
    // its ranks. A poor estimate costs time, but never gives a wrong answer.
    double fractions[GS_MAX_QUERIES];
} gs_selection;

// The least length of a row for which selection is faster than a sort. Zero if there is none.
size_t gs_least_length_to_select(gs_dtype dtype, size_t queries);

// Whether selection can answer so many queries on each of these rows, and faster than a sort.
bool gs_should_select(const gs_rows *rows, size_t queries);

gs_status gs_select_in_rows(const gs_selection *selection, const gs_call_rows *rows);

// Finds the elements at two ranks of the row in ascending order. Neither may be masked or NaN.
// It returns false in the rare case that the row was too long to keep, and the part of it that was
// kept for this query does not include the ranks.
bool gs_select(const gs_selectable_row *row, size_t query, gs_rank_pair ranks,
               gs_element_pair *found);
