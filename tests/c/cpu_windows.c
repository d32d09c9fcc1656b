// Windows, checked at random outputs by listing their cells. The windows' sizes cross every change
// of method.
#include "cpu_operation.h"

#include "common/keys.h"
#include "ops/windows.h"
#include "system/arithmetic.h"

enum {
    CHECKED_OUTPUTS = 40
};

static size_t random_size(size_t most) {
    return 1 + random_below(1 + (most >> random_below(gs_bit_width(most))));
}

static void set_axis(operation_trial *s, size_t axis, size_t size, size_t before,
                     gs_border border) {
    s->window_axes[3 * axis] = (int64_t)size;
    s->window_axes[(3 * axis) + 1] = (int64_t)before;
    s->window_axes[(3 * axis) + 2] = border;
}

// `length` must outlive the array.
static gs_array list_of(void *data, gs_dtype dtype, const ptrdiff_t *length) {
    static const ptrdiff_t strides[] = {0, 1, 2, 3, 4, 5, 6, 7, 8};
    return (gs_array){data, .dtype = dtype, .ndim = 1, .shape = length,
                      .strides = &strides[dtype.size]};
}

static void describe_filter(operation_trial *s) {
    gs_parameter *given = s->call.parameters;
    s->footprint_length = 1;
    for (size_t axis = 0; axis < 2; axis++) {
        const size_t size = random_size(MAX_WINDOW_SIDE - 1);
        set_axis(s, axis, size, random_below(size), (gs_border)random_below(GS_BORDER_CUT_OFF + 1));
        s->footprint_length *= (ptrdiff_t)size;
    }
    if (random_below(2)) {
        const uint64_t rarity = 2 + random_below(100);
        for (ptrdiff_t i = 0; i < s->footprint_length; i++) {
            s->footprint[i] = i == 0 || random_below(rarity) != 0;
        }
        given[2].array =
            list_of(s->footprint, (gs_dtype){GS_UNSIGNED, 1, false}, &s->footprint_length);
    }
    given[3].integer = (int64_t)s->arrays->original[0];
    given[4].integer = (int64_t)random_below(2);
    given[5].integer = 1;
    given[6].real = (double)random_below(101);
}

static void describe_rolling(operation_trial *s, bool ranks) {
    gs_parameter *given = s->call.parameters;
    const size_t axis = random_below(2);
    const size_t size = random_size(1000);
    set_axis(s, axis, size, ranks ? size - 1 : random_below(size), GS_BORDER_CUT_OFF);
    set_axis(s, 1 - axis, 1, 0, GS_BORDER_NEAREST);
    given[4].integer = true;
    given[5].integer = (int64_t)random_size(size);
    given[6].integer = (int64_t)random_below(ranks ? GS_MAX_RANK + 1 : GS_MEDIAN + 1);
    given[7].integer = s->arrays->spec.order.descending;
    s->probabilities[0] = (double)random_below(101) / 100;
    s->probability_count = 1;
    given[7].array =
        list_of(s->probabilities, (gs_dtype){GS_FLOAT, 8, false}, &s->probability_count);
}

static void describe(operation_trial *s) {
    static const ptrdiff_t fields = 6;
    sort_case *spec = &s->arrays->spec;
    const int64_t statistic = GS_ELEMENT_AT_PERCENTILE + (int64_t)random_below(3);
    const bool ranks = statistic == GS_RANK_OF_ELEMENT;
    spec->order.descending &= ranks;
    s->call.parameters[0].integer = statistic;
    s->call.parameters[1].array = list_of(s->window_axes, (gs_dtype){GS_SIGNED, 8, false}, &fields);
    if (statistic == GS_ELEMENT_AT_PERCENTILE) {
        describe_filter(s);
    } else {
        describe_rolling(s, ranks);
    }
    if (random_below(3) == 0) {
        add_mask(s);
    }

    const bool is_integer = !gs_is_float(spec->dtype) && spec->dtype.kind != GS_TIME;
    const bool widens = ranks || (statistic == GS_WINDOW_QUANTILES && is_integer);
    const operand *result = add_output(s, widens ? (gs_dtype){GS_FLOAT, 8, false} : spec->dtype,
                                       spec->output_layout, spec->rows, spec->length);
    s->call.outputs[0] = result->array;
    if (statistic == GS_WINDOW_QUANTILES) {
        s->planes_shape[0] = 1;
        memcpy(s->planes_shape + 1, result->shape, sizeof result->shape);
        memcpy(s->planes_strides + 1, result->strides, sizeof result->strides);
        s->call.outputs[0].ndim = 3;
        s->call.outputs[0].shape = s->planes_shape;
        s->call.outputs[0].strides = s->planes_strides;
    }
}

