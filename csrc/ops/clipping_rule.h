// The parameters of a sigma clipping, in the form that both C and GLSL read.
#ifndef GS_CLIPPING_RULE_H
#define GS_CLIPPING_RULE_H
#include "common/numbers.h"

// The outputs of "sigma_clipped_stats", in their order.
#define GS_CLIPPED_MEAN 0
#define GS_CLIPPED_MEDIAN 1
#define GS_CLIPPED_STD 2
#define GS_CLIPPED_LOW 3
#define GS_CLIPPED_HIGH 4
#define GS_CLIPPED_OUTPUTS 5

GS_SHARED_STRUCT(gs_clipping_rule) {
    gs_format source;
    gs_format result;
    gs_real sigma_lower; // Both are positive, and may be infinite.
    gs_real sigma_upper;
    gs_real std_per_mad; // If this is not zero, the spread is the MAD times this.
    uint64_t most_rounds;
    uint64_t ddof;            // Only for the final standard deviation.
    uint64_t centres_on_mean; // Otherwise on the median.
};

#endif
