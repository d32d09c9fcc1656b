// Finds the bucket of each item, among the `ways` into which its segment is split.
//
// The splitters form a search tree, which every item descends without a branch (Sanders and Winkel,
// 2004). Keys that equal a splitter go to its left. If one is frequent, that would swell a bucket,
// so its copies are shared among all the buckets that it bounds, by their indices. Keys without an
// index cannot be told apart, and draw one at random.
//
// A path through the tree has a bit for each level, set where it turns right, with the root's bit
// lowest. So a whole path is its bucket's number with the bits reversed. The node that a path
// reaches at some level is stored at 2^level + path, which is also the path after turning right
// there. A step is then one load and one conditional move, and the nodes of the upper levels all
// lie in different banks.

const uint DEPTH = uint(WAYS > 1) + uint(WAYS > 2) + uint(WAYS > 4) + uint(WAYS > 8) +
                   uint(WAYS > 16) + uint(WAYS > 32) + uint(WAYS > 64) + uint(WAYS > 128) +
                   uint(WAYS > 256);

shared uint narrow_tree[WIDE_KEYS ? 1 : WAYS];
shared Bits wide_tree[WIDE_KEYS ? WAYS : 1];
shared uint ties[WAYS];
shared uint has_frequent_key;

uint paths[ITEMS];

uint path_to(uint bucket) { return bitfieldReverse(bucket) >> 32 - DEPTH; }

Bits key_at(uint node) { return WIDE_KEYS ? wide_tree[node] : Bits(0, narrow_tree[node]); }

// The greatest index with which a copy of the splitter's key goes to its left. Where keys have no
// index and draw a random one, this sends as large a share to the left as this segment's samples
// have there.
uint tie_of(Splitter splitter, uint way) {
    if (splitter.copies == 0) {
        return PADDING.index;
    }
    if (INDEXED) {
        return splitter.tie;
    }
    uint left = min(splitter.tie, way * args.stride * COPY_UNITS);
    uint right = min(splitter.copies - splitter.tie, (args.ways - way) * args.stride * COPY_UNITS);
    return uint(float(left) / float(left + right) * 4294900000.0);
}

// The lower bound of the bucket that the thread serves.
Splitter own_splitter(uint thread, uint segment) {
    if (thread < args.ways) {
        return load_splitter(args.splitters, (segment * args.ways + thread) * args.stride);
    }
    return Splitter(PADDING.key, 0, 0);
}

// `has_frequent_key` must be zero before, and a barrier must follow.
void store_in_tree(uint thread, Splitter splitter) {
    if (thread > 0 && thread < WAYS) {
        uint node = path_to(thread); // The last turn to the right is where the bucket begins.
        if (WIDE_KEYS) {
            wide_tree[node] = splitter.key;
        } else {
            narrow_tree[node] = splitter.key.y;
        }
        ties[node] = tie_of(splitter, thread);
        if (splitter.copies > 0) {
            has_frequent_key = 1;
        }
    }
}

void descend(Sweep sweep, bool by_index_too) {
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        Item item = items[i];
        item.index = INDEXED ? item.index : scramble(sweep.first + i * sweep.step + args.seed);
        uint path = 0;
        [[unroll]] for (uint level = 0; level < DEPTH; level++) {
            uint node = (1u << level) + path;
            if (by_index_too ? pair_less(Item(key_at(node), ties[node]), item)
                             : key_less(key_at(node), item.key)) {
                path = node;
            }
        }
        paths[i] = path;
    }
}

void find_paths(Sweep sweep) {
    if (has_frequent_key != 0) {
        descend(sweep, true);
    } else {
        descend(sweep, false);
    }
}
