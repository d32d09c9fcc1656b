// Sorts a row of 8- or 16-bit values by counting each pattern of bits.
#include "cpu/census.h"
#include "cpu/methods.h"
#include "system/arithmetic.h"

enum {
    MIN_LENGTH_PER_PATTERN = 6,
    // Bytes are counted in several tables in turn, since a count is slow to follow its own update.
    BYTE_TABLES = 4,
};

static size_t pattern_count(const gs_plan *plan) {
    return (size_t)1 << (8 * plan->rows->input.dtype.size);
}

static size_t count_slots(const gs_plan *plan) {
    return pattern_count(plan) * (plan->rows->input.dtype.size == 1 ? BYTE_TABLES : 1);
}

bool gs_counting_suits(const gs_plan *plan) {
    const gs_rows *rows = plan->rows;
    // Strided rows that fit a block are read faster together.
    return plan->form == GS_KEYS && rows->input.dtype.size <= 2 &&
           rows->length >= MIN_LENGTH_PER_PATTERN * pattern_count(plan) &&
           (rows->input.step == rows->input.dtype.size || !gs_blocks_suit(rows));
}

static gs_needs needs(const gs_plan *plan, unsigned team_size) {
    (void)team_size;
    return (gs_needs){
        .buffer_size = count_slots(plan) * sizeof(size_t),
        .store_size = pattern_count(plan) * (sizeof(size_t) + sizeof(uint16_t)),
    };
}

// Adds to the thread's own counts, which are indexed by the bits as they are stored.
static void count_share(void *context, size_t begin, size_t end, const gs_team *self) {
    const gs_matrix input = gs_stretch(*(const gs_matrix *)context, begin, end - begin);
    size_t *counts = (size_t *)self->keys;
    ptrdiff_t i = 0;
    if (input.dtype.size == 1) {
        for (; i + BYTE_TABLES <= (ptrdiff_t)input.length; i += BYTE_TABLES) {
            for (ptrdiff_t table = 0; table < BYTE_TABLES; table++) {
                counts[(table << 8) + (uint8_t)input.data[(i + table) * input.step]]++;
            }
        }
    }
    for (; i < (ptrdiff_t)input.length; i++) {
        const char *element = input.data + (i * input.step);
        counts[input.dtype.size == 1 ? gs_load_bits(element, 1) : gs_load_bits(element, 2)]++;
    }
}

// Decodes every key in ascending order.
static void list_patterns(const gs_plan *plan, char *patterns, int32_t *keys) {
    const size_t size = plan->rows->input.dtype.size;
    const size_t count = pattern_count(plan);
    for (size_t i = 0; i < count; i++) {
        keys[i] = (int32_t)(((uint32_t)i << (32 - (8 * size))) ^ (uint32_t)INT32_MIN);
    }
    plan->encoder->decode(&(gs_lines){patterns, 1, count, 0, size}, keys, &plan->map);
}

static void sort(const gs_plan *plan, const gs_operands *row, const gs_team *team) {
    const gs_dtype dtype = row->input.dtype;
    const size_t patterns = pattern_count(plan);
    const size_t slots = count_slots(plan);
    size_t *ends = (size_t *)team->store;
    char *sorted_patterns = (char *)(ends + patterns);

    for (unsigned member = 0; member < team->size; member++) {
        memset(gs_team_member(team, member).keys, 0, slots * sizeof(size_t));
    }
    gs_matrix input = row->input;
    if (!gs_team_run(team, input.length, gs_team_share(team, input.length, 1), count_share,
                     &input)) {
        return;
    }
    size_t *counts = (size_t *)team->keys;
    for (unsigned member = 1; member < team->size; member++) {
        const size_t *theirs = (const size_t *)gs_team_member(team, member).keys;
        for (size_t slot = 0; slot < slots; slot++) {
            counts[slot] += theirs[slot];
        }
    }

    list_patterns(plan, sorted_patterns, (int32_t *)team->spare);
    size_t total = 0;
    for (size_t i = 0; i < patterns; i++) {
        const uint64_t bits = gs_load_bits(sorted_patterns + (i * dtype.size), dtype.size);
        for (size_t slot = gs_reorder_bytes(bits, dtype); slot < slots; slot += patterns) {
            total += counts[slot];
        }
        ends[i] = total;
    }
    gs_write_census(plan->rows, row->values, (gs_census){patterns, sorted_patterns, ends}, team);
}

const gs_method gs_counting = {needs, sort};
