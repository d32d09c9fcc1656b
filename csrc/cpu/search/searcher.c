#include "cpu/search/searcher.h"

enum {
    PROBES = 256, // Scattered keys that are read together, so that their cache misses overlap.
    SAMPLED_BATCHES = 3, // Queries count as sorted if this many batches of them are.
};

// Reading the row

// Replaces positions in the sorted order by the indices that the sorter has there.
static void look_up_in_sorter(const gs_sorted_row *row, gs_matrix sorter, uint64_t *positions,
                              size_t count) {
    const gs_dtype dtype = sorter.dtype;
    const uint64_t sign = dtype.kind == GS_SIGNED ? UINT64_C(1) << ((8 * dtype.size) - 1) : 0;
    for (size_t i = 0; i < count; i++) {
        const char *entry = gs_stretch(sorter, positions[i], 1).data;
        positions[i] = gs_reorder_bytes(gs_load_bits(entry, dtype.size), dtype);
        if ((positions[i] & sign) || positions[i] >= row->elements.length) {
            atomic_store(row->sorter_is_bad, true);
            positions[i] = 0;
        }
    }
}

// Reads the keys at `count` positions of the sorted order, in `row` and in each of the `rows - 1`
// that follow it in memory. There are at most PROBES positions in all, and they are overwritten.
static void read_keys_at(const gs_sorted_row *row, size_t rows, char *keys, uint64_t *positions,
                         size_t count) {
    for (size_t i = 0; row->sorter.data && i < rows; i++) {
        look_up_in_sorter(row, gs_one_row(row->sorter, i), positions + (i * count), count);
    }
    char elements[PROBES * sizeof(int64_t)];
    const gs_dtype dtype = row->elements.dtype;
    const gs_lines lines = {elements, rows, count, (ptrdiff_t)(count * dtype.size), dtype.size};
    // A position is a 64-bit word that has no prefix.
    gs_cpu_kernels_for(sizeof *positions)->gather(&lines, &row->elements, positions, 63);
    gs_read_keys(row->codec, keys, (gs_matrix){elements, dtype, 1, rows * count, 0, dtype.size},
                 elements);
}

// Building the tree

// The most keys that a tree should hold. Copying adjacent keys is cheap beside a step of bisection,
// so a row that is not far longer than the queries is copied whole. Beyond that each sample costs
// a cache miss, and only saves one for the queries that fall beside it.
static size_t most_samples(size_t length, size_t query_count) {
    const bool copy_pays = length <= GS_MIN_TREE + (GS_KEYS_PER_QUERY * query_count);
    const size_t most =
        gs_route_is_wanted(GS_ROUTE_TREE, copy_pays) ? length : query_count / GS_QUERIES_PER_SAMPLE;
    return gs_min(gs_min(most, length), GS_MAX_TREE);
}

size_t gs_searcher_size(const gs_codec *codec, size_t length, size_t query_count) {
    // A shorter row may have a larger tree, if it is copied whole.
    const size_t whole = gs_min(length, GS_MIN_TREE + (GS_KEYS_PER_QUERY * query_count));
    const size_t samples = gs_max(most_samples(length, query_count), gs_min(whole, GS_MAX_TREE));
    return gs_tree_size(samples, codec->encoder->key_size);
}

size_t gs_search_spare_size(const gs_codec *codec) {
    return gs_searcher_size(codec, GS_MAX_WINDOW, GS_L1_KEYS);
}

static void read_samples(void *context, size_t begin, size_t end, const gs_team *self) {
    (void)self;
    const gs_searcher *searcher = context;
    const gs_sorted_row *row = &searcher->row;
    uint64_t buffer[PROBES];
    for (; begin < end; begin += PROBES) {
        const size_t count = gs_min(end - begin, PROBES);
        // Each sample is the last of `spacing` keys.
        const size_t first = row->begin + ((begin + 1) * searcher->spacing) - 1;
        char *keys = (char *)searcher->tree.keys + (begin * row->codec->encoder->key_size);
        if (row->sorter.data) {
            for (size_t i = 0; i < count; i++) {
                buffer[i] = first + (i * searcher->spacing);
            }
            read_keys_at(row, 1, keys, buffer, count);
        } else {
            gs_matrix samples = gs_stretch(row->elements, first, count);
            samples.element_stride *= (ptrdiff_t)searcher->spacing;
            gs_read_keys(row->codec, keys, samples, (char *)buffer);
        }
    }
}

