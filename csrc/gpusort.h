// gpusort's C core: sorting and what follows from order, on the CPU or on any Vulkan device.
//
// Describe the work in a gs_request and pass it to gs_execute. This sorts three rows of 100 floats
// in place, on the CPU:
//
//     gs_array rows = {.data = (char *)floats, .dtype = {GS_FLOAT, 4}, .ndim = 2,
//                      .shape = (ptrdiff_t[]){3, 100}, .strides = (ptrdiff_t[]){400, 4}};
//     gs_execute(NULL, &(gs_request){.input = rows, .axis = 1, .values = rows});
//
// Quantiles, ranks and all else that is built on sorting are operations: see gs_operate.
//
// Any thread may call any function, and each returns when its work is done.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    GS_MAX_DIMS = 64,
    GS_MAX_THREADS = 1024,
    GS_MAX_PACKED = 64, // Keys that GS_PACK puts in one word.
    GS_MAX_STEPS = 64,  // Kernels in one sort.
};

typedef struct gs_device gs_device;
typedef struct gs_buffer gs_buffer;

// Errors ------------------------------------------------------------------------------------------

typedef enum gs_status {
    GS_OK,
    GS_INVALID_ARGUMENT,
    GS_OUT_OF_MEMORY,
    GS_DEVICE_FAILURE,
    // The device failed while results were replacing the input, so no retry is possible.
    GS_INPUT_LOST,
    GS_CANCELLED,
} gs_status;

// A sentence on this thread's latest failure. GS_CANCELLED has none.
const char *gs_last_error(void);

// Arrays ------------------------------------------------------------------------------------------

typedef enum gs_kind {
    GS_UNSIGNED, // Booleans too.
    GS_SIGNED,
    GS_FLOAT,
    GS_TIME,   // A signed 64-bit count whose lowest value means "not a time".
    GS_BFLOAT, // bfloat16: the upper half of a float32.
} gs_kind;

typedef struct gs_dtype {
    gs_kind kind;
    uint8_t size; // 1, 2, 4 or 8 bytes.
    bool swapped; // Stored in the opposite of the host's byte order.
} gs_dtype;

// A host array has `data`. Its elements need no alignment, and its strides count bytes and may be
// negative or zero. A resident array has a `buffer` instead, which it fills in C order and in the
// host's byte order. An array with neither is absent.
typedef struct gs_array {
    char *data;
    gs_buffer *buffer;
    gs_dtype dtype;
    int ndim;
    const ptrdiff_t *shape;
    const ptrdiff_t *strides;
} gs_array;

// Requests ----------------------------------------------------------------------------------------

typedef enum gs_action {
    GS_SORT, // Orders each row of `input`, and writes every output that is present.
    GS_FILL, // Sets all of `values` to the one element of `input`, a host array of the same dtype.
    GS_COPY, // Copies `input` to `values`. One is on the host and the other resident.
    GS_COPY_VIEW, // Copies a `view` of `input` to `values`. Both are resident.
    GS_GATHER, // Sets each row of `values` to the elements of that of `input` that `indices` name.
    GS_PACK,   // Makes `values` one key that stands for several; see gs_packed_keys.
} gs_action;

// NaN and NaT come last in both directions, and -0.0 equals +0.0. No element's bits change, and
// every device gives the same result.
typedef struct gs_order {
    bool descending;
    // Zeros and NaNs that differ only in their bits keep their input order among the values.
    // Implied when indices are wanted.
    bool stable;
} gs_order;

// An array of any dtype whose elements move as those of the input do in a stable sort.
typedef struct gs_carried {
    gs_array input;
    gs_array output;
} gs_carried;

typedef struct gs_packing_outcome {
    size_t keys;      // How many fit. Zero if the first alone does, and would be no narrower.
    size_t word_size; // 1, 2, 4 or 8 bytes.
} gs_packing_outcome;

// The keys are the inputs of one or more carried arrays, on the host, from the least significant.
// `values` is dense, with 8 bytes an element, and its start receives unsigned words in C order.
typedef struct gs_packed_keys {
    uint64_t descending; // A bit for each key.
    gs_packing_outcome *outcome;
} gs_packed_keys;

