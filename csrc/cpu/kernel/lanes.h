// A vector with C's operators, for counting: a comparison gives -1 in each lane where it holds.
#pragma once

// Any key's address will do for one.
typedef key lanes __attribute__((vector_size(sizeof(vec)), aligned(sizeof(key)), may_alias));

static inline lanes count_equal(lanes counts, vec a, vec b) {
#ifdef HAS_VEC_BLEND
    return (lanes)vec_blend((vec)counts, (vec)(counts + 1), vec_equal(a, b));
#else
    return counts - ((lanes)a == (lanes)b);
#endif
}
