// Compiles the methods that keep a window in each lane once more, for keys in another form, into
// the table named LANE_KERNELS. See key_forms.h.
#pragma once

#include "cpu/windows/kernels.h"
#include "cpu/windows/thresholds.h"

SIMD_BEGIN

#include "cpu/windows/kernel/two_networks.h"
#if KEY_BITS == 16
const gs_lane_kernels LANE_KERNELS = {.select_by_network = select_by_network};
#else
#include "cpu/windows/kernel/sorted_lanes.h"
const gs_lane_kernels LANE_KERNELS = {select_by_network, select_by_sorted_lanes};
#endif

SIMD_END
