// Sorts tuples from their most significant end. A round on a range of them:
//
//  1. skips the words that all of them share;
//  2. packs as many of the next words as fit into one key, giving each only the bits of its range;
//  3. sorts those keys with the ordinary kernels;
//  4. goes on within each run of equal keys, and nowhere else.
//
// An entry of the output holds the key above the tuple's index while the sort lasts. So ties keep
// their order, and no other memory is needed.
#include "ops/sort_tuples.h"

#include "common/elements.h"
#include "common/keys.h"
#include "cpu/cpu.h"
#include "cpu/kernels.h"

enum {
    MOST_FIELDS = 64,     // Words that one round looks at.
    BLOCK = 128,          // Tuples that stay in the L1 cache while each of their words is visited.
    MOST_INSERTED = 8,    // Up to this many tuples are sorted by insertion.
    PREFETCH_AHEAD = 16,  // Tuples.
    POLL_EVERY = 1 << 14, // Tuples visited.
};

// One word's share of a key.
typedef struct field {
    uint64_t low; // The range of the word over the tuples of this round.
    uint64_t high;
} field;

typedef struct tuple_sort {
    const char *tuples;
    ptrdiff_t stride;
    size_t width; // Words in a tuple.
    size_t word_size;
    bool has_integers;
    gs_key_map map; // For keys of 64 bits.
    unsigned index_bits;
    uint64_t *entries;
    uint8_t *starts;
    gs_cancel *cancel;
    size_t visited; // Since the last poll.
    bool is_cancelled;
    // These belong to the round in progress. They are here to keep the recursion's frames small.
    field fields[MOST_FIELDS];
    size_t field_count;
    const char *block[BLOCK];
    gs_rows rows;
} tuple_sort;

// Entries that are known to agree in the words before `word`.
typedef struct range {
    size_t begin;
    size_t end;
    size_t word;
} range;

static uint64_t index_at(const tuple_sort *s, size_t position) {
    return s->entries[position] & gs_index_mask(s->index_bits);
}

static const char *word_at(const tuple_sort *s, size_t position, size_t word) {
    return s->tuples + ((ptrdiff_t)index_at(s, position) * s->stride) + (word * s->word_size);
}

// Maps a word to an unsigned number of `size` bytes that orders the same way. Words that tie, as
// the two zeros do, get the same number.
GS_SPECIALIZED uint64_t load_word(const char *word, gs_key_map map, bool is_integer, size_t size) {
    const unsigned unused = 64 - (8 * (unsigned)size);
    if (is_integer) {
        return gs_load_bits(word, size) ^ (map.flip >> unused);
    }
    const uint64_t bits = gs_load_bits(word, size) << unused;
    const uint64_t key = (bits ^ map.flip ^ (map.negative_flip & (0 - (bits >> 63)))) - map.bias;
    const uint64_t without_payload = key < map.first_nan ? key : map.first_nan;
    return (key == map.high_zero ? map.low_zero : without_payload) >> unused;
}

static bool should_stop(tuple_sort *s, size_t visited) {
    s->visited += visited;
    if (s->visited >= POLL_EVERY) {
        s->visited = 0;
        s->is_cancelled = gs_should_stop(s->cancel, 0);
    }
    return s->is_cancelled;
}

// The number of bytes with which both start, at most `size`.
static size_t shared_bytes(const char *a, const char *b, size_t size) {
    size_t shared = 0;
    while (shared + 8 <= size && gs_load_bits(a + shared, 8) == gs_load_bits(b + shared, 8)) {
        shared += 8;
    }
    while (shared < size && a[shared] == b[shared]) {
        shared++;
    }
    return shared;
}

// Few tuples --------------------------------------------------------------------------------------

// Negative, zero or positive, as for memcmp.
static int compare(const tuple_sort *s, size_t left, size_t right, size_t word) {
    const char *a = word_at(s, left, word);
    const char *b = word_at(s, right, word);
    const size_t size = (s->width - word) * s->word_size;
    // Two zeros or two NaNs tie even if their bits differ, so the search may have to go on.
    for (size_t at = shared_bytes(a, b, size) & ~(s->word_size - 1); at < size;
         at += s->word_size) {
        const uint64_t of_a = load_word(a + at, s->map, s->has_integers, s->word_size);
        const uint64_t of_b = load_word(b + at, s->map, s->has_integers, s->word_size);
        if (of_a != of_b) {
            return of_a < of_b ? -1 : 1;
        }
    }
    return 0;
}

