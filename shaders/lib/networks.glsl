// Sorting networks over `items`. Every index is a constant once the loops are unrolled, so the
// items stay in registers.

const uint ITEMS_LOG2 =
    uint(ITEMS > 1) + uint(ITEMS > 2) + uint(ITEMS > 4) + uint(ITEMS > 8) + uint(ITEMS > 16) +
    uint(ITEMS > 32);

// The `number`th index whose `distance` bit is clear. Looping over comparators rather than items
// halves what the driver has to unroll, which is most of its time to compile.
uint lower_index(uint number, uint distance) { return number + (number & -distance); }

// Batcher's odd-even merge sort, which takes any number of items.
void sort_thread() {
    uint level = 0;
    uint distance = 1;
    [[unroll]] for (uint stage = 0; stage < ITEMS_LOG2 * (ITEMS_LOG2 + 1) / 2; stage++) {
        uint shift = distance == 1u << level ? 0 : distance;
        [[unroll]] for (uint number = 0; number < ITEMS / 2; number++) {
            uint i = lower_index(number, distance) + shift;
            uint partner = i + distance;
            if (partner < ITEMS && (i ^ partner) >> level <= 1) {
                order(items[i], items[partner]);
            }
        }
        level += distance == 1 ? 1 : 0;
        distance = distance == 1 ? 1u << level : distance / 2;
    }
}

// The last level of that network alone, for items that are sorted before `middle` and from there.
// Each run is taken to be padded to a power of two at its outer end.
void merge_thread(uint middle) {
    const uint RUN = (1u << ITEMS_LOG2) / 2;
    [[unroll]] for (uint stage = 0; stage < ITEMS_LOG2; stage++) {
        uint distance = RUN >> stage;
        [[unroll]] for (uint number = 0; number < RUN; number++) {
            uint i = lower_index(number, distance) + (stage == 0 ? 0 : distance) + middle - RUN;
            if (i < ITEMS && i + distance < ITEMS) {
                order(items[i], items[i + distance]);
            }
        }
    }
}

#ifdef FAST

Item shuffle_xor(Item item, uint mask) {
    return Item(Bits(WIDE_KEYS ? subgroupShuffleXor(item.key.x, mask) : 0,
                     subgroupShuffleXor(item.key.y, mask)),
                INDEXED ? subgroupShuffleXor(item.index, mask) : 0);
}

// One half of a comparator whose other half runs in another lane.
Item keep(bool greater, Item mine, Item theirs) {
    return choose(less(theirs, mine) != greater, theirs, mine);
}

// Batcher's bitonic merge. Each lane comes with sorted items, and each aligned group of `lanes`
// leaves with one sorted run. Both `lanes` and ITEMS are powers of two.
void merge_lanes(uint lanes) {
    uint lane = gl_SubgroupInvocationID;
    [[dont_unroll]] for (uint half_size = 1; half_size < lanes; half_size *= 2) {
        // Comparing one run with the other's mirror image leaves two bitonic halves.
        bool upper = (lane & half_size) != 0;
        [[unroll]] for (uint i = 0; i < ITEMS / 2; i++) {
            uint mirror = ITEMS - 1 - i;
            Item facing_front = shuffle_xor(items[mirror], 2 * half_size - 1);
            Item facing_back = shuffle_xor(items[i], 2 * half_size - 1);
            items[i] = keep(upper, items[i], facing_front);
            items[mirror] = keep(upper, items[mirror], facing_back);
        }
        [[dont_unroll]] for (uint distance = half_size / 2; distance > 0; distance /= 2) {
            [[unroll]] for (uint i = 0; i < ITEMS; i++) {
                items[i] = keep((lane & distance) != 0, items[i], shuffle_xor(items[i], distance));
            }
        }
        [[unroll]] for (uint stage = 0; stage < ITEMS_LOG2; stage++) {
            uint distance = ITEMS / 2 >> stage;
            [[unroll]] for (uint number = 0; number < ITEMS / 2; number++) {
                uint i = lower_index(number, distance);
                order(items[i], items[i + distance]);
            }
        }
    }
}

#endif
