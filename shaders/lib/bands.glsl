// The banded layout of a tile. Each 32 threads hold a band of consecutive slots, in which they
// take turns. Loads coalesce, and in a tile that is partly empty whole bands have nothing to do.

const uint BAND = 32 * ITEMS;

uint band_slot(uint thread, uint i) { return thread / 32 * BAND + thread % 32 + 32 * i; }

// For `size` slots, of which the first stands for position `begin`.
Sweep band_sweep(uint thread, uint begin, uint size) {
    int own_count = int(size - band_slot(thread, 0)) + 31 >> 5;
    return Sweep(begin + band_slot(thread, 0), 32, own_count * int(THREADS));
}
