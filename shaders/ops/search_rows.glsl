// The rows that searchsorted works on, and the layout of their search trees.
//
// A tree divides its row into gaps of `args.tree_gap` ranks, and tells the ranks within each gap
// apart. It is a static B-tree whose node is the 16 bytes that a thread can load at once. Node p of
// a level has the keys that cut the p-th stretch of that level into FAN_OUT, and its children are
// nodes `p * FAN_OUT` onwards of the next. The levels lie one after another, from the top one,
// which has a node for each gap. Ranks past the row hold padding, which is below no query.

const uint NODE_KEYS = GS_NODE_SIZE / KEY_SIZE;
const uint FAN_OUT = NODE_KEYS + 1;

uint gaps_per_row() { return args.sorted_length / args.tree_gap + 1; }

// All but the last rank of each gap has its key in the tree.
uint nodes_per_row() {
    return is_null(args.tree) ? 0 : gaps_per_row() * ((args.tree_gap - 1) / NODE_KEYS);
}

// Where one row starts in each array, in elements, and the part of it that is searched.
struct Row {
    uint sorted;
    uint queries;
    uint positions;
    uint begin;
    uint size;
    uint tree; // The first node of its tree.
};

uint read_limit(uint sorted_row, uint which) {
    uint position = position_of(sorted_row, which, 2, args.sorted_inner);
    return min(Word(advance(args.limits, position, 8)).value, args.sorted_length);
}

// Rows are numbered as in the output.
Row find_row(uint number) {
    uvec2 rows = uvec2(is_null(args.axes) ? number : 0); // Of the sorted array and the queries.
    for (uint i = 0, rest = number; !is_null(args.axes) && rest != 0; i++) {
        uvec4 axis = Block(advance(args.axes, i, 4 * GS_BROADCAST_WORDS)).value;
        rows += rest % axis.x * axis.yz;
        rest /= axis.x;
    }
    uint begin = 0;
    uint end = args.sorted_length;
    if (!is_null(args.limits)) {
        end = read_limit(rows.x, 1);
        begin = min(read_limit(rows.x, 0), end);
    }
    return Row(position_of(rows.x, 0, args.sorted_length, args.sorted_inner),
               position_of(rows.y, 0, args.query_length, args.query_inner),
               position_of(number, 0, args.query_length, args.inner), begin, end - begin,
               number * nodes_per_row());
}

// An index that is out of range reads the row's last element.
uint index_in_sorter(uint position) {
    Bits bits = load_element(args.sorter, position, args.sorter_size);
    uint index = args.sorter_size == 8 ? bits.x : bits.y >> (32 - 8 * args.sorter_size);
    return min(index, args.sorted_length - 1);
}

Bits key_at(Row row, uint rank) {
    uint position = row.sorted + (row.begin + rank) * args.sorted_inner;
    [[dont_flatten]] if (!is_null(args.sorter)) {
        position = row.sorted + index_in_sorter(position) * args.sorted_inner;
    }
    return encode(load_element(args.sorted, position, ELEMENT_SIZE));
}
