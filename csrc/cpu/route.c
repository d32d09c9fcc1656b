#include "cpu/route.h"

#include "gpusort.h"

_Atomic gs_route gs_forced_route;
atomic_uint gs_routes_taken;

unsigned gs_cpu_watch_routes(unsigned forced) {
    atomic_store(&gs_forced_route, (gs_route)forced);
    return atomic_exchange(&gs_routes_taken, 0);
}
