#include "vulkan_scenario.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>

static char situation[128];

void enter_situation(const char *name) {
    (void)snprintf(situation, sizeof situation, "%s", name);
}

void require(bool holds, const char *condition, const char *file, int line) {
    if (!holds) {
        (void)fprintf(stderr, "%s:%d: %s\n  in %s\n  last error: %s\n", file, line, condition,
                      situation, gs_last_error());
        abort();
    }
}

void start_vulkan(void) {
    const gs_device_info *devices = NULL;
    size_t device_count = 0;
    REQUIRE(gs_device_list(&devices, &device_count) == GS_OK);
    install_injection();
    gs_set_thread_count(2);
}

void tune(gs_device *device, const char *name_ending, uint32_t value) {
    uint32_t values[256];
    REQUIRE(gs_tuning_count() <= 256);
    gs_device_get_tuning(device, values);
    for (size_t i = 0; i < gs_tuning_count(); i++) {
        const char *found = strstr(gs_tuning_name(i), name_ending);
        if (found && strcmp(found, name_ending) == 0) {
            // Selection's kernels take no fewer than 8 items for each thread.
            const bool is_selection = strncmp(gs_tuning_name(i), "select.", 7) == 0;
            values[i] = is_selection && strcmp(name_ending, ".items") == 0 && value < 8 ? 8 : value;
        }
    }
    REQUIRE(gs_device_set_tuning(device, values) == GS_OK);
}

// Small tiles, slots and batches make every loop run twice on little data.
gs_status open_device(uint64_t memory_limit, gs_device **device) {
    const gs_status status =
        gs_device_open(0, &(gs_device_options){.memory_limit = memory_limit}, device);
    if (status != GS_OK) {
        return status;
    }
    tune(*device, ".threads", 64);
    tune(*device, ".items", 2);
    tune(*device, ".rank_work", 0);
    tune(*device, "map_memory", 0);
    tune(*device, "spin_microseconds", 0);
    tune(*device, "slot_bytes", 1024);
    tune(*device, "batch_bytes", 1200);
    return GS_OK;
}

static bool is_interrupted(void *context) {
    (void)context;
    return strikes(INTERRUPT);
}

gs_status execute(gs_device *device, const gs_request *request) {
    gs_request interruptible = *request;
    interruptible.interrupt.is_requested = is_interrupted;
    return gs_execute(device, &interruptible);
}

gs_status operate(gs_device *device, const gs_call *call) {
    gs_call interruptible = *call;
    interruptible.interrupt.is_requested = is_interrupted;
    return gs_operate(device, &interruptible);
}

gs_status copy(gs_device *device, gs_array source, gs_array target) {
    return execute(device, &(gs_request){GS_COPY, .input = source, .values = target});
}

static gs_status open_for(const scenario *s, gs_device **device) {
    const gs_status status = open_device(s->memory_limit, device);
    if (status == GS_OK && s->zeroed) {
        tune(*device, s->zeroed, 0);
    }
    return status;
}

void wait_for_compilers(void) {
    while (gs_is_compiling()) {
        (void)thrd_sleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
}

static bool fits(gs_status status, fault kind) {
    switch (kind) {
    case OUT_OF_MEMORY:
        return status == GS_OK || status == GS_OUT_OF_MEMORY || status == GS_INPUT_LOST;
    case INTERRUPT:
        return status == GS_CANCELLED;
    default:
        return status == GS_DEVICE_FAILURE || status == GS_INPUT_LOST;
    }
}

// Runs the scenario on `*device`, which is opened if null and closed if it cannot serve again.
// False once the scenario has fewer fallible calls than were spared.
static bool run_with_fault(const scenario *s, gs_device **device, fault kind, long spared) {
    (void)snprintf(situation, sizeof situation, "%s, fault %d after %ld calls", s->name, kind,
                   spared);
    if (!*device && !s->cold) {
        REQUIRE(open_for(s, device) == GS_OK);
    }
    arm(kind, spared);
    gs_status status = s->cold ? open_for(s, device) : GS_OK;
    status = status ? status : s->run(*device);
    const bool struck = disarm();

    const bool lost = struck && (kind == DEVICE_LOST || kind == SILENT_LOSS);
    REQUIRE(struck ? fits(status, kind) : status == GS_OK);
    if (*device) {
        REQUIRE(s->run(*device) == (lost ? GS_DEVICE_FAILURE : GS_OK));
        REQUIRE(!lost || strstr(gs_last_error(), "was lost"));
        wait_for_compilers();
        REQUIRE(gs_device_get_usage(*device).live_bytes == 0);
        gs_device_release_memory(*device);
    }
    gs_cpu_release_memory();
    if (s->cold || lost || !struck) {
        gs_device_close(*device);
        *device = NULL;
        REQUIRE(live_resources() == 0);
    }
    return struck;
}

long survive(const scenario *s, fault kind) {
    gs_device *device = NULL;
    long spared = 0;
    // Only the calling thread polls, and now and then the others finish before it has had to.
    for (int tries = 0; spared == 0 && tries < 20; tries++) {
        while (run_with_fault(s, &device, kind, spared)) {
            spared++;
        }
    }
    REQUIRE(spared > 0);
    return spared;
}

void survive_every_fault(const scenario *s) {
    long faults = 0;
    for (fault kind = 0; kind < FAULT_KINDS; kind++) {
        faults += survive(s, kind);
    }
    printf("%s: survived %ld faults\n", s->name, faults);
}
