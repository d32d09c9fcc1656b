// The striped layout of a tile. Each group of 32 threads holds a stripe of consecutive slots, dealt
// out like cards: a thread's items lie 32 slots apart. Loads then coalesce, and in a tile that is
// partly empty, whole groups of threads have nothing to do.

const uint STRIPE = 32 * ITEMS;

uint striped_slot(uint thread, uint i) { return thread / 32 * STRIPE + thread % 32 + 32 * i; }

// The thread's share of a copy between the tile's first `size` slots and an array, from `begin` on.
Sweep striped_sweep(uint thread, uint begin, uint size) {
    int own_count = int(size - striped_slot(thread, 0)) + 31 >> 5;
    return Sweep(begin + striped_slot(thread, 0), 32, own_count * int(THREADS));
}
