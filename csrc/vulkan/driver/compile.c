#include "vulkan/driver/compile.h"

enum {
    CONSTANT_COUNT = offsetof(gs_compute_kernel, fast) / sizeof(uint32_t),
};

gs_status gs_compile(const gs_context *context, VkPipelineLayout layout, VkPipelineCache cache,
                     const gs_compute_kernel *kernel, VkPipeline *pipeline) {
    const gs_adapter *adapter = context->adapter;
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
        .requiredSubgroupSize = kernel->lanes ? kernel->lanes : adapter->fast_lanes,
    };
    const bool shuffles = kernel->shuffles;
    const VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage =
            {
                .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .pNext = shuffles && adapter->takes_subgroup_size ? &lanes : NULL,
                .flags = shuffles ? VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT : 0,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = module,
                .pName = "main",
                .pSpecializationInfo = &specialization,
            },
        .layout = layout,
    };
    const VkResult result =
        gs_vk.vkCreateComputePipelines(context->handle, cache, 1, &info, NULL, pipeline);
    gs_vk.vkDestroyShaderModule(context->handle, module, NULL);
    return gs_check(result, "compile a shader");
}
