#include "cpu_case.h"

#include "cpu/cpu.h"
#include "cpu/thresholds.h"

#include <string.h>

static sort_case latest;

void check_that(bool holds, const char *condition, const char *file, int line) {
    if (holds) {
        return;
    }
    (void)fprintf(stderr,
                  "%s:%d: not true: %s\nkind %d, size %d, pattern %d, %zu rows of %zu, keep %zu, "
                  "descending %d, stable %d, layouts %d and %d, values %d, in place %d, "
                  "index size %d, carried size %d\n",
                  file, line, condition, latest.dtype.kind, latest.dtype.size, latest.pattern,
                  latest.rows, latest.length, latest.keep, latest.order.descending,
                  latest.order.stable, latest.input_layout, latest.output_layout,
                  latest.wants_values, latest.in_place, latest.index_size, latest.carried_size);
    _Exit(EXIT_FAILURE);
}

void *allocate(size_t size) {
    void *memory = calloc(size, 1);
    if (!memory) {
        abort();
    }
    return memory;
}

// Inputs

static uint64_t random_bits(void) {
    static uint64_t state = UINT64_C(0x2545F4914F6CDD1D);
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state;
}

uint64_t random_below(uint64_t limit) {
    return (random_bits() >> 8) % limit;
}

static uint64_t sign_bit(gs_dtype dtype) {
    return UINT64_C(1) << ((8 * dtype.size) - 1);
}

static uint64_t infinity_bits(gs_dtype dtype) {
    static const uint64_t by_size[] = {[2] = 0x7C00, [4] = 0x7F800000, [8] = 0x7FF0000000000000};
    return by_size[dtype.size];
}

static uint64_t generate(const sort_case *spec, size_t i) {
    const uint64_t sign = sign_bit(spec->dtype);
    const uint64_t infinity = infinity_bits(spec->dtype);
    const uint64_t extremes[] = {0, 1, infinity, infinity + 1, sign - 2, sign - 1};
    switch (spec->pattern) {
    case FEW_VALUES:
        return random_below(16) * UINT64_C(0xD1342543DE82EF95);
    case EXTREMES:
        return extremes[random_below(6)] | (random_below(2) * sign);
    case RISING:
        return i;
    case FALLING:
        return spec->length - i;
    case ORGAN_PIPE:
        return i < spec->length / 2 ? i : spec->length - i;
    case SAWTOOTH:
        return i % 1000;
    case SHARED_HIGH_BITS:
        return random_below(50) ? (sign / 2) + random_below(1 + (spec->length / 2)) : random_bits();
    case SHARED_LOW_BITS:
        return random_bits() << (4 * spec->dtype.size);
    case CONSTANT:
        return sign - 1;
    case MAIN_KEY:
        return random_below(2) ? 1 : random_bits();
    case FALLING_TIES:
        return (spec->length - i) / (2 + (spec->length % 300));
    case APPENDED:
        return i + (spec->length / ((10 + (spec->length % 90)) << (spec->length % 7))) <
                       spec->length
                   ? i
                   : random_below(spec->length);
    case TWO_RUNS:
        return i % (1 + (spec->length / 3 * 2)) / 2;
    case FORTY_VALUES:
        return (1 + random_below(40)) * UINT64_C(0xD1342543DE82EF95);
    case SKEWED:
        return random_below(UINT64_C(2) << random_below(1 + random_below(14)));
    default:
        return random_bits();
    }
}

sort_case random_case(size_t rows, size_t length) {
    static const gs_dtype dtypes[] = {
        {GS_UNSIGNED, 1, false}, {GS_SIGNED, 1, false},   {GS_UNSIGNED, 2, false},
        {GS_SIGNED, 2, false},   {GS_FLOAT, 2, false},    {GS_UNSIGNED, 4, false},
        {GS_SIGNED, 4, false},   {GS_FLOAT, 4, false},    {GS_FLOAT, 4, false},
        {GS_SIGNED, 8, false},   {GS_UNSIGNED, 8, false}, {GS_FLOAT, 8, false},
        {GS_TIME, 8, false},
    };
    sort_case spec = {.rows = rows, .length = length, .keep = length};
    spec.dtype = dtypes[random_below(sizeof dtypes / sizeof *dtypes)];
    spec.pattern = random_below(4) ? (pattern)random_below(PATTERN_COUNT) : RANDOM_BITS;
    spec.order.descending = random_below(2);
    spec.order.stable = random_below(3) == 0;
    spec.input_layout = random_below(2) ? ALONG : (layout)random_below(LAYOUT_COUNT);
    spec.output_layout = random_below(2) ? spec.input_layout : (layout)random_below(LAYOUT_COUNT);
    spec.index_size = random_below(2) ? 0 : 4 << random_below(2);
    spec.wants_values = !spec.index_size || random_below(2);
    if (random_below(4) == 0) {
        spec.keep = 1 + random_below(1 + ((length - 1) >> random_below(10)));
    } else {
        spec.in_place = spec.wants_values && random_below(3) == 0;
        spec.carried_size = random_below(6) ? 0 : 1 << random_below(4);
    }
    return spec;
}

