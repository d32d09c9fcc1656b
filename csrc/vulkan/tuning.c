#include "vulkan/tuning.h"

#include <string.h>

typedef struct parameter {
    const char *name;
    size_t offset;
    uint32_t least;
    uint32_t most;
    uint32_t multiple; // 0 asks for a power of two.
    int item_bytes; // For the second half of a shape that must fit, an item's shared memory; or -1.
} parameter;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are member names.
#define PARAMETER(name, member, ...) {name, offsetof(gs_tuning, member), __VA_ARGS__}
#define SCALAR(member, least, most) PARAMETER(#member, member, least, most, 1, -1)
#define SHAPE(name, member, bytes)                                                                 \
    PARAMETER(name ".threads", member.threads, 32, 1024, 32, -1),                                  \
        PARAMETER(name ".items", member.items, 2, 48, 1, bytes)
#define SELECT_SHAPE(name, member, bytes)                                                          \
    PARAMETER(name ".threads", member.threads, 32, 512, 0, -1),                                    \
        PARAMETER(name ".items", member.items, 8, 32, 0, bytes)
#define TILE(name, member, bytes, number) SHAPE(name ".tile" #number, member.tiles[number], bytes)
#define TILES(...)                                                                                 \
    TILE(__VA_ARGS__, 0), TILE(__VA_ARGS__, 1), TILE(__VA_ARGS__, 2), TILE(__VA_ARGS__, 3),        \
        TILE(__VA_ARGS__, 4), TILE(__VA_ARGS__, 5), TILE(__VA_ARGS__, 6), TILE(__VA_ARGS__, 7)
#define SORT(name, member, bytes)                                                                  \
    TILES(name, member, bytes), SHAPE(name ".merge", member.merge, bytes),                         \
        PARAMETER(name ".merge_ways", member.merge_ways, 2, GS_MAX_WAYS, 0, -1),                   \
        PARAMETER(name ".rank_work", member.rank_work, 0, 1U << 28, 1, -1),                        \
        PARAMETER(name ".sampled_row", member.sampled_row, 0, UINT32_MAX, 1, -1),                  \
        PARAMETER(name ".sampled_work", member.sampled_work, 0, UINT32_MAX, 1, -1),                \
        SHAPE(name ".split", member.split, -1), SHAPE(name ".finish", member.finish, -1)
// NOLINTEND(bugprone-macro-parentheses)

static const parameter parameters[] = {
    SORT("key32", sorts[0][0], 4),
    SORT("key32_index", sorts[0][1], 8),
    SORT("key64", sorts[1][0], 8),
    SORT("key64_index", sorts[1][1], 12),
    PARAMETER("transpose.threads", transpose.threads, 32, 1024, 0, -1),
    PARAMETER("transpose.items", transpose.items, 2, 32, 0, 8),
    SHAPE("fill", fill, 0),
    SELECT_SHAPE("select.row", select.row, 0),
    SELECT_SHAPE("select.stream", select.stream, 0),
    SELECT_SHAPE("select.minima", select.minima, 4),
    SCALAR(select.stretch, 32, 1U << 24),
    SCALAR(select.busy_groups, 1, 1U << 16),
    SCALAR(select.quantiles, 0, 64),
    SCALAR(select.quantile_row, 1, 1U << 30),
    SCALAR(select.top_k_row, 8, 1U << 30),
    SCALAR(select.top_k_work, 0, 1U << 30),
    SCALAR(select.cell_row, 1, 1U << 30),
    SCALAR(select.cell_work, 0, 1U << 30),
    PARAMETER("select.least_cell", select.least_cell, 4, 1U << 30, 0, -1),
    SCALAR(search_work, 0, 1U << 28),
    PARAMETER("bucket_ways", bucket_ways, 2, GS_MAX_BUCKET_WAYS, 0, -1),
    SCALAR(bucket_fill, 10, 100),
    SCALAR(oversampling, 1, 128),
    SCALAR(cores, 1, 4096),
    SCALAR(dispatch_cost, 0, 1U << 24),
    SCALAR(memory_cost, 0, 1000),
    SCALAR(strided_cost, 0, 1000),
    SCALAR(fast_kernels, 0, 1),
    PARAMETER("lanes", lanes, 1, 128, 0, -1),
    SCALAR(map_memory, 0, 1),
    SCALAR(transfer_queue, 0, 1),
    PARAMETER("spin_microseconds", pacing.spin_microseconds, 0, 20000, 1, -1),
    PARAMETER("submission_items", pacing.submission_items, 0, 1U << 31, 1, -1),
    PARAMETER("slot_bytes", slot_bytes, 1U << 10, 1U << 25, 16, -1),
    SCALAR(batch_bytes, 1U << 10, 1U << 31),
    SHAPE("window.network", windows.network, -1),
    PARAMETER("window.network_words", windows.network_words, 0, 64, 1, -1),
    TILE("window", windows, -1, 0),
    TILE("window", windows, -1, 1),
    TILE("window", windows, -1, 2),
    TILE("window", windows, -1, 3),
    TILE("window", windows, -1, 4),
    TILE("window", windows, -1, 5),
    PARAMETER("window.specialized_outputs", windows.specialized_outputs, 0, UINT32_MAX, 1, -1),
    PARAMETER("window.band_cost", windows.band_cost, 1, 1U << 20, 1, -1),
    PARAMETER("window.scratch_bytes", windows.scratch_bytes, 1U << 10, 1U << 31, 1, -1),
};