// The elements of a window that count.
typedef struct window {
    uint64_t elements[MAX_WINDOW_SIDE * MAX_WINDOW_SIDE];
    size_t count;
    bool is_spoiled;
} window;

static void add_cell(window *w, const operation_trial *s, const gs_windows *windows,
                     const int64_t position[2]) {
    const trial *t = s->arrays;
    int64_t source[2];
    for (size_t axis = 0; axis < 2; axis++) {
        const gs_border border = windows->axes[axis].border;
        source[axis] = gs_border_source(border, position[axis], t->input.shape[axis]);
        if (source[axis] < 0 && border == GS_BORDER_CUT_OFF) {
            return;
        }
    }
    const bool is_constant = source[0] < 0 || source[1] < 0;
    const size_t place = (size_t)((source[0] * t->input.shape[1]) + source[1]);
    if (!is_constant && is_masked(s, place)) {
        return;
    }
    const uint64_t element = is_constant ? windows->constant : t->original[place];
    if (is_missing(t, element)) {
        w->is_spoiled |= !windows->skips_nan;
    } else {
        w->elements[w->count++] = element;
    }
}

static void list_window(window *w, const operation_trial *s, const gs_windows *windows, size_t row,
                        size_t column) {
    const gs_window_axis *axes = windows->axes;
    w->count = 0;
    w->is_spoiled = false;
    for (size_t cell = 0; cell < axes[0].size * axes[1].size; cell++) {
        const int64_t position[] = {(int64_t)(row + (cell / axes[1].size) - axes[0].before),
                                    (int64_t)(column + (cell % axes[1].size) - axes[1].before)};
        if (!windows->footprint || windows->footprint[cell]) {
            add_cell(w, s, windows, position);
        }
    }
}

static const trial *compared;

// Equal elements that differ in their bits are zeros, of which the negative one comes first.
static int compare(const void *first, const void *second) {
    const uint64_t a = *(const uint64_t *)first;
    const uint64_t b = *(const uint64_t *)second;
    const int order = compare_elements(compared, a, b);
    return order != 0 ? order : (a < b) - (a > b);
}

static uint64_t expected_rank(const window *w, const trial *t, gs_rank_method method,
                              uint64_t own) {
    size_t less = 0;
    size_t not_greater = 0;
    for (size_t i = 0; i < w->count; i++) {
        less += compare_elements(t, w->elements[i], own) < 0;
        not_greater += compare_elements(t, w->elements[i], own) <= 0;
    }
    const size_t doubled[] = {less + 1 + not_greater, 2 * (less + 1), 2 * not_greater};
    return gs_bits_of((double)doubled[method] / 2);
}

// With its bits at the top of 64.
static uint64_t expected_result(const operation_trial *s, const gs_windows *windows, size_t row,
                                size_t column) {
    static window w;
    const trial *t = compared = s->arrays;
    const gs_dtype result = s->call.outputs[0].dtype;
    const size_t place = (row * t->spec.length) + column;
    const bool ranks = windows->statistic == GS_RANK_OF_ELEMENT;
    list_window(&w, s, windows, row, column);
    if (w.is_spoiled || w.count < windows->min_count ||
        (ranks && (is_masked(s, place) || is_missing(t, t->original[place])))) {
        return gs_missing(gs_format_of(result));
    }
    if (ranks) {
        return expected_rank(&w, t, windows->rank_method, t->original[place]);
    }
    qsort(w.elements, w.count, sizeof *w.elements, compare);
    const int unused = 64 - (8 * t->spec.dtype.size);
    if (windows->statistic == GS_ELEMENT_AT_PERCENTILE) {
        return w.elements[gs_filter_rank(windows, w.count)] << unused;
    }
    const gs_quantile_formula formula = gs_formula_for(&windows->quantiles, t->spec.dtype, result);
    const gs_probability probability = gs_probability_at(&windows->quantiles, 0);
    const gs_position at = gs_position_of(formula, probability, w.count);
    return gs_quantile_of(formula, w.elements[at.low] << unused, w.elements[at.high] << unused,
                          at.weight);
}

static void check(const operation_trial *s) {
    gs_windows windows;
    gs_read_windows(&windows, &s->call);
    const int unused = 64 - (8 * s->call.outputs[0].dtype.size);
    for (size_t i = 0; i < CHECKED_OUTPUTS; i++) {
        const size_t row = random_below(s->arrays->spec.rows);
        const size_t column = random_below(s->arrays->spec.length);
        CHECK(get(s->outputs, row, column) == expected_result(s, &windows, row, column) >> unused);
    }
}

const tested_operation sliding_windows = {
    {"windows", GS_NEEDS_NO_SORT, gs_check_windows, .host = gs_cpu_windows}, describe, check};
