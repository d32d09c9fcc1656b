// Every operation that the core knows.
#include "ops/counting_sort.h"
#include "ops/isin.h"
#include "ops/masked_top_k.h"
#include "ops/median_abs_deviation.h"
#include "ops/quantile_lookup.h"
#include "ops/quantiles.h"
#include "ops/ranks.h"
#include "ops/replace_masked.h"
#include "ops/searchsorted.h"
#include "ops/sigma_clipping.h"
#include "ops/sort_tuples.h"
#include "ops/unique.h"
#include "ops/weighted_quantiles.h"
#include "ops/windows.h"

#include <string.h>

static const gs_operation operations[] = {
    {"counting_sort", GS_NEEDS_NO_SORT, gs_check_counting_sort, .host = gs_cpu_counting_sort},
    {"masked_top_k", GS_NEEDS_GIVEN_RANKS, gs_check_masked_top_k, .host = gs_cpu_masked_top_k},
    {"median_abs_deviation", GS_NEEDS_SORTED_VALUES, gs_check_median_abs_deviation,
     .host = gs_cpu_median_abs_deviation, .resident = gs_resident_median_abs_deviation},
    {"quantile_lookup", GS_NEEDS_NO_SORT, gs_check_quantile_lookup, .host = gs_cpu_quantile_lookup},
    {"quantiles", GS_NEEDS_GIVEN_RANKS, gs_check_quantiles, .host = gs_cpu_quantiles,
     .resident = gs_resident_quantiles},
    {"ranks", GS_NEEDS_SORTED_INDICES, gs_check_ranks, .host = gs_cpu_ranks,
     .resident = gs_resident_ranks},
    {"replace_masked", GS_NEEDS_NO_SORT, gs_check_replace_masked, .host = gs_cpu_replace_masked},
    {"searchsorted", GS_NEEDS_NO_SORT, gs_check_searchsorted, .host = gs_cpu_searchsorted,
     .streamed = gs_streamed_searchsorted, .resident = gs_resident_searchsorted},
    {"isin", GS_NEEDS_NO_SORT, gs_check_isin, .host = gs_cpu_isin},
    {"sigma_clipped_stats", GS_NEEDS_SORTED_VALUES, gs_check_sigma_clipping,
     .host = gs_cpu_sigma_clipping, .resident = gs_resident_sigma_clipping},
    {"sort_tuples", GS_NEEDS_NO_SORT, gs_check_sort_tuples, .host = gs_cpu_sort_tuples},
    {"unique", GS_NEEDS_SORTED_INDICES, gs_check_unique, .host = gs_cpu_unique},
    {"weighted_quantiles", GS_NEEDS_SORTED_INDICES, gs_check_weighted_quantiles,
     .host = gs_cpu_weighted_quantiles},
    {"windows", GS_NEEDS_NO_SORT, gs_check_windows, .host = gs_cpu_windows,
     .streamed = gs_streamed_windows, .resident = gs_resident_windows},
};

const gs_operation *gs_find_operation(const char *name) {
    for (size_t i = 0; name && i < sizeof operations / sizeof *operations; i++) {
        if (strcmp(operations[i].name, name) == 0) {
            return &operations[i];
        }
    }
    return NULL;
}