gs_tuning gs_default_tuning(const gs_adapter *adapter) {
    // A software driver is a thousand times slower, and needs the core that waiting would spin on.
    const bool software = adapter->is_software;
    const uint32_t widest = gs_floor_power_of_two(adapter->info->max_workgroup_size);
    const gs_shape shape = {128, 7};
    gs_sort_tuning sort = {.merge = shape,
                           .merge_ways = 4,
                           .rank_work = 1U << 19,
                           .sampled_work = 1U << 24,
                           .split = {256, 8},
                           .finish = {256, 9}};
    for (int i = 0; i < GS_TILE_SHAPES; i++) {
        sort.tiles[i] = shape;
    }
    return (gs_tuning){
        .sorts = {{sort, sort}, {sort, sort}},
        .windows = {.network = {128, 16},
                    .network_words = 64,
                    .tiles = {{32, 8}, {128, 8}, {128, 15}, {256, 8}, {256, 15}, {256, 16}},
                    .specialized_outputs = 1U << 16,
                    .band_cost = 100,
                    .scratch_bytes = 1U << 28},
        .transpose = {128, 8},
        .fill = {128, 4},
        .select = {.row = {gs_min(widest, 512), 32},
                   .stream = {gs_min(widest, 256), 16},
                   .minima = {128, 16},
                   .stretch = 1U << 14,
                   .busy_groups = 512,
                   .quantiles = 4,
                   .quantile_row = 2500,
                   .top_k_row = 160,
                   .top_k_work = 1U << 18,
                   .cell_row = 2048,
                   .cell_work = 1U << 22,
                   .least_cell = 8},
        .search_work = 1U << 15,
        .bucket_ways = GS_MAX_BUCKET_WAYS,
        .bucket_fill = 54,
        .oversampling = 64,
        .cores = 16,
        .dispatch_cost = 25000,
        .memory_cost = 35,
        .strided_cost = 10,
        .fast_kernels = 1,
        .lanes = gs_max(adapter->fast_lanes, 1),
        .map_memory = 1,
        .transfer_queue = 1,
        .pacing.spin_microseconds = software ? 0 : 2000,
        .pacing.submission_items = software ? 1U << 17 : 0,
        .slot_bytes = 1U << 22,
        .batch_bytes = 1U << 28,
    };
}

static gs_status check_range(const parameter *p, uint32_t value) {
    if (value < p->least || value > p->most) {
        return gs_fail(GS_INVALID_ARGUMENT, "%s is %u, outside %u to %u", p->name, value, p->least,
                       p->most);
    }
    if (p->multiple == 0 && (value & (value - 1)) != 0) {
        return gs_fail(GS_INVALID_ARGUMENT, "%s is %u, not a power of two", p->name, value);
    }
    if (p->multiple != 0 && value % p->multiple != 0) {
        return gs_fail(GS_INVALID_ARGUMENT, "%s is %u, not a multiple of %u", p->name, value,
                       p->multiple);
    }
    return GS_OK;
}

// `items` is the parameter for the shape's second half, and follows that for its first.
static gs_status check_shape(const gs_device_info *info, const parameter *items, gs_shape shape) {
    if (shape.threads > info->max_workgroup_size) {
        return gs_fail(GS_INVALID_ARGUMENT, "%s is %u, above the device's limit of %u",
                       items[-1].name, shape.threads, info->max_workgroup_size);
    }
    if (shape.items % 2 == 0 && (shape.items & (shape.items - 1)) != 0) {
        return gs_fail(GS_INVALID_ARGUMENT, "%s is %u, neither odd nor a power of two", items->name,
                       shape.items);
    }
    // PADDED_TILE of shaders/lib/prelude.glsl.
    const size_t slots = (size_t)shape.threads * shape.items / 32 * 33;
    const size_t bytes = slots * (size_t)items->item_bytes;
    if (bytes > info->shared_memory_size) {
        return gs_fail(GS_INVALID_ARGUMENT,
                       "%s is %u, so %u threads need %zu bytes of shared memory, above the "
                       "device's limit of %u",
                       items->name, shape.items, shape.threads, bytes, info->shared_memory_size);
    }
    return GS_OK;
}

size_t gs_tuning_count(void) {
    return sizeof parameters / sizeof *parameters;
}

const char *gs_tuning_name(size_t parameter) {
    return parameters[parameter].name;
}

void gs_tuning_to_list(const gs_tuning *tuning, uint32_t *values) {
    for (size_t i = 0; i < gs_tuning_count(); i++) {
        memcpy(&values[i], (const char *)tuning + parameters[i].offset, sizeof *values);
    }
}

gs_status gs_tuning_from_list(gs_tuning *tuning, const gs_adapter *adapter,
                              const uint32_t *values) {
    for (size_t i = 0; i < gs_tuning_count(); i++) {
        GS_TRY(check_range(&parameters[i], values[i]));
        memcpy((char *)tuning + parameters[i].offset, &values[i], sizeof *values);
        if (parameters[i].item_bytes >= 0) {
            GS_TRY(
                check_shape(adapter->info, &parameters[i], (gs_shape){values[i - 1], values[i]}));
        }
    }
    return GS_OK;
}