// Where the elements of `values` are in the input, counted in elements. The caller checks it.
typedef struct gs_view {
    size_t start;
    const ptrdiff_t *strides; // Not negative.
} gs_view;

// Asked a few times a second whether to stop. It runs on the calling thread with no lock held, so
// it may call the library.
typedef struct gs_interrupt {
    bool (*is_requested)(void *context);
    void *context;
} gs_interrupt;

typedef struct gs_profile_step {
    const char *kernel;
    uint32_t threads;
    uint32_t items;
    uint32_t ways;
    uint64_t bytes; // Read and written, counting each element once.
    double seconds; // By the device's timestamps.
} gs_profile_step;

// The kernels of one resident sort.
typedef struct gs_profile {
    bool is_dry_run; // Set by the caller: nothing is to run, and every time is 0.
    size_t count;    // Zeroed by the caller.
    gs_profile_step steps[GS_MAX_STEPS];
} gs_profile;

// The arrays of a sort are all on the host, where they may be of any size, or all resident.
// They have one shape, except that without carried arrays `values` and `indices` may be shorter
// along `axis`, and then receive only the first elements of each sorted row.
// `values` may be the very same array as `input`, and so may resident `indices`. Nothing else may
// overlap.
typedef struct gs_request {
    gs_action action;
    gs_array input;
    int axis; // Each 1-D slice along it is a row.
    gs_order order;

    // Ragged rows, in place of an axis: each row of a 1-D input runs from its offset to the next,
    // and indices count from the input's start. Offsets lie where the input does. They start at 0,
    // never fall, and end at its length. Resident ones may be of any integer dtype, and are
    // checked. Those on the host are dense ptrdiff_t, checked by the caller and then left alone.
    gs_array offsets;
    // Likewise the rows of outputs that keep only the start of each. Always ptrdiff_t, and trusted.
    gs_array kept_offsets;

    gs_array values;  // Of the input's kind and size. A sort needs this or `indices`.
    gs_array indices; // Signed, 4 or 8 bytes, and wide enough for the row.
    const gs_carried *carried;
    size_t carried_count;

    gs_packed_keys packed;
    gs_view view;

    gs_interrupt interrupt; // Optional.
    gs_profile *profile;    // Optional.
} gs_request;

// A null `device` means the CPU. Resident arrays need their own device.
// After a failure or GS_CANCELLED the outputs are unspecified, but a sort in place leaves every row
// holding its own values, unless the status is GS_INPUT_LOST.
gs_status gs_execute(gs_device *device, const gs_request *request);

// Copies 1-D host offsets of any integer dtype, at least one, as a request needs them. Unless it is
// null, `kept` receives those of each row's first `k`. False if an entry is negative or falls.
bool gs_copy_offsets(const gs_array *offsets, ptrdiff_t *copy, size_t k, ptrdiff_t *kept);

// Operations --------------------------------------------------------------------------------------
//
// An operation computes something other than a sorted array: quantiles, ranks, a median filter.
// ops/table.c lists them by name. Each has a header in ops/ that gives the order and the meaning of
// its inputs, outputs and parameters.

enum {
    GS_MAX_INPUTS = 4,
    GS_MAX_OUTPUTS = 6,
    GS_MAX_PARAMETERS = 12,
};

// The operation's header says which one of these fields it reads.
typedef struct gs_parameter {
    int64_t integer; // Also a flag, or a member of an enum.
    double real;
    gs_array array; // Always on the host: a list of probabilities, say, or a footprint.
} gs_parameter;

// One call of an operation. Its inputs, outputs and offsets are all on the host, or all resident.
// Optional and unused ones are absent. Outputs are in the host's byte order, and overlap nothing.
typedef struct gs_call {
    const char *operation; // Its name.
    gs_array inputs[GS_MAX_INPUTS];
    gs_array outputs[GS_MAX_OUTPUTS];
    gs_parameter parameters[GS_MAX_PARAMETERS];

    // For an operation that works on rows: each 1-D slice of the first input along `axis` is one.
    // If there are `offsets`, of the form that gs_request describes, they cut it into ragged rows.
    int axis;
    gs_array offsets;

    // Receives a number that the operation's header defines, such as a count of distinct elements.
    // It is optional, because reading it back from a device takes time.
    size_t *report;
    gs_interrupt interrupt; // Optional.
    gs_profile *profile;    // Optional.
} gs_call;

