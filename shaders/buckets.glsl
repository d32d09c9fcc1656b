// Finds the bucket of each item of a tile, among the `ways` into which its segment is split.
//
// The splitters form a search tree in breadth-first order, which every item descends without a
// branch (Sanders and Winkel, 2004). Keys that equal a splitter go to its right. If one is
// frequent, that would swell a bucket, so its copies are shared among all the buckets that it
// bounds: by their indices, or else at random, since they cannot be told apart.

const uint DEPTH = uint(WAYS > 1) + uint(WAYS > 2) + uint(WAYS > 4) + uint(WAYS > 8) +
                   uint(WAYS > 16) + uint(WAYS > 32) + uint(WAYS > 64) + uint(WAYS > 128) +
                   uint(WAYS > 256);

shared uint narrow_tree[WIDE_KEYS ? 1 : WAYS];
shared Bits wide_tree[WIDE_KEYS ? WAYS : 1];
shared uint ties[WAYS];
shared uint copies[INDEXED ? 1 : WAYS];
shared uint has_frequent_key;
shared uint counts[WAYS];

uint buckets[ITEMS];

// A part of one segment. The segments of the first level are the rows.
struct Tile {
    uint begin;
    uint size;
    uint segment;
};

Tile find_tile() {
    if (!is_null(args.tiles)) {
        uvec4 words = Block(advance(args.tiles, group_id(), 16)).value;
        return Tile(words.x, words.y, words.z);
    }
    uint row_length = args.target.original_length;
    uvec2 by_row = divide(group_id(), ceil_div(row_length, TILE));
    return Tile(by_row.x * row_length + by_row.y * TILE, min(TILE, row_length - by_row.y * TILE),
                by_row.x);
}

// For an element of the first level, which has no index yet.
uint row_start(Tile tile) { return tile.segment * args.target.original_length; }

// The node that holds the lower bound of a bucket other than the first.
uint node_of(uint bucket) { return (WAYS + bucket) >> findLSB(bucket) + 1; }

Bits key_at(uint node) { return WIDE_KEYS ? wide_tree[node] : Bits(0, narrow_tree[node]); }

void plant_tree(uint thread, uint segment) {
    Splitter splitter = Splitter(PADDING.key, PADDING.index, 0);
    if (thread < args.ways) {
        splitter = load_splitter(args.splitters, (segment * args.ways + thread) * args.stride);
    }
    if (thread == 0) {
        has_frequent_key = 0;
    }
    barrier();
    if (thread < WAYS) {
        counts[thread] = 0;
        uint node = thread == 0 ? 0 : node_of(thread);
        if (WIDE_KEYS) {
            wide_tree[node] = splitter.key;
        } else {
            narrow_tree[node] = splitter.key.y;
        }
        // Copies of a key that is not frequent all go to the right, as they would with no ties.
        ties[node] = INDEXED && thread < args.ways && splitter.copies == 0 ? 0 : splitter.tie;
        if (!INDEXED) {
            copies[node] = splitter.copies;
        }
        if (splitter.copies > 0) {
            has_frequent_key = 1;
        }
    }
    barrier();
}

void descend(bool by_index_too) {
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        uint node = 1;
        [[unroll]] for (uint level = 0; level < DEPTH; level++) {
            bool goes_left = by_index_too ? pair_less(items[i], Item(key_at(node), ties[node]))
                                          : key_less(items[i].key, key_at(node));
            node = 2 * node + uint(!goes_left);
        }
        buckets[i] = min(node - WAYS, args.ways - 1);
    }
}

// Sends an item to where a random one of its key's copies lies in the segment's part of the sample.
uint shared_bucket(uint segment, uint bucket, Bits key, uint position) {
    uint node = bucket == 0 ? 0 : node_of(bucket);
    if (copies[node] == 0 || !key_equal(key, key_at(node))) {
        return bucket;
    }
    uint per_bucket = args.stride * args.oversampling;
    uint base = segment * args.ways * per_bucket;
    uint first = max(ties[node], base);
    uint end = min(ties[node] + copies[node], base + args.ways * per_bucket);
    return (first - base + high_product(scramble(position), end - first)) / per_bucket;
}

// Loads the tile's keys into `items`, and fills `buckets`. The whole workgroup calls.
void find_buckets(uint thread, Tile tile, Sweep sweep) {
    load_keys(sweep, args.source.keys);
    plant_tree(thread, tile.segment);
    if (INDEXED && has_frequent_key != 0) {
        load_indices(sweep, args.source.indices, row_start(tile));
        descend(true);
    } else {
        descend(false);
    }
    if (!INDEXED && has_frequent_key != 0) {
        [[unroll]] for (uint i = 0; i < ITEMS; i++) {
            uint position = sweep.first + i * THREADS;
            buckets[i] = shared_bucket(tile.segment, buckets[i], items[i].key, position);
        }
    }
}

Word counter_of(Tile tile, uint bucket) {
    return word_at(args.counters, tile.segment * args.ways + bucket);
}
