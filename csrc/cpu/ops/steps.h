// The last steps of sorts of host arrays, and the packing of keys.
#pragma once

#include "common/status.h"
#include "system/cancel.h"

// A device that serves requests with no last step, on the calling thread.
typedef struct gs_sorter {
    gs_status (*sort)(const void *device, const gs_request *request, gs_cancel *cancel);
    const void *device;
} gs_sorter;

// With no `sorter`, the CPU sorts too.
gs_status gs_host_last_step(const gs_request *request, const gs_sorter *sorter, gs_cancel *cancel);

// Serves GS_PACK.
gs_status gs_cpu_pack(const gs_request *request, gs_cancel *cancel);
