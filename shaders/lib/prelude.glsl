// What every kernel starts with: its extensions, its constants and index arithmetic. The kernel
// first includes the header of its push constants, and defines CONSTANTS as their struct.
//
// Each kernel is compiled twice. The baseline needs nothing beyond Vulkan 1.2 with buffer device
// addresses. With FAST defined it also uses subgroup shuffles and 8-, 16- and 64-bit integers. A
// kernel that cannot do without those says "#pragma no_baseline".

#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_control_flow_attributes : require
#ifdef FAST
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle : require
#endif

#include "vulkan/plan/constants.h"

layout(push_constant) uniform Arguments {
    uint first_group; // Long work is cut into several dispatches.
    CONSTANTS args;
};

uint group_id() { return first_group + gl_WorkGroupID.x; }

// In the order of gs_compute_kernel's fields, in csrc/vulkan/driver/compile.h.
layout(local_size_x_id = 0) in;
layout(constant_id = 0) const uint THREADS = 1;
layout(constant_id = 1) const uint ITEMS = 1;        // Per thread.
layout(constant_id = 2) const uint ELEMENT_SIZE = 4; // In bytes.
layout(constant_id = 3) const bool INDEXED = false;  // Whether indices travel with the keys.
layout(constant_id = 4) const uint WAYS = 2;         // Runs in a merge, buckets, or bins.

const uint TILE = THREADS * ITEMS;

// A spare word after every 32 spreads power-of-two strides over the banks of shared memory.
const uint PADDED_TILE = TILE + TILE / 32;

// For kernels that use subgroups, whose lanes need not follow gl_LocalInvocationIndex.
uint thread_in_lane_order() {
#ifdef FAST
    return gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID;
#else
    return gl_LocalInvocationIndex;
#endif
}

uint padded(uint slot) { return slot + slot / 32; }

uint ceil_div(uint size, uint divisor) { return (size + divisor - 1) / divisor; }

// The quotient and the remainder. Dividing takes some twenty instructions, and most divisors that
// describe a shape are 1.
uvec2 divide(uint number, uint divisor) {
    [[dont_flatten]] if (divisor == 1) {
        return uvec2(number, 0);
    }
    return uvec2(number / divisor, number % divisor);
}

// Where a row's element lies in an array of shape (outer, row_length, inner).
uint position_of(uint row, uint element, uint row_length, uint inner) {
    uvec2 place = divide(row, inner);
    return (place.x * row_length + element) * inner + place.y;
}