static void build(gs_searcher *searcher, size_t most, char *memory, const gs_team *team) {
    const size_t length = searcher->row.end - searcher->row.begin;
    searcher->spacing = most >= length ? 1 : gs_ceil_power_of_two((length / (most + 1)) + 1);
    const size_t count = length >> GS_TRAILING_ZEROS(searcher->spacing);
    searcher->tree = (gs_run){memory, count};
    if (gs_team_run(team, count, GS_CHUNK, read_samples, searcher)) {
        searcher->row.codec->encoder->build_tree(memory, count);
    }
}

// Falling queries do as well as rising ones. A wrong answer costs only time.
static bool queries_look_sorted(const gs_codec *codec, gs_matrix queries, const gs_team *team) {
    const size_t batches = queries.length / GS_L1_KEYS;
    bool sorted = batches >= SAMPLED_BATCHES;
    for (size_t i = 0; sorted && i < SAMPLED_BATCHES; i++) {
        const size_t batch = ((2 * i) + 1) * batches / (2 * (size_t)SAMPLED_BATCHES);
        gs_read_keys(codec, team->keys, gs_stretch(queries, batch * GS_L1_KEYS, GS_L1_KEYS),
                     team->spare);
        sorted = codec->encoder->count_turns(team->keys, GS_L1_KEYS) == 0;
    }
    return sorted;
}

void gs_searcher_open(gs_searcher *searcher, const gs_sorted_row *row, gs_matrix queries,
                      char *memory, const gs_team *team) {
    const size_t length = row->end - row->begin;
    searcher->row = *row;
    searcher->follows_merge_path =
        gs_route_is_wanted(GS_ROUTE_MERGE_PATH,
                           length > GS_MIN_TREE && queries_look_sorted(row->codec, queries, team));
    // On the merge path, only the two ends of each batch are searched in the whole row.
    const size_t searches =
        searcher->follows_merge_path ? 2 * (queries.length / GS_L1_KEYS) : queries.length;
    build(searcher, most_samples(length, searches), memory, team);
    const gs_route route = searcher->spacing == 1 ? GS_ROUTE_TREE : GS_ROUTE_BISECTION;
    gs_note_route(searcher->follows_merge_path ? GS_ROUTE_MERGE_PATH : route);
}

// Searching

// Advances each position, which starts a gap between samples, past the gap's keys that precede the
// query. The queries of all the rows take each step together, and no branch depends on a key.
static void bisect(const gs_searcher *searchers, size_t rows, bool or_equal, uint64_t *positions,
                   const char *queries, size_t count) {
    const size_t size = searchers->row.codec->encoder->key_size;
    // A row with shorter gaps takes the longer steps too. They lead to keys that precede no query.
    size_t spacing = 1;
    for (size_t row = 0; row < rows; row++) {
        spacing = gs_max(spacing, searchers[row].spacing);
    }
    if (spacing == 1) {
        return;
    }
    uint64_t ends[PROBES] = {0};
    for (size_t row = 0; row < rows; row++) {
        for (size_t i = row * count; i < (row + 1) * count; i++) {
            ends[i] = searchers[row].row.end;
        }
    }
    uint64_t probes[PROBES];
    int64_t keys[PROBES];
    for (size_t distance = spacing / 2; distance != 0; distance /= 2) {
        for (size_t i = 0; i < rows * count; i++) {
            probes[i] = gs_min(positions[i] + distance, ends[i]) - (ends[i] != 0);
        }
        read_keys_at(&searchers->row, rows, (char *)keys, probes, count);
        for (size_t i = 0; i < rows * count; i++) {
            const int64_t key = gs_key_at(keys, size, i);
            const int64_t query = gs_key_at(queries, size, i);
            const uint64_t precedes = or_equal ? key <= query : key < query;
            positions[i] = gs_min(positions[i] + (distance & -precedes), ends[i]);
        }
    }
}

// Replaces each query's left position by whether the key there equals it.
static void test_equality(const gs_searcher *searcher, uint64_t *answers, const char *queries,
                          size_t count) {
    const gs_sorted_row *row = &searcher->row;
    const size_t size = row->codec->encoder->key_size;
    if (row->begin == row->end) {
        memset(answers, 0, count * sizeof *answers);
        return;
    }
    // A query past the end is greater than the last key, so it can be compared with that one.
    for (size_t i = 0; i < count; i++) {
        answers[i] = gs_min(answers[i], row->end - 1);
    }
    // A tree of the whole row has just had those keys in cache.
    if (searcher->spacing == 1) {
        for (size_t i = 0; i < count; i++) {
            answers[i] = gs_key_at(searcher->tree.keys, size, answers[i] - row->begin) ==
                         gs_key_at(queries, size, i);
        }
        return;
    }
    int64_t keys[PROBES];
    read_keys_at(row, 1, (char *)keys, answers, count);
    for (size_t i = 0; i < count; i++) {
        answers[i] = gs_key_at(keys, size, i) == gs_key_at(queries, size, i);
    }
}

