#include "vulkan/driver/pacing.h"

enum {
    FIRST_ITEMS = 1 << 20, // A second's work for a GPU that is slower than one core of a CPU.
    LEAST_ITEMS = 1 << 16, // Fewer leave a GPU mostly idle.
    TARGET_NANOSECONDS = 50000000,
};

static size_t measured_items(const gs_pipeline *pipeline) {
    const size_t items = pipeline->paced_items;
    return items ? items : FIRST_ITEMS;
}

size_t gs_paced_items(gs_pacing pacing, const gs_pipeline *pipeline) {
    return pacing.submission_items ? pacing.submission_items : measured_items(pipeline);
}

void gs_load_add(gs_load *load, gs_pipeline *pipeline, size_t items, double share) {
    load->share += share;
    if (share > load->main_share) {
        load->main_pipeline = pipeline;
        load->main_items = items;
        load->main_share = share;
    }
}

void gs_load_ended(const gs_load *load, uint64_t since) {
    if (!load->main_pipeline) {
        return;
    }
    const uint64_t now = gs_nanoseconds();
    const size_t fitting = load->main_items * TARGET_NANOSECONDS / (now - load->submitted_at + 1);
    // If the host began to wait late, the time overstates the device's. So the amount is lowered
    // only if the wait itself was long.
    if (fitting > measured_items(load->main_pipeline) || now - since > TARGET_NANOSECONDS) {
        load->main_pipeline->paced_items = gs_max(fitting, LEAST_ITEMS);
    }
}
