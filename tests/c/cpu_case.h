// One sort on generated arrays, each in an allocation of its exact size, and the check of its
// result against a plain reference that shares no code with the backend.
#pragma once

#include "common/rows.h"

#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) check_that((condition), #condition, __FILE__, __LINE__)

// Exits with a description of the latest case unless `holds`.
void check_that(bool holds, const char *condition, const char *file, int line);

void *allocate(size_t size);
uint64_t random_below(uint64_t limit);

typedef enum pattern {
    RANDOM_BITS,
    FEW_VALUES,
    EXTREMES, // Zeros, NaNs, infinities and the ends of the integers.
    RISING,
    FALLING,
    ORGAN_PIPE,
    SAWTOOTH,
    SHARED_HIGH_BITS, // But for a few outliers, which stretch the range.
    SHARED_LOW_BITS,
    CONSTANT,
    MAIN_KEY,     // Half of the keys are one.
    SKEWED,       // Small values are frequent, and large ones rare.
    FALLING_TIES, // Each key has several copies.
    APPENDED,     // Rising, but for a few keys at the end.
    TWO_RUNS,     // Rising twice, with keys in common.
    FORTY_VALUES,
    PATTERN_COUNT
} pattern;

typedef enum layout {
    ALONG,     // Each row is contiguous.
    ACROSS,    // The rows are interleaved.
    BACKWARDS, // Every other element, from the end, unaligned and byte-swapped.
    LAYOUT_COUNT
} layout;

typedef struct sort_case {
    gs_dtype dtype;
    pattern pattern;
    size_t rows;
    size_t length;
    size_t keep;
    gs_order order;
    layout input_layout;
    layout output_layout;
    bool wants_values;
    bool in_place;
    uint8_t index_size;   // Zero for no indices.
    uint8_t carried_size; // Zero for no carried array.
} sort_case;

// Everything but the shape is random.
sort_case random_case(size_t rows, size_t length);

typedef struct operand {
    char *allocation;
    size_t size;
    ptrdiff_t shape[2];
    ptrdiff_t strides[2];
    gs_array array;
} operand;

void start_operand(operand *o, gs_dtype dtype, layout where, size_t rows, size_t length);
gs_array only_row(const operand *o);
uint64_t get(const operand *o, size_t row, size_t i);
void put(const operand *o, size_t row, size_t i, uint64_t bits);

typedef struct trial {
    sort_case spec;
    uint64_t *original; // The input's bits, row after row.
    operand input;
    operand values;
    operand indices;
    operand carried[2]; // The input, which holds each element's index, and the output.
    gs_rows rows;
} trial;

trial *start_trial(sort_case spec, gs_cancel *cancel);
void end_trial(trial *t);

bool is_missing(const trial *t, uint64_t bits); // NaN or NaT.
int compare_elements(const trial *t, uint64_t left, uint64_t right);

// Fills `order` with the stable order of some of the input's elements, counted from `first`.
void reference_order(const trial *t, size_t first, size_t count, uint32_t *order);

// Sorts with fresh scratch memory, and checks the result.
void sort_and_check(sort_case spec);

void use_some_threads(void);

// Long enough for runs of over a chunk, at times.
size_t long_length(void);

void check_row(const trial *t, size_t row, const uint32_t *order);
void check_sorted(const trial *t);

// Each row of the input still holds its own elements, in any order.
void check_input_survives(const trial *t);

void check_indices_are_in_range(const trial *t);

// In cpu_test.c. The core's allocations fail once this count has run out.
extern atomic_ptrdiff_t allocations_left;
// Whether those after the first failure succeed again.
extern bool shortage_passes;
// Raised when it is polled once more than that.
gs_cancel *cancel_after(size_t polls);
// A thread that writes over a trial's input until its cancellation is raised.
void *scribble(void *context);

void test_routes(void);
void test_ragged_rows(void);
void test_searching(void);
void test_operations(void);
void test_operations_without_threads(void);
void test_operations_in_trouble(void);
