#include "vulkan/driver/pipelines.h"

#include "system/pool.h"

#include <string.h>

enum {
    CONSTANT_COUNT = offsetof(gs_kernel, fast) / sizeof(uint32_t),
};

typedef struct gs_pipeline {
    gs_kernel kernel;
    VkPipeline handle; // Null until it has been compiled.
    struct gs_pipeline *next;
} gs_pipeline;

gs_status gs_pipelines_init(gs_pipelines *pipelines, gs_context *context,
                            const gs_device_options *options) {
    *pipelines = (gs_pipelines){.context = context, .lock = GS_MUTEX_INIT};

    const VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, GS_PUSH_CONSTANT_BYTES};
    const VkPipelineLayoutCreateInfo layout_info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &range,
    };
    VkPipelineLayout layout = NULL;
    GS_TRY(gs_check(gs_vk.vkCreatePipelineLayout(context->handle, &layout_info, NULL, &layout),
                    "create a pipeline layout"));
    pipelines->layout = layout;

    const VkPipelineCacheCreateInfo cache_info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
        .initialDataSize = options->pipeline_cache_size,
        .pInitialData = options->pipeline_cache,
    };
    VkPipelineCache cache = NULL;
    GS_TRY(gs_check(gs_vk.vkCreatePipelineCache(context->handle, &cache_info, NULL, &cache),
                    "create a pipeline cache"));
    pipelines->cache = cache;
    return GS_OK;
}

void gs_pipelines_destroy(gs_pipelines *pipelines) {
    VkDevice device = pipelines->context->handle;
    while (pipelines->entries) {
        gs_pipeline *pipeline = pipelines->entries;
        pipelines->entries = pipeline->next;
        gs_vk.vkDestroyPipeline(device, pipeline->handle, NULL);
        free(pipeline);
    }
    gs_vk.vkDestroyPipelineCache(device, pipelines->cache, NULL);
    gs_vk.vkDestroyPipelineLayout(device, pipelines->layout, NULL);
}

static gs_status compile(const gs_pipelines *pipelines, const gs_kernel *kernel,
                         VkPipeline *pipeline) {
    const gs_context *context = pipelines->context;
    const VkShaderModuleCreateInfo code = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = kernel->shader->bytes[kernel->fast],
        .pCode = kernel->shader->words[kernel->fast],
    };
    VkShaderModule module = NULL;
    GS_TRY(gs_check(gs_vk.vkCreateShaderModule(context->handle, &code, NULL, &module),
                    "load a shader"));

    VkSpecializationMapEntry constants[CONSTANT_COUNT];
    for (uint32_t id = 0; id < CONSTANT_COUNT; id++) {
        constants[id] = (VkSpecializationMapEntry){id, id * sizeof(uint32_t), sizeof(uint32_t)};
    }
    const VkSpecializationInfo specialization = {CONSTANT_COUNT, constants, sizeof *kernel, kernel};
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo lanes = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
        .requiredSubgroupSize = context->adapter->fast_lanes,
    };
    const bool shuffles = kernel->shuffles;
    const VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage =
            {
                .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .pNext = shuffles ? &lanes : NULL,
                .flags = shuffles ? VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT : 0,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = module,
                .pName = "main",
                .pSpecializationInfo = &specialization,
            },
        .layout = pipelines->layout,
    };
    const VkResult result =
        gs_vk.vkCreateComputePipelines(context->handle, pipelines->cache, 1, &info, NULL, pipeline);
    gs_vk.vkDestroyShaderModule(context->handle, module, NULL);
    return gs_check(result, "compile a shader");
}

// Adds an entry if there is none. Null means that memory ran out. The caller holds the lock.
static gs_pipeline *entry_for(gs_pipelines *pipelines, const gs_kernel *kernel) {
    gs_pipeline **link = &pipelines->entries;
    while (*link && memcmp(&(*link)->kernel, kernel, sizeof *kernel) != 0) {
        link = &(*link)->next;
    }
    gs_pipeline *entry = *link ? *link : calloc(1, sizeof *entry);
    if (entry) {
        // At the front it is found as quickly among the tuner's hundreds as among a few.
        *link = entry->next;
        *entry = (gs_pipeline){*kernel, entry->handle, pipelines->entries};
        pipelines->entries = entry;
    }
    return entry;
}

static gs_status build(gs_pipelines *pipelines, gs_pipeline *entry) {
    if (!entry) {
        return gs_out_of_host_memory("compile a shader");
    }
    if (!entry->handle) {
        VkPipeline handle = NULL;
        GS_TRY(compile(pipelines, &entry->kernel, &handle));
        entry->handle = handle;
        pipelines->count++;
    }
    return GS_OK;
}

gs_status gs_pipeline_for(gs_pipelines *pipelines, const gs_kernel *kernel, VkPipeline *pipeline) {
    gs_lock(&pipelines->lock);
    gs_pipeline *entry = entry_for(pipelines, kernel);
    const gs_status status = build(pipelines, entry);
    *pipeline = status == GS_OK ? entry->handle : NULL;
    gs_unlock(&pipelines->lock);
    return status;
}

typedef struct missing_pipelines {
    gs_pipelines *pipelines;
    size_t count;
    gs_pipeline *entries[GS_MAX_STEPS];
} missing_pipelines;

static void build_missing(void *list, size_t number, unsigned worker) {
    (void)worker;
    const missing_pipelines *missing = list;
    (void)build(missing->pipelines, missing->entries[number]);
}

void gs_pipelines_prepare(gs_pipelines *pipelines, const gs_kernel *kernels, size_t count) {
    missing_pipelines missing = {.pipelines = pipelines};
    gs_lock(&pipelines->lock);
    for (size_t i = 0; i < count; i++) {
        gs_pipeline *entry = entry_for(pipelines, &kernels[i]);
        bool is_needed = entry && !entry->handle;
        for (size_t earlier = 0; earlier < missing.count; earlier++) {
            is_needed = is_needed && missing.entries[earlier] != entry;
        }
        if (is_needed) {
            missing.entries[missing.count++] = entry;
        }
    }
    if (missing.count > 1) {
        (void)gs_parallel_for(missing.count, gs_thread_count(), build_missing, &missing, NULL);
    }
    gs_unlock(&pipelines->lock);
}

static VkResult read_cache(const gs_pipelines *pipelines, void **data, size_t *size) {
    const gs_context *context = pipelines->context;
    VkPipelineCache cache = pipelines->cache;
    const VkResult result = gs_vk.vkGetPipelineCacheData(context->handle, cache, size, NULL);
    if (result != VK_SUCCESS) {
        return result;
    }
    *data = malloc(*size + 1);
    return *data ? gs_vk.vkGetPipelineCacheData(context->handle, cache, size, *data)
                 : VK_ERROR_OUT_OF_HOST_MEMORY;
}

gs_status gs_pipelines_export(gs_pipelines *pipelines, void **data, size_t *size) {
    GS_TRY(gs_check_context(pipelines->context));
    *data = NULL;
    // The lock keeps the cache from growing between the two questions.
    gs_lock(&pipelines->lock);
    const VkResult result = read_cache(pipelines, data, size);
    gs_unlock(&pipelines->lock);
    if (result != VK_SUCCESS) {
        free(*data);
        *data = NULL;
    }
    return gs_check(result, "export the pipeline cache");
}
