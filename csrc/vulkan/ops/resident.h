// What the operations on resident arrays share.
#pragma once

#include "ops/operation.h"
#include "vulkan/ops/sorted_rows_constants.h"
#include "vulkan/plan/runner.h"

typedef gs_status gs_record_function(const gs_job *job, gs_runner *runner);

// Opens a runner, has `record` record the operation's dispatches, and runs them to their end.
gs_status gs_run_resident(const gs_job *job, gs_record_function *record);

// If the caller wants a report, runs what is recorded and reports the first word of `buffer`.
gs_status gs_read_report(const gs_job *job, const gs_runner *runner, const gs_buffer *buffer);

// Records a sort of the first input's rows, equal or ragged, into `values`.
// `indices` receives 4 bytes for each element, and may be null.
gs_status gs_record_row_sort(const gs_job *job, gs_runner *runner, bool descending,
                             gs_buffer *values, gs_buffer *indices);

// Likewise into scratch, which `sorted` describes for shaders/ops/sorted_rows.glsl.
gs_status gs_record_sorted_rows(const gs_job *job, gs_runner *runner, bool descending,
                                gs_buffer *indices, gs_sorted_rows *sorted);

// The mapping of elements to ascending keys. All keys after `last_present` are NaN or NaT.
gs_key_target gs_ascending_keys(gs_dtype dtype, uint64_t *last_present);
