// A prefix sum over the workgroup. It needs whole subgroups, so its users have no baseline variant.

shared uint subgroup_sums[THREADS / 4];

struct Sums {
    uint before; // Over the threads before this one, in lane order.
    uint total;
};

// The whole workgroup calls, and passes a barrier before it calls again.
Sums scan(uint value) {
    uint lane = gl_SubgroupInvocationID;
    uint within = subgroupInclusiveAdd(value);
    if (lane == gl_SubgroupSize - 1) {
        subgroup_sums[gl_SubgroupID] = within;
    }
    barrier();
    Sums sums = Sums(0, 0);
    [[unroll]] for (uint first = 0; first < THREADS / gl_SubgroupSize; first += gl_SubgroupSize) {
        uint other = first + lane;
        uint sum = other < THREADS / gl_SubgroupSize ? subgroup_sums[other] : 0;
        sums = Sums(sums.before + (other < gl_SubgroupID ? sum : 0), sums.total + sum);
    }
    return Sums(within - value + subgroupAdd(sums.before), subgroupAdd(sums.total));
}
