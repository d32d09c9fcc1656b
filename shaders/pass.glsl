// The parameters of one pass of a sort. csrc/vulkan/pass.h describes each.

layout(push_constant) uniform Pass {
    uint first_group;
    uint flags;
    Address source_keys;
    Address source_indices;
    Address target_keys;
    Address target_indices;
    Address splits;
    Address original;
    Bits flip;
    Bits bias;
    uint rows;
    uint source_length;
    uint source_inner;
    uint target_length;
    uint target_inner;
    uint original_length;
    uint original_inner;
    uint run;
    uint kept_run;
    uint ways;
    uint tile_length;
    uint tile_width;
    uint tile_slabs;
    uint shuffle_lanes;
} pass;

const uint FLOAT_KEYS = 1;
const uint WRITES_KEYS = 2;
const uint WRITES_INDICES = 4;
const uint DECODES = 8;
const uint WIDE_INDICES = 16;

bool has_flag(uint flag) { return (pass.flags & flag) != 0; }

uint group_id() { return pass.first_group + gl_WorkGroupID.x; }
