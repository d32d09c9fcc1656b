// A runner takes one call's dispatches to the GPU, and owns their scratch memory until they end.
//
// Dispatches are recorded and run in order, each seeing what the ones before it wrote. If the call
// has a profile, the runner lists and times every one; in a dry run it only lists them.
#pragma once

#include "vulkan/plan/constants.h"
#include "vulkan/plan/plan.h"
#include "vulkan/plan/shaders.h"

enum {
    GS_MAX_HELD_BUFFERS = 16
};

typedef struct gs_runner {
    const gs_gpu *gpu;
    gs_stream *stream;
    gs_cancel *cancel;
    gs_profile *profile;
    gs_buffer *scratch[GS_ROLES]; // A later plan finds there what an earlier one left.
    gs_buffer *held[GS_MAX_HELD_BUFFERS];
    size_t held_count;
} gs_runner;

// `cancel` and `profile` may be null. gs_runner_finish must follow, after a failure too.
gs_status gs_runner_open(const gs_gpu *gpu, gs_cancel *cancel, gs_profile *profile,
                         gs_runner *runner);

// If `status` is GS_OK, runs what is recorded to its end. In any case waits for the GPU and frees
// what the runner holds. Returns the first failure. It does nothing to a runner that is all zero.
gs_status gs_runner_finish(gs_runner *runner, gs_status status);

// Each gives a buffer that lasts until the runner finishes: uninitialized, filled with zeros, or
// filled with a copy of host memory.
gs_status gs_runner_scratch(gs_runner *runner, size_t bytes, gs_buffer **buffer);
gs_status gs_runner_zeros(gs_runner *runner, size_t bytes, gs_buffer **buffer);
gs_status gs_runner_upload(gs_runner *runner, const void *host, size_t bytes, gs_buffer **buffer);

// Records one dispatch, whose constants hold device addresses. They are copied.
gs_status gs_runner_dispatch(gs_runner *runner, const gs_dispatch *dispatch);

// Gives the plan its buffers, of which `sort` has the input and the outputs, and records it.
gs_status gs_record_plan(gs_runner *runner, const gs_request *sort, const gs_plan *plan);

// Runs what is recorded, to its end.
gs_status gs_runner_wait(const gs_runner *runner);

// Runs what is recorded, and copies the start of `buffer` to the host. A dry run gives zeros.
gs_status gs_runner_read(const gs_runner *runner, const gs_buffer *buffer, void *host,
                         size_t bytes);

// For a location that is absolute, or in scratch that an earlier plan had a buffer of its own for.
static inline uint64_t gs_address_of(const gs_runner *runner, gs_location location) {
    return location.offset +
           (location.role == GS_ABSOLUTE ? 0 : runner->scratch[location.role]->address);
}

static inline bool gs_is_dry_run(const gs_runner *runner) {
    return runner->profile && runner->profile->is_dry_run;
}

// Describes a dispatch that repeats the 8 bytes of `fill->pattern` over a buffer.
gs_dispatch gs_filling(const gs_gpu *gpu, const gs_fill_constants *fill);
