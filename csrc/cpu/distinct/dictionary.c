#include "cpu/distinct/dictionary.h"

#include "system/os.h"

enum {
    MIN_SLOT_BITS = 12,
    CACHED_SLOT_BITS = 15, // Up to here, the table fits a core's own cache.
    SHARED_SLOT_BITS = 19, // Up to here, it fits the cache that cores share.
    AHEAD = 24,            // Elements by which the prefetching of slots leads.
    PROBES_PER_ELEMENT = 8,
};

static size_t slot_of(uint64_t bits, unsigned slot_bits) {
    // Floats with round values differ only in their top bits, so those are mixed into the low ones.
    return gs_slot_of((int64_t)(bits ^ (bits >> 32)), slot_bits);
}

// Finds the entry for these bits, or the empty slot where it belongs, by linear probing. Returns
// null once the budget for collisions is spent.
static inline gs_entry *find(gs_dictionary *d, uint64_t bits) {
    size_t slot = slot_of(bits, d->slot_bits);
    while (d->slots[slot].bits != bits && d->slots[slot].count != 0) {
        if (d->spare_probes-- == 0) {
            return NULL;
        }
        slot = (slot + 1) & gs_index_mask(d->slot_bits);
    }
    return &d->slots[slot];
}

// A small table is kept sparse, because the mispredicted branch of a collision is then the main
// cost. In a large table cache misses cost more, so it is allowed to fill.
static size_t slots_per_entry(unsigned slot_bits) {
    if (slot_bits < CACHED_SLOT_BITS) {
        return 16;
    }
    return slot_bits < SHARED_SLOT_BITS ? 4 : 2;
}

// Doubles the table. It is never more than half full, so that many first indices are enough.
static bool grow(gs_dictionary *d) {
    gs_dictionary old = *d;
    d->slot_bits = old.slots ? old.slot_bits + 1 : MIN_SLOT_BITS;
    const size_t slots = (size_t)1 << d->slot_bits;
    d->slots =
        gs_allocate_pages((slots * sizeof *d->slots) + (slots / 2 * sizeof *d->first_indices));
    bool has_succeeded = d->slots;
    if (has_succeeded) {
        memset(d->slots, 0, slots * sizeof *d->slots);
        d->first_indices = (size_t *)(d->slots + slots);
    }
    if (has_succeeded && old.slots) {
        memcpy(d->first_indices, old.first_indices, old.size * sizeof *d->first_indices);
        for (const gs_entry *it = old.slots; has_succeeded && it < old.slots + (slots / 2); it++) {
            gs_entry *place = it->count ? find(d, it->bits) : &(gs_entry){0};
            has_succeeded = place;
            if (place) {
                *place = *it;
            }
        }
    }
    gs_dictionary_free(&old);
    return has_succeeded;
}

GS_SPECIALIZED void read_bits(uint64_t *bits, gs_matrix stretch, size_t size) {
    for (size_t i = 0; i < stretch.length; i++) {
        bits[i] = gs_load_bits(gs_stretch(stretch, i, 1).data, size);
    }
}

bool gs_dictionary_add(gs_dictionary *d, gs_matrix row, size_t begin, size_t count,
                       uint64_t *numbers) {
    d->spare_probes += PROBES_PER_ELEMENT * count;
    if (slots_per_entry(d->slot_bits) * (d->size + count) > ((size_t)1 << d->slot_bits) &&
        !grow(d)) {
        return false;
    }
    GS_FOR_SIZE(row.dtype.size, read_bits, numbers, gs_stretch(row, begin, count));
    gs_dictionary own = *d; // The compiler can keep a local copy in registers.
    const bool is_cached = own.slot_bits <= CACHED_SLOT_BITS;
    for (size_t i = 0; !is_cached && i < gs_min(count, AHEAD); i++) {
        GS_PREFETCH(&own.slots[slot_of(numbers[i], own.slot_bits)]);
    }
    for (size_t i = 0; i < count; i++) {
        if (!is_cached && i + AHEAD < count) {
            GS_PREFETCH(&own.slots[slot_of(numbers[i + AHEAD], own.slot_bits)]);
        }
        gs_entry *entry = find(&own, numbers[i]);
        if (!entry) {
            return false;
        }
        if (entry->count++ == 0) {
            entry->bits = numbers[i];
            entry->number = (uint32_t)own.size;
            own.first_indices[own.size++] = begin + i;
        }
        numbers[i] = entry->number;
    }
    *d = own;
    return true;
}

void gs_dictionary_free(gs_dictionary *d) {
    gs_free_pages(d->slots);
    *d = (gs_dictionary){0};
}
