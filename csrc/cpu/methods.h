// The ways to sort rows. sort.c chooses among them.
#pragma once

#include "cpu/matrix.h"
#include "cpu/sizes.h"
#include "cpu/team.h"

// Rows that fit a cache, a block of neighbours at a time.
gs_status gs_sort_blocks(const gs_plan *plan, unsigned workers);
bool gs_blocks_suit(const gs_rows *rows);

// A way for a team of any size to sort one row.
typedef struct gs_method {
    gs_needs (*needs)(const gs_plan *plan, unsigned team_size);
    void (*sort)(const gs_plan *plan, const gs_operands *row, const gs_team *team);
} gs_method;

// Any row.
extern const gs_method gs_merging;

// Values alone, of 8 or 16 bits.
extern const gs_method gs_counting;
bool gs_counting_suits(const gs_plan *plan);

// The first few of the stable order. Needs gs_plan_for_selection.
extern const gs_method gs_selection;
bool gs_selection_suits(const gs_rows *rows);
