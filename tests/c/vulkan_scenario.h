// Runs some work on a device again and again, with each of its fallible calls failed in turn.
#pragma once

#include "vulkan_injection.h"

#include "gpusort.h"

#define REQUIRE(condition) require(condition, #condition, __FILE__, __LINE__)

// Aborts, naming the latest situation, unless `holds`.
void require(bool holds, const char *condition, const char *file, int line);
void enter_situation(const char *name);

void start_vulkan(void);
gs_status open_device(uint64_t memory_limit, gs_device **device);
void tune(gs_device *device, const char *name_ending, uint32_t value);

// These can be interrupted.
gs_status execute(gs_device *device, const gs_request *request);
gs_status operate(gs_device *device, const gs_call *call);
gs_status copy(gs_device *device, gs_array source, gs_array target);

// A cancelled call leaves its compilers running, even those of kernels that the next does not need.
void wait_for_compilers(void);

typedef struct scenario {
    const char *name;
    gs_status (*run)(gs_device *device); // It checks its own result.
    uint64_t memory_limit;
    bool cold;          // Each run opens a device and compiles, which is slow, so few do that.
    const char *zeroed; // A parameter of the tuning, or null.
} scenario;

// Returns the number of faults.
long survive(const scenario *s, fault kind);
void survive_every_fault(const scenario *s);

void test_operations(void);
