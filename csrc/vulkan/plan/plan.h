// A plan is a list of dispatches, with the buffers that they use. It names those buffers by their
// roles, so it can be made, priced and shown before any memory is taken. runner.h runs plans.
#pragma once

#include "common/region.h"
#include "common/rows.h"
#include "vulkan/device.h"

// The buffers of a plan. Each pass of a sort reads one of the two scratch pairs, even or odd, and
// writes the other. The last pass writes the outputs.
typedef enum gs_role {
    GS_ABSOLUTE, // No buffer: the location's offset is a device address, or 0 for null.
    GS_INPUT,
    GS_VALUES,
    GS_INDICES,
    GS_EVEN_KEYS,
    GS_EVEN_INDICES,
    GS_ODD_KEYS,
    GS_ODD_INDICES,
    GS_SLICES, // What a merge pass's partition tells its merge.
    GS_TABLES, // Everything small, such as a sample sort's sample and splitters.
    GS_ROLES,
} gs_role;

typedef struct gs_location {
    gs_role role;
    size_t offset;
} gs_location;

// A push constant that holds a location's offset, to which the runner adds the buffer's address.
typedef struct gs_binding {
    uint8_t field; // Its offset in the constants, in bytes.
    uint8_t role;
} gs_binding;

typedef struct gs_planned_dispatch {
    gs_dispatch dispatch;
    size_t bytes; // Read and written, counting each element once. Only profiles use it.
    bool writes_output;
    uint8_t binding_count;
    gs_binding bindings[10];
    _Alignas(uint64_t) unsigned char constants[GS_PUSH_CONSTANT_BYTES - sizeof(uint64_t)];
} gs_planned_dispatch;

enum {
    // A merge sort has at most GS_MAX_STEPS. A sample sort or a selection adds no more than that.
    GS_MAX_DISPATCHES = 2 * GS_MAX_STEPS
};

// The caller zeroes a plan, and gives it room for GS_MAX_DISPATCHES for each sort in it.
typedef struct gs_plan {
    gs_planned_dispatch *dispatches;
    size_t count;
    size_t bytes[GS_ROLES]; // What each buffer must hold, in multiples of 16.
    // A scratch buffer may live in an output's memory, unless it is still in use when the outputs
    // are written.
    bool needs_own[GS_ROLES];
} gs_plan;

// The dispatch's push constants, for the planner to fill in as its kernel's struct.
static inline void *gs_constants_of(gs_planned_dispatch *planned) {
    return planned->constants;
}
