#include "cpu/route.h"

#include "gpusort.h"

_Atomic gs_route gs_forced_route;
_Atomic uint64_t gs_routes_taken;

uint64_t gs_cpu_watch_routes(unsigned forced) {
    atomic_store(&gs_forced_route, (gs_route)forced);
    return atomic_exchange(&gs_routes_taken, 0);
}
