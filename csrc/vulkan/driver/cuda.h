// Buffers mapped into CUDA. gpusort.h declares the rest.
//
// CUDA can map Vulkan's memory but not the other way round, so results are lent and inputs copied.
// The two take turns on the GPU, and the host waits between them: shared semaphores are no faster.
#pragma once

#include "vulkan/driver/buffer.h"

// Comes before a buffer's destruction. It does nothing to one that CUDA has never seen.
void gs_cuda_unmap(gs_buffer *buffer);
