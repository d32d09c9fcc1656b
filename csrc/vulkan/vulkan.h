// The Vulkan backend. Any thread may call any function; each returns when its work is done.
#pragma once

#include "common/region.h"
#include "common/rows.h"
#include "common/status.h"

// Devices

typedef struct gs_device gs_device;

typedef struct gs_device_info {
    char name[256];
    char driver[256];          // Its version, in its own words.
    const char *kind;          // "discrete", "integrated", "virtual", "software" or "other".
    char unusable_reason[128]; // Empty for a usable device.
    uint32_t vendor_id;
    uint32_t device_id;
    uint8_t cache_uuid[16]; // Pipeline caches pass only between devices that agree on this.
    uint32_t subgroup_size;
    uint32_t max_workgroup_size;
    uint32_t shared_memory_size;
    uint64_t memory_size;
    uint64_t max_allocation_size;
} gs_device_info;

// Loads Vulkan on first use. The list is never empty and lasts as long as the process.
// Without a loader or a driver, or in a child forked after first use, the error says what to do.
gs_status gs_device_list(const gs_device_info **devices, size_t *count);

typedef struct gs_device_options {
    uint64_t memory_limit;      // Bytes of device memory, or 0 for the device's own limit.
    const void *pipeline_cache; // Intact bytes from gs_device_export_cache, or null.
    size_t pipeline_cache_size;
} gs_device_options;

// Each call opens a new logical device, with its own memory pool and default tuning.
gs_status gs_device_open(size_t index, const gs_device_options *options, gs_device **device);

// No call may be running on the device, and its buffers must have been released. Null is ignored.
void gs_device_close(gs_device *device);

// Frees the device and pinned memory kept for reuse.
void gs_device_release_memory(gs_device *device);

typedef struct gs_device_usage {
    uint64_t live_bytes;   // Device memory in use.
    uint64_t pooled_bytes; // Device memory kept for reuse.
    uint64_t peak_bytes;   // The most in use at once since gs_device_release_memory.
    uint64_t pinned_bytes; // Host memory for transfers, in use or kept.
    uint64_t pipelines;    // Built so far. When this grows, the cache is worth saving.
} gs_device_usage;

gs_device_usage gs_device_get_usage(gs_device *device);

// The caller frees `*data`.
gs_status gs_device_export_cache(gs_device *device, void **data, size_t *size);

// Tuning: a flat list of named numbers. None of them can change a result.

size_t gs_tuning_count(void);
const char *gs_tuning_name(size_t parameter);
void gs_device_get_tuning(gs_device *device, uint32_t *values);

// Applies all values, or none if one is outside the device's limits; the error names that one.
gs_status gs_device_set_tuning(gs_device *device, const uint32_t *values);

// Host arrays, which are never empty here

gs_status gs_vulkan_sort(gs_device *device, const gs_rows *rows);
gs_status gs_vulkan_fill(gs_device *device, const gs_region *target, const void *value,
                         gs_cancel *cancel);

// Resident arrays: dense, in the host's byte order, each at the start of its own buffer

typedef struct gs_buffer gs_buffer;

// The contents are unspecified. `size` may be 0.
gs_status gs_buffer_acquire(gs_device *device, size_t size, gs_buffer **buffer);

// Returns the buffer to its device's pool. Null is ignored. Safe in a forked child.
void gs_buffer_release(gs_buffer *buffer);

// Copy between a region's elements, in its order, and the buffer, swapping bytes where needed.
gs_status gs_buffer_upload(gs_buffer *buffer, const gs_region *source, gs_cancel *cancel);
gs_status gs_buffer_download(gs_buffer *buffer, const gs_region *target, gs_cancel *cancel);

// `value` holds `value_size` bytes: 1, 2, 4 or 8.
gs_status gs_buffer_fill(gs_buffer *buffer, const void *value, size_t value_size);

// An array of shape (outer, length, inner), whose rows run along the middle axis.
typedef struct gs_block {
    size_t outer;
    size_t length;
    size_t inner;
} gs_block;

enum {
    GS_MAX_PROFILE_STEPS = 64
};

typedef struct gs_profile_step {
    const char *kernel;
    uint32_t threads;
    uint32_t items;
    uint32_t ways;
    uint64_t bytes; // Read and written, counting each element once.
    double seconds; // By the device's timestamps.
} gs_profile_step;

// The kernels of one sort.
typedef struct gs_profile {
    bool is_dry_run; // Set by the caller: nothing is to run, and every time is 0.
    size_t count;
    gs_profile_step steps[GS_MAX_PROFILE_STEPS];
} gs_profile;

// As gs_sort_request. Either output may be null, and `values` may be `input`.
typedef struct gs_resident_sort {
    gs_buffer *input;
    gs_buffer *values;
    gs_buffer *indices;
    gs_dtype dtype;
    size_t index_size; // 4 or 8.
    gs_block block;
    size_t keep; // The outputs' length along the middle axis.
    gs_order order;
    gs_cancel *cancel;   // May be null.
    gs_profile *profile; // May be null.
} gs_resident_sort;

gs_status gs_buffer_sort(const gs_resident_sort *sort);

// target[o, i, n] = source[o, indices[o, i, n], n], for 32-bit indices that are all in range.
gs_status gs_buffer_gather(gs_buffer *target, gs_buffer *source, gs_buffer *indices, gs_block block,
                           size_t element_size);
