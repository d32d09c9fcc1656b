// The SPIR-V of every shader. The build turns each shaders/spv/*.spv into a list of words.
#include "vulkan/shaders.h"

static const uint32_t tile_baseline[] = {
#include "tile_baseline.spv.inc"
};
static const uint32_t tile_fast[] = {
#include "tile_fast.spv.inc"
};
static const uint32_t partition_baseline[] = {
#include "partition_baseline.spv.inc"
};
static const uint32_t partition_fast[] = {
#include "partition_fast.spv.inc"
};
static const uint32_t merge_baseline[] = {
#include "merge_baseline.spv.inc"
};
static const uint32_t merge_fast[] = {
#include "merge_fast.spv.inc"
};
static const uint32_t rank_baseline[] = {
#include "rank_baseline.spv.inc"
};
static const uint32_t rank_fast[] = {
#include "rank_fast.spv.inc"
};
static const uint32_t transpose_baseline[] = {
#include "transpose_baseline.spv.inc"
};
static const uint32_t transpose_fast[] = {
#include "transpose_fast.spv.inc"
};
static const uint32_t gather_baseline[] = {
#include "gather_baseline.spv.inc"
};
static const uint32_t gather_fast[] = {
#include "gather_fast.spv.inc"
};
static const uint32_t fill_baseline[] = {
#include "fill_baseline.spv.inc"
};
static const uint32_t fill_fast[] = {
#include "fill_fast.spv.inc"
};

#define SHADER(name)                                                                               \
    {                                                                                              \
        #name, {name##_baseline, name##_fast}, {                                                   \
            sizeof name##_baseline, sizeof name##_fast                                             \
        }                                                                                          \
    }

const gs_shader_code gs_shaders[] = {
    [GS_TILE] = SHADER(tile), [GS_PARTITION] = SHADER(partition), [GS_MERGE] = SHADER(merge),
    [GS_RANK] = SHADER(rank), [GS_TRANSPOSE] = SHADER(transpose), [GS_GATHER] = SHADER(gather),
    [GS_FILL] = SHADER(fill),
};