// A null `device` means the CPU. Resident arrays need their own device. Of the work on host arrays,
// a device does the part that it can, and the CPU does the rest. An unknown name, or arrays that do
// not suit the operation, are GS_INVALID_ARGUMENT. After a failure the outputs are unspecified.
gs_status gs_operate(gs_device *device, const gs_call *call);

// The CPU -----------------------------------------------------------------------------------------

// The most threads that one call may use, the caller's included: 1 to GS_MAX_THREADS, at first 1.
unsigned gs_thread_count(void);
void gs_set_thread_count(unsigned count);

// The instruction set in use: "avx512", "avx2", "neon" or "scalar". By default the best available.
const char *gs_cpu_isa(void);

// Fails for a set that is unknown or that this processor lacks.
gs_status gs_cpu_set_isa(const char *name);

// Frees the scratch memory kept between calls.
void gs_cpu_release_memory(void);

// For tests: forces a route of cpu/route.h, or with 0 none. Returns a bit for each route that has
// run since the last call.
uint64_t gs_cpu_watch_routes(unsigned forced);

// Vulkan devices ----------------------------------------------------------------------------------

typedef struct gs_device_info {
    char name[256];
    char driver_name[256];
    char driver[256];          // Its version, in its own words.
    const char *kind;          // "discrete", "integrated", "virtual", "software" or "other".
    char unusable_reason[160]; // Empty for a usable device.
    uint32_t vendor_id;
    uint32_t device_id;
    uint32_t driver_id;     // A VkDriverId.
    bool ids_name_model;    // Otherwise only `name` tells this model from others.
    bool lanes_are_assumed; // The fast kernels rely on more than the driver promises.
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

// Whether a driver still compiles for a call that was cancelled, or for any other. A process that
// runs its exit handlers meanwhile may crash.
bool gs_is_compiling(void);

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

// The caller frees `*data`. It fails while a kernel is being compiled, as after a cancelled call.
gs_status gs_device_export_cache(gs_device *device, void **data, size_t *size);

// Memory for a resident array, with unspecified contents. `size` may be 0.
gs_status gs_buffer_acquire(gs_device *device, size_t size, gs_buffer **buffer);

// Returns the buffer to its device's pool. Null is ignored. Safe in a forked child.
void gs_buffer_release(gs_buffer *buffer);

// Sharing resident arrays with CUDA ---------------------------------------------------------------
//
// This needs NVIDIA's driver for Linux, whose libcuda is opened at first use. All of it happens in
// CUDA's primary context, which its runtime and the libraries above that use too.

// CUDA's number for a listed device, or -1 if the two cannot share memory.
int gs_cuda_ordinal(size_t index);

// Like gs_buffer_acquire, for a buffer that may be lent to CUDA. Only this reuses the buffers that
// were lent before, for which it waits as gs_cuda_wait does.
gs_status gs_buffer_acquire_lendable(gs_device *device, size_t size, gs_buffer **buffer);

// The CUstream on which the device copies. An array's producer orders its own work before it.
gs_status gs_cuda_stream(gs_device *device, void **stream);

// Copies between a buffer, in C order, and an array whose `data` is an address in CUDA, aligned to
// its elements. The copy follows the work on that stream, and has ended when the call returns.
gs_status gs_cuda_read(gs_buffer *target, const gs_array *source);
gs_status gs_cuda_write(gs_buffer *source, const gs_array *target);

// The buffer's address in CUDA, until it is released. CUDA's work on it may outlast that.
gs_status gs_cuda_lend(gs_buffer *buffer, void **address);

// If the buffer has been lent, waits for the work on all of CUDA's streams, without disturbing a
// graph capture. Call it before each request on such a buffer.
gs_status gs_cuda_wait(const gs_buffer *buffer);

// Tuning: a flat list of named numbers, none of which can change a result -------------------------

size_t gs_tuning_count(void);
const char *gs_tuning_name(size_t parameter);
void gs_device_get_tuning(gs_device *device, uint32_t *values);

// Applies all values, or none if one is outside the device's limits; the error names that one.
gs_status gs_device_set_tuning(gs_device *device, const uint32_t *values);
