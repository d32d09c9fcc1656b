// How much work one submission may hold. It must end long before the system's watchdog resets the
// device, and soon enough for Ctrl-C. Unless a tuning fixes the amount, each pipeline's follows
// from the time that its submissions take.
#pragma once

#include "vulkan/driver/pipelines.h"

typedef struct gs_pacing {
    uint32_t spin_microseconds; // How long a wait polls before it sleeps.
    uint32_t submission_items;  // 0 means that the amount is learnt from timings.
} gs_pacing;

// The work in one submission. It starts zeroed.
typedef struct gs_load {
    double share; // The fraction of a full submission that it holds.
    // The launch with the largest share. The submission's whole time is attributed to it.
    gs_pipeline *main_pipeline;
    size_t main_items;
    double main_share;
    uint64_t submitted_at;
} gs_load;

// The items that fill a submission.
size_t gs_paced_items(gs_pacing pacing, const gs_pipeline *pipeline);

void gs_load_add(gs_load *load, gs_pipeline *pipeline, size_t items, double share);

// Learns from a submission that has just ended. `since` is when the host began to wait for it.
void gs_load_ended(const gs_load *load, uint64_t since);
