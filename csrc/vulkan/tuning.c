#include "vulkan/tuning.h"

#include <stdio.h>
#include <string.h>

typedef struct parameter {
    const char *name;
    size_t offset;
    uint32_t least;
    uint32_t most;
    uint32_t multiple; // 0 asks for a power of two.
} parameter;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are member names.
#define PARAMETER(name, member, least, most, multiple)                                             \
    {name, offsetof(gs_tuning, member), least, most, multiple}
#define SCALAR(member, least, most) PARAMETER(#member, member, least, most, 1)
#define SHAPE(name, member)                                                                        \
    PARAMETER(name ".threads", member.threads, 32, 1024, 32),                                      \
        PARAMETER(name ".items", member.items, 2, 48, 1)
#define TILE(name, member, number) SHAPE(name ".tile" #number, member.tiles[number])
#define SORT(name, member)                                                                         \
    TILE(name, member, 0), TILE(name, member, 1), TILE(name, member, 2), TILE(name, member, 3),    \
        TILE(name, member, 4), TILE(name, member, 5), TILE(name, member, 6),                       \
        TILE(name, member, 7), SHAPE(name ".merge", member.merge),                                 \
        PARAMETER(name ".merge_ways", member.merge_ways, 2, GS_MAX_WAYS, 0),                       \
        PARAMETER(name ".rank_work", member.rank_work, 0, 1U << 28, 1)
// NOLINTEND(bugprone-macro-parentheses)

static const parameter parameters[] = {
    SORT("key32", sorts[0][0]),
    SORT("key32_index", sorts[0][1]),
    SORT("key64", sorts[1][0]),
    SORT("key64_index", sorts[1][1]),
    PARAMETER("transpose.threads", transpose.threads, 32, 1024, 0),
    PARAMETER("transpose.items", transpose.items, 2, 32, 0),
    SHAPE("fill", fill),
    SCALAR(search_work, 0, 1U << 28),
    SCALAR(cores, 1, 4096),
    SCALAR(dispatch_cost, 0, 1U << 24),
    SCALAR(memory_cost, 0, 1000),
    SCALAR(strided_cost, 0, 1000),
    SCALAR(fast_kernels, 0, 1),
    SCALAR(map_memory, 0, 1),
    SCALAR(transfer_queue, 0, 1),
    PARAMETER("spin_microseconds", pacing.spin_microseconds, 0, 20000, 1),
    PARAMETER("submission_items", pacing.submission_items, 1U << 10, 1U << 31, 1),
    PARAMETER("slot_bytes", slot_bytes, 1U << 10, 1U << 25, 16),
    SCALAR(batch_bytes, 1U << 10, 1U << 31),
};

static const char *const sort_names[2][2] = {{"key32", "key32_index"}, {"key64", "key64_index"}};

gs_tuning gs_default_tuning(const gs_adapter *adapter) {
    // A software driver is a thousand times slower, and needs the core that waiting would spin on.
    const bool software = adapter->is_software;
    const gs_shape shape = {128, 7};
    gs_sort_tuning sort = {.merge = shape, .merge_ways = 4, .rank_work = 1U << 19};
    for (int i = 0; i < GS_TILE_SHAPES; i++) {
        sort.tiles[i] = shape;
    }
    return (gs_tuning){
        .sorts = {{sort, sort}, {sort, sort}},
        .transpose = {128, 8},
        .fill = {128, 4},
        .search_work = 1U << 15,
        .cores = 16,
        .dispatch_cost = 25000,
        .memory_cost = 35,
        .strided_cost = 10,
        .fast_kernels = 1,
        .map_memory = 1,
        .transfer_queue = 1,
        .pacing.spin_microseconds = software ? 0 : 2000,
        .pacing.submission_items = software ? 1U << 17 : 1U << 25,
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

static gs_status check_shape(const gs_adapter *adapter, const char *name, gs_shape shape,
                             size_t item_bytes) {
    const gs_device_info *info = adapter->info;
    if (shape.threads > info->max_workgroup_size) {
        return gs_fail(GS_INVALID_ARGUMENT, "%s.threads is %u, above the device's limit of %u",
                       name, shape.threads, info->max_workgroup_size);
    }
    if (shape.items % 2 == 0 && (shape.items & (shape.items - 1)) != 0) {
        return gs_fail(GS_INVALID_ARGUMENT, "%s.items is %u, neither odd nor a power of two", name,
                       shape.items);
    }
    // PADDED_TILE of shaders/prelude.glsl.
    const size_t slots = (size_t)shape.threads * shape.items / 32 * 33;
    const size_t bytes = slots * item_bytes;
    if (bytes > info->shared_memory_size) {
        return gs_fail(GS_INVALID_ARGUMENT,
                       "%s.items is %u, so %u threads need %zu bytes of shared memory, above the "
                       "device's limit of %u",
                       name, shape.items, shape.threads, bytes, info->shared_memory_size);
    }
    return GS_OK;
}

static gs_status check_sort(const gs_adapter *adapter, const gs_sort_tuning *sort, const char *name,
                            size_t item_bytes) {
    char shape_name[32];
    for (int i = 0; i < GS_TILE_SHAPES; i++) {
        (void)snprintf(shape_name, sizeof shape_name, "%s.tile%d", name, i);
        GS_TRY(check_shape(adapter, shape_name, sort->tiles[i], item_bytes));
    }
    (void)snprintf(shape_name, sizeof shape_name, "%s.merge", name);
    return check_shape(adapter, shape_name, sort->merge, item_bytes);
}

static gs_status check_limits(const gs_adapter *adapter, const gs_tuning *tuning) {
    for (size_t wide = 0; wide < 2; wide++) {
        for (size_t indexed = 0; indexed < 2; indexed++) {
            GS_TRY(check_sort(adapter, &tuning->sorts[wide][indexed], sort_names[wide][indexed],
                              4 * (1 + wide + indexed)));
        }
    }
    GS_TRY(check_shape(adapter, "transpose", tuning->transpose, 8));
    return check_shape(adapter, "fill", tuning->fill, 0);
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
    }
    return check_limits(adapter, tuning);
}
