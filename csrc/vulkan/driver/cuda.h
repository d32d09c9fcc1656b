// Buffers mapped into CUDA. gpusort.h declares the rest.
//
// CUDA can map Vulkan's memory but not the other way round, so results are lent and inputs copied.
// The two take turns on the GPU, and the host waits between them: shared semaphores are no faster.
//
// The process may be doing other work in CUDA, which must not be disturbed. So copies have a stream
// of their own, and nothing here makes a call that invalidates a graph capture.
#pragma once

#include "vulkan/driver/buffer.h"

// The stream on which gs_cuda_read and gs_cuda_write copy.
gs_status gs_cuda_stream_of(gs_context *context, void **stream);

// Must come before the destruction of a buffer that has `cuda_memory`. It waits for all the work
// that CUDA has queued, so the caller should hold no lock.
void gs_cuda_unmap(gs_buffer *buffer);

// Frees what the context holds in CUDA, if anything. It may wait likewise.
void gs_cuda_close(gs_context *context);