// Arrays

void start_operand(operand *o, gs_dtype dtype, layout where, size_t rows, size_t length) {
    const ptrdiff_t size = dtype.size;
    const ptrdiff_t count = (ptrdiff_t)(rows * length);
    o->shape[0] = (ptrdiff_t)rows;
    o->shape[1] = (ptrdiff_t)length;
    o->strides[0] = where == ACROSS ? size : o->shape[1] * size;
    o->strides[1] = where == ACROSS ? o->shape[0] * size : size;
    ptrdiff_t offset = 0;
    if (where == BACKWARDS) {
        o->strides[0] *= -2;
        o->strides[1] *= -2;
        offset = 1 + (2 * (count - 1) * size);
        dtype.swapped = true;
    }
    o->size = (size_t)(where == BACKWARDS ? offset + size : count * size);
    o->allocation = allocate(o->size);
    o->array = (gs_array){o->allocation + offset, NULL, dtype, 2, o->shape, o->strides};
}

gs_array only_row(const operand *o) {
    return (gs_array){o->array.data, NULL, o->array.dtype, 1, o->shape + 1, o->strides + 1};
}

static unsigned char *byte_at(const operand *o, size_t row, size_t i, int byte) {
    const gs_dtype dtype = o->array.dtype;
    return (unsigned char *)o->array.data + ((ptrdiff_t)row * o->strides[0]) +
           ((ptrdiff_t)i * o->strides[1]) + (dtype.swapped ? dtype.size - 1 - byte : byte);
}

uint64_t get(const operand *o, size_t row, size_t i) {
    uint64_t bits = 0;
    for (int byte = 0; byte < o->array.dtype.size; byte++) {
        bits |= (uint64_t)*byte_at(o, row, i, byte) << (8 * byte);
    }
    return bits;
}

void put(const operand *o, size_t row, size_t i, uint64_t bits) {
    for (int byte = 0; byte < o->array.dtype.size; byte++) {
        *byte_at(o, row, i, byte) = (unsigned char)(bits >> (8 * byte));
    }
}

static void start_carried(trial *t) {
    const sort_case *spec = &t->spec;
    const gs_dtype dtype = {GS_UNSIGNED, spec->carried_size, false};
    start_operand(&t->carried[0], dtype, spec->input_layout, spec->rows, spec->length);
    start_operand(&t->carried[1], dtype, spec->output_layout, spec->rows, spec->length);
    for (size_t i = 0; i < spec->rows * spec->length; i++) {
        put(&t->carried[0], i / spec->length, i % spec->length, i);
    }
}

trial *start_trial(sort_case spec, gs_cancel *cancel) {
    latest = spec;
    trial *t = allocate(sizeof *t);
    t->spec = spec;
    t->original = allocate(spec.rows * spec.length * sizeof *t->original);
    start_operand(&t->input, spec.dtype, spec.input_layout, spec.rows, spec.length);
    for (size_t row = 0; row < spec.rows; row++) {
        for (size_t i = 0; i < spec.length; i++) {
            const uint64_t bits = generate(&spec, i) & ((2 * sign_bit(spec.dtype)) - 1);
            t->original[(row * spec.length) + i] = bits;
            put(&t->input, row, i, bits);
        }
    }
    if (spec.in_place) {
        t->values = t->input;
        t->values.allocation = NULL;
    } else if (spec.wants_values) {
        start_operand(&t->values, spec.dtype, spec.output_layout, spec.rows, spec.keep);
    }
    if (spec.index_size) {
        const gs_dtype dtype = {GS_SIGNED, spec.index_size, false};
        start_operand(&t->indices, dtype, spec.output_layout, spec.rows, spec.keep);
    }
    if (spec.carried_size) {
        start_carried(t);
    }
    const gs_carried carried = {t->carried[0].array, t->carried[1].array};
    const gs_request request = {.input = t->input.array,
                                .axis = 1,
                                .order = spec.order,
                                .values = t->values.array,
                                .indices = t->indices.array,
                                .carried = &carried,
                                .carried_count = spec.carried_size != 0};
    gs_rows_from_request(&t->rows, &request, cancel);
    return t;
}

void end_trial(trial *t) {
    free(t->original);
    free(t->input.allocation);
    free(t->values.allocation);
    free(t->indices.allocation);
    free(t->carried[0].allocation);
    free(t->carried[1].allocation);
    free(t);
}

// The reference

