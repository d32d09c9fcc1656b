// Searches many rows for their queries, with threads.
#pragma once

#include "cpu/search/searcher.h"
#include "ops/searchsorted.h"

typedef struct gs_search_request {
    gs_array inputs[GS_SEARCH_INPUTS]; // As ops/searchsorted.h describes them.
    gs_array answers;                  // Positions as int64, or for GS_FIND_EQUAL as bytes.
    int axis;
    gs_search_kind kind;
    bool counts_from_end;
} gs_search_request;

// There is at least one answer. Fails if an index of the sorter is read and is out of range.
gs_status gs_search_rows(const gs_search_request *request, gs_cancel *cancel);