static void sort_by_insertion(tuple_sort *s, range r) {
    for (size_t next = r.begin + 1; next < r.end; next++) {
        for (size_t i = next; i > r.begin && compare(s, i - 1, i, r.word) > 0; i--) {
            const uint64_t entry = s->entries[i];
            s->entries[i] = s->entries[i - 1];
            s->entries[i - 1] = entry;
        }
    }
    for (size_t i = r.begin + 1; i < r.end; i++) {
        s->starts[i] = compare(s, i - 1, i, r.word) != 0;
    }
}

// One round ---------------------------------------------------------------------------------------

// The first word in which the bits of some tuples of the range differ, or else the width.
static size_t first_differing_word(tuple_sort *s, range r) {
    const size_t word_size = s->word_size;
    assert(word_size > 0);
    const char *first = word_at(s, r.begin, r.word);
    size_t shared = (s->width - r.word) * word_size;
    for (size_t i = r.begin + 1; i < r.end && shared >= word_size && !should_stop(s, 1); i++) {
        const char *ahead = word_at(s, gs_min(i + PREFETCH_AHEAD, r.end - 1), r.word);
        GS_PREFETCH(ahead);
        GS_PREFETCH(ahead + shared - 1);
        const char *other = word_at(s, i, r.word);
        if (memcmp(first, other, shared) != 0) {
            shared = shared_bytes(first, other, shared);
        }
    }
    return r.word + (shared / word_size);
}

// Points `block` at the range's first word in the tuples from `begin` on, and returns their number.
static size_t take_block(tuple_sort *s, range r, size_t begin) {
    const size_t count = gs_min(r.end - begin, BLOCK);
    for (size_t i = 0; i < count; i++) {
        s->block[i] = word_at(s, begin + i, r.word);
        GS_PREFETCH(s->block[i]);
    }
    return count;
}

// Widens each field's range to cover the block's words. Ranges only grow, so a field that has been
// pushed out of the key is dropped for good.
GS_SPECIALIZED void measure_block(tuple_sort *s, size_t count, bool is_integer, size_t size) {
    const gs_key_map map = s->map;
    unsigned used = s->index_bits;
    size_t f = 0;
    for (; f < s->field_count && used < 64; f++) {
        field measured = s->fields[f];
        for (size_t i = 0; i < count; i++) {
            const uint64_t word = load_word(s->block[i] + (f * size), map, is_integer, size);
            measured.low = word < measured.low ? word : measured.low;
            measured.high = word > measured.high ? word : measured.high;
        }
        s->fields[f] = measured;
        used += gs_bit_width(measured.high - measured.low);
    }
    s->field_count = f;
}

// Writes the keys of the block's entries. If the last field does not fit whole, it gives its
// highest bits.
GS_SPECIALIZED void pack_block(tuple_sort *s, size_t begin, size_t count, bool is_integer,
                               size_t size) {
    const gs_key_map map = s->map;
    uint64_t keys[BLOCK] = {0};
    unsigned room = 64 - s->index_bits;
    for (size_t f = 0; f < s->field_count; f++) {
        const uint64_t low = s->fields[f].low;
        const unsigned needed = gs_bit_width(s->fields[f].high - low);
        const unsigned taken = needed < room ? needed : room;
        for (size_t i = 0; taken && i < count; i++) {
            const uint64_t word = load_word(s->block[i] + (f * size), map, is_integer, size);
            keys[i] = (keys[i] << taken) | ((word - low) >> (needed - taken));
        }
        room -= taken;
    }
    for (size_t i = 0; i < count; i++) {
        s->entries[begin + i] = (keys[i] << s->index_bits) | index_at(s, begin + i);
    }
}

// Gives the range's entries their keys, and returns the first word that those do not hold whole.
static size_t pack_keys(tuple_sort *s, range r) {
    s->field_count = gs_min(s->width - r.word, MOST_FIELDS);
    for (size_t f = 0; f < s->field_count; f++) {
        s->fields[f] = (field){UINT64_MAX, 0};
    }
    for (size_t begin = r.begin; begin < r.end && !should_stop(s, BLOCK); begin += BLOCK) {
        const size_t count = take_block(s, r, begin);
        if (s->has_integers) {
            GS_FOR_SIZE(s->word_size, measure_block, s, count, true);
        } else {
            GS_FOR_SIZE(s->word_size, measure_block, s, count, false);
        }
    }
    for (size_t begin = r.begin; begin < r.end && !should_stop(s, BLOCK); begin += BLOCK) {
        const size_t count = take_block(s, r, begin);
        if (s->has_integers) {
            GS_FOR_SIZE(s->word_size, pack_block, s, begin, count, true);
        } else {
            GS_FOR_SIZE(s->word_size, pack_block, s, begin, count, false);
        }
    }
    unsigned used = s->index_bits;
    for (size_t f = 0; f < s->field_count; f++) {
        used += gs_bit_width(s->fields[f].high - s->fields[f].low);
    }
    return r.word + s->field_count - (used > 64);
}

