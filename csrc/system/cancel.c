#include "system/cancel.h"

#include "system/os.h"

// The callback may have to wait for an interpreter lock, so it is asked sparingly.
static const uint64_t poll_interval_ns = 50000000;

bool gs_should_stop(gs_cancel *cancel, unsigned worker) {
    if (!cancel) {
        return false;
    }
    if (worker == 0 && !atomic_load(&cancel->raised)) {
        const uint64_t now = gs_nanoseconds();
        if (cancel->next_poll == 0) {
            cancel->next_poll = now + poll_interval_ns;
        } else if (now >= cancel->next_poll) {
            atomic_store(&cancel->raised,
                         cancel->interrupt.is_requested(cancel->interrupt.context));
            cancel->next_poll = gs_nanoseconds() + poll_interval_ns;
        }
    }
    return atomic_load(&cancel->raised);
}
