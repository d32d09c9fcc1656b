// What an operation consists of. Each has a row in table.c, and these files:
//
//     ops/NAME.h          the order and meaning of its arrays and parameters, and its functions
//     ops/NAME.c          its check, and any arithmetic that both backends share
//     cpu/ops/NAME.c      its function for host arrays
//     vulkan/ops/NAME.c   its functions for a GPU, if it has any
#pragma once

#include "common/region.h"
#include "common/rows.h"
#include "common/status.h"

typedef struct gs_gpu gs_gpu;
typedef struct gs_job gs_job;

// How much of a sort an operation needs.
typedef enum gs_need {
    GS_NEEDS_NO_SORT,        // None of the first input's rows. It may still sort pieces of its own.
    GS_NEEDS_GIVEN_RANKS,    // Only a few elements of each sorted row, which selection may find.
    GS_NEEDS_SORTED_VALUES,  // Each row, in order.
    GS_NEEDS_SORTED_INDICES, // Each row in stable order, and where its elements came from.
} gs_need;

// The inputs of every operation that needs a sort. Its header says whether it takes the last two.
enum {
    GS_ROW_VALUES,
    GS_ROW_MASK,    // A byte for each value, which is not zero if the value is to be left out.
    GS_ROW_WEIGHTS, // A number for each value.
};

// Fails with GS_INVALID_ARGUMENT unless the call's arrays and parameters suit the operation.
// By then the first input is known to be present, and all arrays to be in one place. If the
// operation needs any sort, the axis and the offsets are known to fit the first input too.
typedef gs_status gs_check_function(const gs_call *call);

// Computes the outputs, of which at least one has elements.
typedef gs_status gs_run_function(const gs_job *job);

typedef struct gs_operation {
    const char *name;
    gs_need need;
    gs_check_function *check;
    gs_run_function *host;     // For host arrays, on the CPU. A GPU may sort the rows for it.
    gs_run_function *streamed; // For host arrays that pass through a GPU. If null, `host` runs.
    gs_run_function *resident; // For resident arrays. If null, they are refused.
} gs_operation;

// Runs a sort of host arrays on a GPU. The CPU backend is handed this, so that it need not know the
// Vulkan backend.
typedef gs_status gs_gpu_sort_function(const gs_gpu *gpu, const gs_request *request,
                                       gs_cancel *cancel);

// A call that has passed its check, with all that is needed to run it.
struct gs_job {
    const gs_call *call;
    const gs_operation *operation;
    const gs_gpu *gpu;                 // Null for the CPU.
    gs_gpu_sort_function *sort_on_gpu; // Likewise.
    gs_cancel *cancel;                 // Null if the call cannot be interrupted.
};

// Null for an unknown name.
const gs_operation *gs_find_operation(const char *name);

// Gives the caller the operation's report, if it is wanted. Without this, the report is 0.
static inline void gs_report(const gs_job *job, size_t number) {
    if (job->call->report) {
        *job->call->report = number;
    }
}

// Checks what all operations ask of a call, and then runs the operation's own check.
gs_status gs_check_call(const gs_call *call, const gs_operation *operation);

// Building blocks for checks ----------------------------------------------------------------------

// GS_OK if the condition holds. Otherwise the error reads "OPERATION needs REQUIREMENT".
gs_status gs_require(const gs_call *call, bool holds, const char *requirement);

bool gs_same_shape(const gs_array *a, const gs_array *b);

// Whether the elements have one type, in whatever byte orders.
static inline bool gs_same_kind_and_size(const gs_array *a, const gs_array *b) {
    return a->dtype.kind == b->dtype.kind && a->dtype.size == b->dtype.size;
}

// Whether `mask` is absent, or has a byte for each element of `array`.
bool gs_is_mask_for(const gs_array *mask, const gs_array *array);

// Whether a parameter is a member of an enum that starts at 0 and ends with `last`.
static inline bool gs_is_choice(const gs_parameter *parameter, int last) {
    return parameter->integer >= 0 && parameter->integer <= last;
}

// Checks an operation that reduces each row to `length` numbers in `output`. The values must not be
// empty, and only those on the host may have a mask. The output has an axis of `length`, followed
// by the values' axes without the call's axis or, if there are offsets, with the number of ragged
// rows in its place.
gs_status gs_check_reduction(const gs_call *call, const gs_array *output, size_t length);