static gs_status sort_entries(tuple_sort *s, range r) {
    const ptrdiff_t length = (ptrdiff_t)(r.end - r.begin);
    const ptrdiff_t stride = sizeof *s->entries;
    const gs_array entries = {.data = (char *)(s->entries + r.begin),
                              .dtype = {GS_UNSIGNED, sizeof *s->entries, false},
                              .ndim = 1,
                              .shape = &length,
                              .strides = &stride};
    gs_rows_from_request(&s->rows, &(gs_request){.input = entries, .values = entries}, s->cancel);
    return gs_cpu_sort(&s->rows);
}

// All rounds --------------------------------------------------------------------------------------

// Marks where the keys of sorted entries change.
static void mark_runs(tuple_sort *s, range r) {
    const uint64_t *restrict entries = s->entries;
    uint8_t *restrict starts = s->starts;
    const unsigned index_bits = s->index_bits;
    for (size_t i = r.begin + 1; i < r.end; i++) {
        starts[i] = (entries[i] ^ entries[i - 1]) >> index_bits != 0;
    }
}

static size_t find_byte(const uint8_t *bytes, size_t begin, size_t end, int value) {
    const uint8_t *found = memchr(bytes + begin, value, end - begin);
    return found ? (size_t)(found - bytes) : end;
}

// A run of more than half of the range is left to the next turn of the loop. So each recursive call
// has at most half as many tuples, and the depth is bounded however long they are.
// NOLINTNEXTLINE(misc-no-recursion)
static gs_status sort_range(tuple_sort *s, range r) {
    while (r.end - r.begin > MOST_INSERTED) {
        r.word = first_differing_word(s, r);
        if (r.word == s->width || s->is_cancelled) {
            return GS_OK;
        }
        const size_t next_word = pack_keys(s, r);
        GS_TRY(sort_entries(s, r));
        mark_runs(s, r);
        range longest = {0};
        size_t fetched = r.begin;
        for (size_t end = r.begin; end < r.end && next_word < s->width;) {
            const size_t second = find_byte(s->starts, end + 1, r.end, 0);
            if (second == r.end || should_stop(s, second - end)) {
                break;
            }
            end = find_byte(s->starts, second, r.end, 1);
            const range run = {second - 1, end, next_word};
            // Short runs would each wait for their own tuples, so the next ones are fetched now.
            for (fetched = gs_max(fetched, end); fetched < gs_min(end + PREFETCH_AHEAD, r.end);) {
                GS_PREFETCH(word_at(s, fetched++, next_word));
            }
            if (run.end - run.begin > (r.end - r.begin) / 2) {
                longest = run;
            } else {
                GS_TRY(sort_range(s, run));
            }
        }
        r = longest;
    }
    sort_by_insertion(s, r);
    return GS_OK;
}

gs_status gs_cpu_sort_tuples(const gs_job *job) {
    const gs_array *tuples = job->call->inputs;
    const size_t count = (size_t)tuples->shape[0];
    tuple_sort s = {
        .tuples = tuples->data,
        .stride = tuples->strides[0],
        .width = (size_t)tuples->shape[1],
        .word_size = tuples->dtype.size,
        .has_integers = tuples->dtype.kind == GS_UNSIGNED || tuples->dtype.kind == GS_SIGNED,
        .map = gs_key_map_for(tuples->dtype, false, sizeof(uint64_t)),
        .index_bits = gs_bit_width(count),
        .entries = (uint64_t *)job->call->outputs[GS_TUPLES_ORDER].data,
        .starts = (uint8_t *)job->call->outputs[GS_TUPLES_STARTS].data,
        .cancel = job->cancel,
    };
    for (size_t i = 0; i < count; i++) {
        s.entries[i] = i;
    }
    memset(s.starts, 0, count);
    s.starts[0] = 1;
    GS_TRY(sort_range(&s, (range){0, count, 0}));
    for (size_t i = 0; i < count; i++) {
        s.entries[i] = index_at(&s, i);
    }
    return s.is_cancelled ? GS_CANCELLED : GS_OK;
}
