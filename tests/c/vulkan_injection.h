// Makes one call of the Vulkan backend fail, through its function table and the linker's --wrap.
#pragma once

#include <stdbool.h>

typedef enum fault {
    OUT_OF_MEMORY, // A Vulkan call, an allocation or a thread's creation.
    DEVICE_LOST,   // A submission or a wait reports the loss.
    SILENT_LOSS,   // From one submission on, nothing runs and every call reports success.
    INTERRUPT,     // A poll is told to stop.
    FAULT_KINDS,
} fault;

// Vulkan must have been started.
void install_injection(void);

// Fails the call that comes after `spared` others that could have failed this way.
void arm(fault kind, long spared);

// Counts one call that could fail this way, and tells whether it does.
bool strikes(fault kind);

// Whether the fault happened.
bool disarm(void);

// Host allocations and Vulkan objects that the core has made and not yet freed.
long live_resources(void);

long submissions(void);
long recorded_dispatches(void);
