// A prefix sum over the workgroup. It needs whole subgroups, so its users have no baseline variant.

shared uint subgroup_sums[THREADS / 4];

// The sum of `value` over the threads before this one, in lane order. The whole workgroup calls,
// and passes a barrier before it calls again.
uint sum_before(uint value) {
    uint within = subgroupExclusiveAdd(value);
    if (gl_SubgroupInvocationID == gl_SubgroupSize - 1) {
        subgroup_sums[gl_SubgroupID] = within + value;
    }
    barrier();
    uint earlier = 0;
    uint lane = gl_SubgroupInvocationID;
    [[dont_unroll]] for (uint i = lane; i < gl_SubgroupID; i += gl_SubgroupSize) {
        earlier += subgroup_sums[i];
    }
    return within + subgroupAdd(earlier);
}
