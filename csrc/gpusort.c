#include "gpusort.h"

gs_status gs_sort(gs_device *device, const gs_sort_request *request) {
    gs_rows rows;
    gs_rows_from_request(&rows, request);
    if (rows.count == 0 || rows.keep == 0) {
        return GS_OK;
    }
    return device ? gs_vulkan_sort(device, &rows) : gs_cpu_sort(&rows);
}

gs_status gs_fill(gs_device *device, const gs_array *target, const void *value, gs_cancel *cancel) {
    gs_region region;
    gs_region_in_memory_order(&region, target);
    if (region.count == 0) {
        return GS_OK;
    }
    return device ? gs_vulkan_fill(device, &region, value, cancel)
                  : gs_cpu_fill(&region, value, cancel);
}
