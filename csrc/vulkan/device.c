#include "vulkan/device.h"

#include "vulkan/driver/cuda.h"

static gs_status rehearse(gs_device *device, VkPipeline pipeline) {
    gs_stream *stream = NULL;
    GS_TRY(gs_stream_open(&device->compute, (gs_pacing){0}, (gs_waiter){0}, &stream));
    const gs_status status = gs_stream_rehearse(stream, pipeline);
    gs_stream_close(stream);
    return status;
}

static gs_status recover(gs_device *device) {
    GS_TRY(gs_check_process());
    gs_queue_recover(&device->compute);
    gs_queue_recover(&device->transfer);
    return gs_check_context(&device->context);
}

static void destroy(gs_device *device) {
    gs_device_release_memory(device);
    if (device->context.abandoned) {
        return; // Destroying a device that is still at work would hang or crash.
    }
    gs_cuda_close(&device->context);
    gs_pipelines_destroy(&device->pipelines);
    gs_vk.vkDestroyDevice(device->context.handle, NULL);
    free(device);
}

gs_status gs_device_open(size_t index, const gs_device_options *options, gs_device **device) {
    const gs_adapter *adapter = NULL;
    GS_TRY(gs_adapter_at(index, &adapter));
    gs_device *opened = malloc(sizeof *opened);
    if (!opened) {
        return gs_out_of_host_memory("open the device");
    }
    *opened = (gs_device){.tuning_lock = GS_MUTEX_INIT, .tuning = gs_default_tuning(adapter)};
    gs_status status = gs_context_open(&opened->context, adapter);
    if (status != GS_OK) {
        free(opened);
        return status;
    }

    const bool rehearses = adapter->quirks & GS_COMPILES_AT_FIRST_DISPATCH;
    const gs_pipeline_hooks hooks = {opened, rehearses ? rehearse : NULL, destroy};
    status = gs_pipelines_init(&opened->pipelines, &opened->context, options, hooks);
    gs_queue_init(&opened->compute, &opened->pipelines, &opened->context.compute);
    gs_queue_init(&opened->transfer, &opened->pipelines, &opened->context.transfer);
    gs_memory_init_local(&opened->local, &opened->context, options->memory_limit);
    gs_memory_init_pinned(&opened->pinned, &opened->context);
    if (status != GS_OK) {
        gs_device_close(opened);
        return status;
    }
    *device = opened;
    return GS_OK;
}

void gs_device_close(gs_device *device) {
    if (device && !gs_vulkan_is_inherited()) {
        gs_pipelines_abandon(&device->pipelines);
    }
}

void gs_device_release_memory(gs_device *device) {
    if (gs_vulkan_is_inherited()) {
        return;
    }
    (void)recover(device);
    gs_queue_free_streams(&device->compute);
    gs_queue_free_streams(&device->transfer);
    gs_memory_free_spares(&device->local);
    gs_memory_free_spares(&device->pinned);
}

gs_device_usage gs_device_get_usage(gs_device *device) {
    return (gs_device_usage){
        .live_bytes = device->local.live,
        .pooled_bytes = device->local.spare + device->local.retired,
        .peak_bytes = device->local.peak,
        .pinned_bytes = device->pinned.live + device->pinned.spare,
        .pipelines = device->pipelines.count,
    };
}

gs_status gs_device_export_cache(gs_device *device, void **data, size_t *size) {
    return gs_pipelines_export(&device->pipelines, data, size);
}

gs_status gs_buffer_acquire(gs_device *device, size_t size, gs_buffer **buffer) {
    return gs_memory_acquire(&device->local, size, buffer);
}

gs_status gs_buffer_acquire_lendable(gs_device *device, size_t size, gs_buffer **buffer) {
    GS_TRY(recover(device));
    return gs_memory_acquire_lendable(&device->local, size, buffer);
}

gs_status gs_cuda_stream(gs_device *device, void **stream) {
    return gs_cuda_stream_of(&device->context, stream);
}

static gs_tuning current_tuning(gs_device *device) {
    gs_lock(&device->tuning_lock);
    const gs_tuning tuning = device->tuning;
    gs_unlock(&device->tuning_lock);
    return tuning;
}

void gs_device_get_tuning(gs_device *device, uint32_t *values) {
    const gs_tuning tuning = gs_vulkan_is_inherited() ? device->tuning : current_tuning(device);
    gs_tuning_to_list(&tuning, values);
}

gs_status gs_device_set_tuning(gs_device *device, const uint32_t *values) {
    GS_TRY(gs_check_process());
    gs_tuning tuning = {0};
    GS_TRY(gs_tuning_from_list(&tuning, device->context.adapter, values));
    gs_lock(&device->tuning_lock);
    device->tuning = tuning;
    gs_unlock(&device->tuning_lock);
    return GS_OK;
}

gs_status gs_gpu_for_call(gs_device *device, gs_cancel *cancel, gs_gpu *gpu) {
    GS_TRY(recover(device));
    *gpu = (gs_gpu){device, device->context.adapter, current_tuning(device), cancel};
    return GS_OK;
}

gs_status gs_open_compute_stream(const gs_gpu *gpu, gs_stream **stream) {
    return gs_stream_open(&gpu->device->compute, gpu->tuning.pacing, (gs_waiter){gpu->cancel, 0},
                          stream);
}

gs_status gs_run_kernel(const gs_gpu *gpu, const gs_dispatch *dispatch) {
    gs_stream *stream = NULL;
    GS_TRY(gs_open_compute_stream(gpu, &stream));
    gs_status status = gs_stream_dispatch(stream, dispatch, NULL);
    status = status ? status : gs_stream_submit(stream);
    status = status ? status : gs_stream_wait(stream);
    gs_stream_close(stream);
    return status;
}

gs_status gs_confirm_work(const gs_gpu *gpu) {
    gs_buffer *receipt = NULL;
    gs_stream *stream = NULL;
    gs_status status = gs_memory_acquire(&gpu->device->pinned, sizeof(uint32_t), &receipt);
    status = status ? status : gs_open_compute_stream(gpu, &stream);
    status = status ? status : gs_stream_confirm(stream, receipt);
    gs_stream_close(stream);
    gs_buffer_release(receipt);
    return status;
}
