// Streams: record commands, submit them, wait. Each call takes a stream of its own, so threads
// meet only at the queue.
//
// Work in different submissions is ordered by the host, which waits for one before it submits
// another that depends on it. The fence and the submission carry the memory dependency.
#pragma once

#include "vulkan/driver/memory.h"
#include "vulkan/driver/pacing.h"

typedef struct gs_stream gs_stream;

typedef struct gs_queue {
    gs_context *context;
    gs_pipelines *pipelines;
    gs_device_queue *target;
    gs_mutex lock; // For the two lists.
    gs_stream *idle;
    gs_stream *abandoned; // Closed while their work was still running.
} gs_queue;

void gs_queue_init(gs_queue *queue, gs_pipelines *pipelines, gs_device_queue *target);
void gs_queue_free_streams(gs_queue *queue);

// Takes back the abandoned streams whose work has ended since, which makes the device usable again.
void gs_queue_recover(gs_queue *queue);

// The thread that waits for a stream: its call's `cancel`, which may be null, and its number among
// that call's workers.
typedef struct gs_waiter {
    gs_cancel *cancel;
    unsigned worker;
} gs_waiter;

gs_status gs_stream_open(gs_queue *queue, gs_pacing pacing, gs_waiter waiter, gs_stream **stream);

// Waits for what was submitted and drops what was not. Null is ignored.
void gs_stream_close(gs_stream *stream);

typedef struct gs_dispatch {
    gs_compute_kernel kernel;
    size_t groups;
    size_t items; // Handled by all groups together: a measure of the time taken.
    const void *constants;
    uint32_t constants_size;
    bool is_independent; // Of the kernel before it, so that the two may overlap.
} gs_dispatch;

// Records a kernel, to run after all that was recorded before. Much work is cut into several
// submissions. `cancel` is polled between them, and while the kernel is compiled.
gs_status gs_stream_dispatch(gs_stream *stream, const gs_dispatch *dispatch, gs_cancel *cancel);

// Runs the pipeline with no workgroups, and waits.
gs_status gs_stream_rehearse(gs_stream *stream, VkPipeline pipeline);

gs_status gs_stream_copy(gs_stream *stream, const gs_buffer *source, const gs_buffer *target,
                         VkBufferCopy range);

// Records the time at which all earlier commands have ended, unless `pool` is null.
gs_status gs_stream_timestamp(gs_stream *stream, VkQueryPool pool, uint32_t query);

// Lets the host read, after the next wait, what the commands recorded so far wrote.
gs_status gs_stream_show_to_host(gs_stream *stream);

// Does nothing if nothing is recorded.
gs_status gs_stream_submit(gs_stream *stream);

// A cancelled call still waits for its submission, which is normally short. If that has run for
// two seconds, the device may never answer, so the wait fails and the submission is abandoned.
gs_status gs_stream_wait(gs_stream *stream);

// Runs what is recorded, and then copies the start of `source` to the host. A device that is lost
// without saying so gives zeros.
gs_status gs_stream_read(gs_stream *stream, const gs_buffer *source, const gs_buffer *pinned,
                         size_t bytes);

// A wait on a lost device may report success. This has the device write to `receipt`, a mapped
// word, which proves that all work waited for so far was done, and shows its results to the host.
gs_status gs_stream_confirm(gs_stream *stream, const gs_buffer *receipt);