typedef struct entry {
    uint64_t rank;
    uint32_t index;
    bool is_missing;
} entry;

static entry entry_for(const sort_case *spec, uint64_t bits, size_t index) {
    const uint64_t sign = sign_bit(spec->dtype);
    const uint64_t magnitude = bits & (sign - 1);
    entry e = {.rank = spec->dtype.kind == GS_UNSIGNED ? bits : bits ^ sign,
               .index = (uint32_t)index,
               .is_missing = spec->dtype.kind == GS_TIME && bits == sign};
    if (spec->dtype.kind == GS_FLOAT) {
        e.is_missing = magnitude > infinity_bits(spec->dtype);
        e.rank = bits & sign ? sign - magnitude : sign + magnitude;
    }
    e.rank = spec->order.descending ? ~e.rank : e.rank;
    e.rank = e.is_missing ? 0 : e.rank;
    return e;
}

static int compare_entries(const void *left, const void *right) {
    const entry *a = left;
    const entry *b = right;
    if (a->is_missing != b->is_missing) {
        return a->is_missing - b->is_missing;
    }
    if (a->rank != b->rank) {
        return a->rank < b->rank ? -1 : 1;
    }
    return (a->index > b->index) - (a->index < b->index);
}

bool is_missing(const trial *t, uint64_t bits) {
    return entry_for(&t->spec, bits, 0).is_missing;
}

int compare_elements(const trial *t, uint64_t left, uint64_t right) {
    const entry a = entry_for(&t->spec, left, 0);
    const entry b = entry_for(&t->spec, right, 0);
    return compare_entries(&a, &b);
}

void reference_order(const trial *t, size_t first, size_t count, uint32_t *order) {
    entry *entries = allocate(count * sizeof *entries);
    for (size_t i = 0; i < count; i++) {
        entries[i] = entry_for(&t->spec, t->original[first + i], i);
    }
    qsort(entries, count, sizeof *entries, compare_entries);
    for (size_t i = 0; i < count; i++) {
        order[i] = entries[i].index;
    }
    free(entries);
}

static uint64_t scramble(uint64_t bits) {
    bits = (bits ^ (bits >> 32)) * UINT64_C(0xD1342543DE82EF95);
    return bits ^ (bits >> 29);
}

static void check_same_elements(const trial *t, const operand *o, size_t row) {
    uint64_t balance = 0;
    for (size_t i = 0; i < t->spec.length; i++) {
        balance += scramble(get(o, row, i)) - scramble(t->original[(row * t->spec.length) + i]);
    }
    CHECK(balance == 0);
}

void check_row(const trial *t, size_t row, const uint32_t *order) {
    const sort_case *spec = &t->spec;
    for (size_t i = 0; i < spec->length && i < spec->keep; i++) {
        CHECK(!spec->index_size || get(&t->indices, row, i) == order[i]);
        CHECK(!spec->carried_size ||
              get(&t->carried[1], row, i) == get(&t->carried[0], row, order[i]));
        if (spec->wants_values) {
            const uint64_t expected = t->original[(row * spec->length) + order[i]];
            const uint64_t actual = get(&t->values, row, i);
            CHECK(t->rows.order.stable ? actual == expected
                                       : compare_elements(t, actual, expected) == 0);
        }
    }
    if (spec->wants_values && spec->keep == spec->length) {
        check_same_elements(t, &t->values, row);
    }
}

void check_sorted(const trial *t) {
    uint32_t *order = allocate(t->spec.length * sizeof *order);
    for (size_t row = 0; row < t->spec.rows; row++) {
        reference_order(t, row * t->spec.length, t->spec.length, order);
        check_row(t, row, order);
    }
    free(order);
}

void check_input_survives(const trial *t) {
    for (size_t row = 0; row < t->spec.rows; row++) {
        check_same_elements(t, &t->input, row);
    }
}

void check_indices_are_in_range(const trial *t) {
    for (size_t row = 0; row < t->spec.rows && t->spec.index_size; row++) {
        for (size_t i = 0; i < t->spec.keep; i++) {
            CHECK(get(&t->indices, row, i) < t->spec.length);
        }
    }
}

void sort_and_check(sort_case spec) {
    trial *t = start_trial(spec, NULL);
    // Fresh scratch has its exact size, so the sanitizer sees any overrun.
    gs_cpu_release_memory();
    CHECK(gs_cpu_sort(&t->rows) == GS_OK);
    check_sorted(t);
    end_trial(t);
}

void use_some_threads(void) {
    static const unsigned counts[] = {1, 2, 3, 7};
    gs_set_thread_count(counts[random_below(4)]);
}

size_t long_length(void) {
    return GS_CHUNK + random_below((size_t)GS_CHUNK * GS_MAX_RUNS * 3 / 2);
}
