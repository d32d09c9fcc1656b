// "windows": order statistics of sliding windows, for the filters and the rolling functions.
//
// Inputs      The values, which have at least one axis, and on the host optionally a mask.
// Output      See gs_window_statistic.
// Parameters  0  The statistic.
//             1  A flat int64 array with the fields of a gs_window_axis for each axis.
//             2  The footprint, flattened, if there is one.
//             3  The constant, as an integer that holds its bits.
//             4  `skips_nan`.
//             5  `min_count`.
//             6  The statistic's own: `rank`; `percentile`; the quantiles' method and then their
//                probabilities; or `rank_method` and then `descending`.
//
// Each element of the input has a window, which is a box of cells around it or the part of that
// box which a footprint marks. A cell is in one of three states:
//
//   - It is absent if it is masked, if it lies beyond a GS_BORDER_CUT_OFF, or if it holds NaN or
//     NaT under `skips_nan`.
//   - Otherwise, if it holds NaN or NaT, it spoils the window.
//   - Otherwise it counts.
//
// A window that is spoiled, or in which fewer than `min_count` cells count, gives gs_missing() of
// the result's format. The cells that count are ordered by their keys (common/keys.h). Only
// GS_RANK_OF_ELEMENT folds the keys, so elsewhere -0.0 comes before 0.0.
#pragma once

#include "ops/borders.h"
#include "ops/quantiles.h"
#include "ops/ranks.h"

enum {
    GS_MAX_WINDOW_CELLS = 1 << 24 // In a window's box.
};

// The window of element i covers positions i - before to i - before + size - 1.
typedef struct gs_window_axis {
    size_t size;   // From 1. It may exceed the axis's length.
    size_t before; // Less than `size`.
    // A cell beyond the ends of several axes is absent if any of their borders cuts off, and
    // otherwise the constant if any is constant.
    gs_border border;
} gs_window_axis;

typedef enum gs_window_statistic {
    // The filters give an element of the window. The result has the input's shape, kind and size.
    GS_ELEMENT_AT_RANK,
    GS_ELEMENT_AT_PERCENTILE,
    // The rolling statistics have no footprint. Their window extends along at most one axis, and
    // is cut off, with neither side reaching farther than the axis is long.
    //
    // The result has an axis for the probabilities, then the input's. Floats and times keep their
    // kind and size, and integers give float64.
    GS_WINDOW_QUANTILES,
    // The rank, from 1, of each element in the window that it ends. The result holds float64 in the
    // input's shape, and is NaN for an element that is absent.
    GS_RANK_OF_ELEMENT,
} gs_window_statistic;

typedef struct gs_windows {
    gs_window_statistic statistic;
    gs_window_axis axes[GS_MAX_DIMS];
    // Optional: a byte on the host for each cell of the box, in C order, that is not zero where the
    // cell belongs to the window. At least one does.
    const uint8_t *footprint;
    uint64_t constant; // The bits of an element, in the low end and the host's byte order.
    gs_array mask;     // Optional, on the host: bytes in the input's shape, not zero where absent.
    bool skips_nan;
    size_t min_count; // From 1.

    size_t rank;       // GS_ELEMENT_AT_RANK: from 0, and below the window's cells. None is absent.
    double percentile; // GS_ELEMENT_AT_PERCENTILE: from 0 to 100. The median is at 50.

    gs_quantiles quantiles; // GS_WINDOW_QUANTILES.

    gs_rank_method rank_method; // GS_RANK_OF_ELEMENT: average, min or max.
    bool descending;            // Likewise.
} gs_windows;

// For a call that has passed its check.
void gs_read_windows(gs_windows *windows, const gs_call *call);

gs_check_function gs_check_windows;
gs_run_function gs_cpu_windows, gs_streamed_windows, gs_resident_windows;

// The position, from 0, of a filter's result among the `count` cells that count. This is SciPy's
// rule. A shader needs it as a table, since it divides in float64.
static inline size_t gs_filter_rank(const gs_windows *windows, size_t count) {
    const size_t rank = windows->statistic == GS_ELEMENT_AT_RANK
                            ? windows->rank
                            : (size_t)((double)count * windows->percentile / 100);
    return rank < count ? rank : count - 1;
}
