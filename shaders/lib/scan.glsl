// Sums over a workgroup. The fast variant needs whole subgroups.

struct Sums {
    uint before; // Over the threads before this one, as thread_in_lane_order numbers them.
    uint total;
};

#ifdef FAST

shared uint subgroup_sums[THREADS / 4];

// The whole workgroup calls. It passes a barrier within, and must pass another before the next
// call.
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

#else

shared uint partial_sums[THREADS];

// Hillis and Steele's scan, with the same contract.
Sums scan(uint value) {
    uint thread = gl_LocalInvocationIndex;
    uint sum = value;
    for (uint distance = 1; distance < THREADS; distance *= 2) {
        partial_sums[thread] = sum;
        barrier();
        sum += thread >= distance ? partial_sums[thread - distance] : 0;
        barrier();
    }
    partial_sums[thread] = sum;
    barrier();
    return Sums(sum - value, partial_sums[THREADS - 1]);
}

#endif
