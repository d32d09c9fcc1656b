#include "vulkan/driver/pipelines.h"

#include <stdio.h>
#include <string.h>

enum {
    POLL_MILLISECONDS = 20
};

typedef enum entry_state {
    MISSING,
    QUEUED,
    COMPILING,
    READY,
} entry_state;

typedef struct gs_pipeline_entry {
    gs_compute_kernel kernel;
    gs_pipeline pipeline;
    entry_state state;
    gs_status failure; // Of the latest attempt.
    gs_pipelines *owner;
    struct gs_pipeline_entry *next;
} entry;

static atomic_uint compilers_in_process;

bool gs_is_compiling(void) {
    return compilers_in_process > 0 && !gs_vulkan_is_inherited();
}

gs_status gs_pipelines_init(gs_pipelines *pipelines, gs_context *context,
                            const gs_device_options *options, gs_pipeline_hooks hooks) {
    *pipelines = (gs_pipelines){
        .context = context, .hooks = hooks, .lock = GS_MUTEX_INIT, .progress = GS_CONDITION_INIT};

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

void gs_pipelines_abandon(gs_pipelines *pipelines) {
    gs_lock(&pipelines->lock);
    pipelines->is_abandoned = true;
    const bool is_idle = pipelines->compilers == 0;
    gs_unlock(&pipelines->lock);
    if (is_idle) {
        pipelines->hooks.destroy(pipelines->hooks.device);
    }
}

void gs_pipelines_destroy(gs_pipelines *pipelines) {
    VkDevice device = pipelines->context->handle;
    while (pipelines->entries) {
        entry *first = pipelines->entries;
        pipelines->entries = first->next;
        gs_vk.vkDestroyPipeline(device, first->pipeline.handle, NULL);
        free(first);
    }
    gs_vk.vkDestroyPipelineCache(device, pipelines->cache, NULL);
    gs_vk.vkDestroyPipelineLayout(device, pipelines->layout, NULL);
}

// The compilers

static gs_status build(entry *wanted) {
    const gs_pipelines *pipelines = wanted->owner;
    if (!wanted->pipeline.handle) { // Otherwise only its rehearsal failed.
        VkPipeline handle = NULL;
        GS_TRY(gs_compile(pipelines->context, pipelines->layout, pipelines->cache, &wanted->kernel,
                          &handle));
        wanted->pipeline.handle = handle;
    }
    const gs_pipeline_hooks hooks = pipelines->hooks;
    return hooks.rehearse ? hooks.rehearse(hooks.device, wanted->pipeline.handle) : GS_OK;
}

// Returns the entry that the compiler is to build next, if any. The caller holds the lock.
static entry *finish(entry *built, gs_status status) {
    gs_pipelines *pipelines = built->owner;
    built->state = status == GS_OK ? READY : MISSING;
    built->failure = status;
    if (status == GS_OK) {
        pipelines->count++;
    } else {
        (void)snprintf(pipelines->failure, sizeof pipelines->failure, "%s", gs_last_error());
    }
    gs_wake_all(&pipelines->progress);
    for (entry *next = pipelines->entries; next; next = next->next) {
        if (next->state == QUEUED) {
            next->state = COMPILING;
            return next;
        }
    }
    pipelines->compilers--;
    return NULL;
}

static void *run_compiler(void *first) {
    for (entry *current = first; current;) {
        gs_pipelines *pipelines = current->owner;
        const gs_status status = build(current);
        gs_lock(&pipelines->lock);
        current = finish(current, status);
        const bool is_last_out = pipelines->is_abandoned && pipelines->compilers == 0;
        gs_unlock(&pipelines->lock);
        if (is_last_out) {
            pipelines->hooks.destroy(pipelines->hooks.device);
        }
    }
    compilers_in_process--;
    return NULL;
}

// The callers. They hold the lock in the static functions.

// Adds an entry if there is none. Null means that memory ran out.
static entry *entry_for(gs_pipelines *pipelines, const gs_compute_kernel *kernel) {
    entry **link = &pipelines->entries;
    while (*link && memcmp(&(*link)->kernel, kernel, sizeof *kernel) != 0) {
        link = &(*link)->next;
    }
    entry *found = *link;
    if (found) {
        *link = found->next;
    } else {
        found = malloc(sizeof *found);
        if (!found) {
            return NULL;
        }
        *found = (entry){.kernel = *kernel, .owner = pipelines};
    }
    // At the front it is found as quickly among the tuner's hundreds as among a few.
    found->next = pipelines->entries;
    pipelines->entries = found;
    return found;
}

static void request(gs_pipelines *pipelines, entry *missing) {
    const bool is_serial = pipelines->context->adapter->quirks & GS_COMPILES_ONE_AT_A_TIME;
    missing->failure = GS_OK;
    if (pipelines->compilers >= (is_serial ? 1 : gs_thread_count())) {
        missing->state = QUEUED;
        return;
    }
    missing->state = COMPILING;
    pipelines->compilers++;
    compilers_in_process++;
    if (!gs_start_thread(run_compiler, missing)) {
        gs_unlock(&pipelines->lock);
        run_compiler(missing);
        gs_lock(&pipelines->lock);
    }
}

// Other calls that wait for these ask for them again.
static void drop_queued(const gs_pipelines *pipelines) {
    for (entry *it = pipelines->entries; it; it = it->next) {
        it->state = it->state == QUEUED ? MISSING : it->state;
    }
}

static gs_status wait_until_ready(gs_pipelines *pipelines, entry *wanted, gs_cancel *cancel) {
    for (bool is_first_look = true; wanted->state != READY; is_first_look = false) {
        if (wanted->state == MISSING) {
            if (wanted->failure != GS_OK && !is_first_look) {
                return gs_fail(wanted->failure, "%s", pipelines->failure);
            }
            request(pipelines, wanted);
            continue;
        }
        gs_wait(&pipelines->progress, &pipelines->lock, POLL_MILLISECONDS);
        gs_unlock(&pipelines->lock);
        const bool stops = gs_should_stop(cancel, 0);
        gs_lock(&pipelines->lock);
        if (stops) {
            drop_queued(pipelines);
            return GS_CANCELLED;
        }
    }
    return GS_OK;
}

gs_status gs_pipeline_for(gs_pipelines *pipelines, const gs_compute_kernel *kernel,
                          gs_cancel *cancel, gs_pipeline **pipeline) {
    gs_lock(&pipelines->lock);
    entry *wanted = entry_for(pipelines, kernel);
    const gs_status status = wanted ? wait_until_ready(pipelines, wanted, cancel)
                                    : gs_out_of_host_memory("compile a shader");
    gs_unlock(&pipelines->lock);
    *pipeline = wanted ? &wanted->pipeline : NULL;
    return status;
}

gs_status gs_pipelines_require(gs_pipelines *pipelines, const gs_compute_kernel *kernels,
                               size_t count, gs_cancel *cancel) {
    gs_lock(&pipelines->lock);
    for (size_t i = 0; i < count; i++) {
        entry *wanted = entry_for(pipelines, &kernels[i]);
        if (wanted && wanted->state == MISSING) {
            request(pipelines, wanted);
        }
    }
    gs_unlock(&pipelines->lock);

    gs_status status = GS_OK;
    // After a failure too, so that only a cancelled call leaves compilers behind.
    for (size_t i = 0; i < count && status != GS_CANCELLED; i++) {
        gs_pipeline *pipeline = NULL;
        const gs_status latest = gs_pipeline_for(pipelines, &kernels[i], cancel, &pipeline);
        status = latest ? latest : status;
    }
    return status;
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
    const VkResult result = pipelines->compilers ? VK_NOT_READY : read_cache(pipelines, data, size);
    gs_unlock(&pipelines->lock);
    if (result != VK_SUCCESS) {
        free(*data);
        *data = NULL;
    }
    return gs_check(result, "export the pipeline cache");
}