// Answers `count` queries of each row, and at most PROBES in all.
static void search_together(const gs_searcher *searchers, size_t rows, gs_search_kind kind,
                            uint64_t *answers, const char *queries, size_t count) {
    const gs_cpu_kernels *kernels = searchers->row.codec->encoder;
    for (size_t row = 0; row < rows; row++) {
        uint64_t *positions = answers + (row * count);
        kernels->search_tree(positions, searchers[row].tree,
                             queries + (row * count * kernels->key_size), count,
                             kind == GS_FIND_RIGHT);
        const size_t begin = searchers[row].row.begin;
        const int shift = GS_TRAILING_ZEROS(searchers[row].spacing);
        for (size_t i = 0; (begin != 0 || shift != 0) && i < count; i++) {
            positions[i] = begin + (positions[i] << shift);
        }
    }
    bisect(searchers, rows, kind == GS_FIND_RIGHT, answers, queries, count);
    for (size_t row = 0; kind == GS_FIND_EQUAL && row < rows; row++) {
        test_equality(&searchers[row], answers + (row * count),
                      queries + (row * count * kernels->key_size), count);
    }
}

static void search_whole_row(const gs_searcher *searcher, gs_search_kind kind, uint64_t *answers,
                             const char *queries, size_t count) {
    const size_t key_size = searcher->row.codec->encoder->key_size;
    for (size_t done = 0; done < count; done += PROBES) {
        search_together(searcher, 1, kind, answers + done, queries + (done * key_size),
                        gs_min(count - done, PROBES));
    }
}

// The part of the row that holds the answers to all the queries. The least and the greatest query
// are looked for, and not the first and the last, so this is right for queries in any order.
static gs_sorted_row window_for(const gs_searcher *searcher, gs_search_kind kind,
                                const char *queries, size_t count, char *spare) {
    const gs_cpu_kernels *kernels = searcher->row.codec->encoder;
    gs_range range = gs_empty_range();
    kernels->widen_range(&range, queries, count);
    gs_store_bits(spare, kernels->key_size, (uint64_t)range.low);
    gs_store_bits(spare + kernels->key_size, kernels->key_size, (uint64_t)range.high);
    uint64_t ends[2];
    search_whole_row(searcher, kind == GS_FIND_EQUAL ? GS_FIND_LEFT : kind, ends, spare, 2);
    gs_sorted_row window = searcher->row;
    window.begin = ends[0];
    // A key that equals the greatest query lies at that query's position, so it must be included.
    window.end = gs_min(gs_max(ends[0], ends[1]) + (kind == GS_FIND_EQUAL), window.end);
    return window;
}

static void follow_merge_path(const gs_searcher *searcher, gs_search_kind kind, uint64_t *answers,
                              const char *queries, size_t count, char *spare) {
    gs_searcher local = {.row = window_for(searcher, kind, queries, count, spare)};
    const size_t most = most_samples(local.row.end - local.row.begin, count);
    const gs_team alone = gs_team_without_scratch(1, NULL);
    build(&local, gs_min(most, GS_MAX_WINDOW), spare, &alone);
    search_whole_row(&local, kind, answers, queries, count);
}

void gs_search(const gs_searcher *searchers, size_t rows, gs_search_kind kind, uint64_t *answers,
               const char *queries, size_t count, char *spare) {
    const size_t key_size = searchers->row.codec->encoder->key_size;
    for (size_t row = 0, taken = 1; row < rows; row += taken) {
        uint64_t *own = answers + (row * count);
        const char *keys = queries + (row * count * key_size);
        taken = 1;
        if (searchers[row].follows_merge_path) {
            follow_merge_path(&searchers[row], kind, own, keys, count, spare);
        } else if (count > PROBES) {
            search_whole_row(&searchers[row], kind, own, keys, count);
        } else { // One row has too few queries to keep the memory busy.
            taken = gs_min(PROBES / count, rows - row);
            search_together(&searchers[row], taken, kind, own, keys, count);
        }
    }
}
