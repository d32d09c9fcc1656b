#include "cpu/distinct/encoding.h"

#include "cpu/cpu.h"
#include "cpu/distinct/dictionary.h"
#include "cpu/distinct/runs.h"
#include "cpu/sampling.h"
#include "system/os.h"
#include "system/pool.h"

#include <math.h>

enum {
    MAX_PARTS = 64,
    ELEMENTS_PER_POLL = 1 << 16,
};

typedef struct encoder {
    gs_encoding wanted;
    size_t part_length;
    size_t most_distinct; // In one part. With more, a sort is faster.
    atomic_bool gave_up;
    gs_dictionary parts[MAX_PARTS];
    // The entries of all the dictionaries, end to end. Those of part i begin at starts[i].
    size_t starts[MAX_PARTS + 1];
    uint64_t *counts; // Each entry's count is later replaced by its code.
    size_t *first_indices;
    char *elements;
} encoder;

// Estimates whether the row has at most `most_distinct` values. By the birthday problem, about
// s^2 / 2d elements are repeats in a sample of s from d equally likely values.
static bool sample_has_repeats(const encoder *e) {
    const gs_matrix row = e->wanted.row;
    const size_t size = row.dtype.size;
    const size_t count =
        gs_round_up((size_t)(16 * sqrt((double)e->most_distinct)), GS_DICTIONARY_BATCH);
    gs_dictionary seen = {0};
    bool has_room = true;
    for (size_t done = 0; has_room && done < count; done += GS_DICTIONARY_BATCH) {
        char sample[GS_DICTIONARY_BATCH * sizeof(uint64_t)];
        uint64_t numbers[GS_DICTIONARY_BATCH];
        for (size_t i = 0; i < GS_DICTIONARY_BATCH; i++) {
            const size_t position = gs_sampled_position(done + i, row.length / count);
            gs_store_bits(sample + (i * size), size,
                          gs_load_bits(gs_stretch(row, position, 1).data, size));
        }
        const gs_matrix batch = {sample, row.dtype, 1, GS_DICTIONARY_BATCH, 0, (ptrdiff_t)size};
        has_room = gs_dictionary_add(&seen, batch, 0, GS_DICTIONARY_BATCH, numbers);
    }
    const size_t repeats = count - seen.size;
    gs_dictionary_free(&seen);
    return has_room && 2 * repeats * e->most_distinct >= count * count;
}

static bool goes_on(encoder *e, size_t done, const gs_team *self) {
    return !e->gave_up && (done % ELEMENTS_PER_POLL != 0 || !gs_team_should_stop(self));
}

// Step 1: builds a part's dictionary. For now, each element's code is the number of its entry.
static void list_part(void *context, size_t begin, size_t end, const gs_team *self) {
    encoder *e = context;
    const gs_matrix codes = e->wanted.codes;
    gs_dictionary own = {0};
    uint64_t numbers[GS_DICTIONARY_BATCH];
    for (size_t i = begin; i < end && goes_on(e, i - begin, self); i += GS_DICTIONARY_BATCH) {
        const size_t count = gs_min(end - i, GS_DICTIONARY_BATCH);
        if (!gs_dictionary_add(&own, e->wanted.row, i, count, numbers) ||
            own.size > e->most_distinct) {
            e->gave_up = true;
        } else if (codes.data) {
            gs_copy_span((gs_span){gs_stretch(codes, i, 1).data, codes.element_stride, count},
                         (char *)numbers, sizeof *numbers, (gs_dtype){.size = sizeof *numbers});
        }
    }
    e->parts[begin / e->part_length] = own;
}

// Step 2: copies a part's entries to the list of all, which is then sorted.
static void collect_part(void *context, size_t begin, size_t end, const gs_team *self) {
    (void)end;
    (void)self;
    const encoder *e = context;
    const gs_dictionary *own = &e->parts[begin / e->part_length];
    const size_t start = e->starts[begin / e->part_length];
    const size_t size = e->wanted.row.dtype.size;
    for (const gs_entry *it = own->slots; it < own->slots + ((size_t)1 << own->slot_bits); it++) {
        if (it->count != 0) {
            e->counts[start + it->number] = it->count;
        }
    }
    for (size_t i = 0; i < own->size; i++) {
        e->first_indices[start + i] = own->first_indices[i];
        gs_store_bits(e->elements + ((start + i) * size), size,
                      gs_load_bits(gs_stretch(e->wanted.row, own->first_indices[i], 1).data, size));
    }
}

// Step 3: asks for the code of each run of equal entries. A run has several entries if they come
// from several parts, or are zeros or NaNs with different bits. The sort was stable, so the first
// entry of a run is the value's first occurrence.
static void choose_codes(encoder *e, gs_matrix sorted, const size_t *order, const gs_team *team) {
    const size_t size = sorted.dtype.size;
    const gs_folding folding = gs_folding_for(sorted.dtype);
    gs_distinct_value value = {
        .last_in_order = gs_load_bits(gs_stretch(sorted, sorted.length - 1, 1).data, size)};
    for (size_t begin = 0, end = 0; begin < sorted.length && goes_on(e, value.number, team);
         value.number++) {
        value.element = gs_load_bits(gs_stretch(sorted, begin, 1).data, size);
        value.first_index = e->first_indices[order[begin]];
        value.before += value.count;
        value.count = 0;
        do {
            const size_t later = order[gs_min(end + 16, sorted.length - 1)];
            GS_PREFETCH(&e->counts[later]);
            GS_PREFETCH(&e->first_indices[later]);
            value.count += e->counts[order[end++]];
        } while (end < sorted.length &&
                 gs_folded(gs_load_bits(gs_stretch(sorted, end, 1).data, size), folding) ==
                     gs_folded(value.element, folding));
        const uint64_t code = e->wanted.code_for(e->wanted.context, &value);
        while (begin < end) {
            e->counts[order[begin++]] = code;
        }
    }
}

// Step 4: replaces each element's entry number by that entry's code. The number is clamped, since
// it lies in the caller's memory, where another thread could have changed it.
static void write_codes(void *context, size_t begin, size_t end, const gs_team *self) {
    encoder *e = context;
    const size_t part = begin / e->part_length;
    const uint64_t *entry_codes = e->counts + e->starts[part];
    const size_t last = e->parts[part].size - 1;
    const gs_matrix codes = e->wanted.codes;
    for (; begin < end && goes_on(e, 0, self); begin += ELEMENTS_PER_POLL) {
        for (size_t i = begin; i < gs_min(begin + ELEMENTS_PER_POLL, end); i++) {
            char *code = gs_stretch(codes, i, 1).data;
            gs_store_bits(code, 8, entry_codes[gs_min(gs_load_bits(code, 8), last)]);
        }
    }
}

// Steps 2 to 4.
static gs_status encode_entries(encoder *e, size_t count, const gs_team *team) {
    const gs_matrix row = e->wanted.row;
    const ptrdiff_t size = row.dtype.size;
    e->counts = gs_allocate_pages(count * ((3 * sizeof(size_t)) + (2 * (size_t)size)));
    if (!e->counts) {
        e->gave_up = true;
        return GS_OK;
    }
    e->first_indices = (size_t *)(e->counts + count);
    size_t *order = e->first_indices + count;
    e->elements = (char *)(order + count);
    const gs_matrix unsorted = {e->elements, row.dtype, 1, count, 0, size};
    const gs_matrix sorted = gs_dense_like(unsorted, e->elements + (count * (size_t)size));
    const ptrdiff_t shape[] = {(ptrdiff_t)count};
    const gs_request sort = {
        .input = {unsorted.data, NULL, unsorted.dtype, 1, shape, &size},
        .order.descending = e->wanted.descending,
        .values = {sorted.data, NULL, sorted.dtype, 1, shape, &size},
        .indices = {(char *)order, NULL, {GS_SIGNED, 8, false}, 1, shape, (ptrdiff_t[]){8}},
    };
    gs_rows rows;
    gs_rows_from_request(&rows, &sort, team->cancel);
    const gs_status status = gs_team_run(team, row.length, e->part_length, collect_part, e)
                                 ? gs_cpu_sort(&rows)
                                 : GS_CANCELLED;
    if (status == GS_OK) {
        choose_codes(e, sorted, order, team);
        gs_team_run(team, e->wanted.codes.data ? row.length : 0, e->part_length, write_codes, e);
    }
    gs_free_pages(e->counts);
    return status;
}

// Sets `most_distinct`, and returns whether the row should be encoded.
static bool choose_route(encoder *e) {
    if (e->part_length > UINT32_MAX) { // A dictionary counts in 32 bits.
        return false;
    }
    if (gs_route_is_wanted(GS_ROUTE_DICTIONARY_FULL, false)) {
        e->most_distinct = 0;
        return true;
    }
    if (gs_route_is_wanted(GS_ROUTE_DICTIONARY, false)) {
        e->most_distinct = e->part_length;
        return true;
    }
    e->most_distinct = gs_min(e->part_length / GS_MIN_ENCODED_COPIES, GS_MAX_DICTIONARY);
    return gs_route_is_wanted(GS_ROUTE_DICTIONARY, e->wanted.row.length >= GS_MIN_ENCODED_PART) &&
           sample_has_repeats(e);
}

gs_status gs_try_to_encode(const gs_encoding *encoding, bool *is_done) {
    const size_t length = encoding->row.length;
    const unsigned parts = (unsigned)gs_min(gs_workers_for(length, GS_MIN_ENCODED_PART), MAX_PARTS);
    encoder e = {*encoding,
                 .part_length = gs_round_up(gs_ceil_div(length, parts), GS_DICTIONARY_BATCH)};
    *is_done = false;
    if (!choose_route(&e)) {
        return GS_OK;
    }
    gs_note_route(GS_ROUTE_DICTIONARY);
    const gs_team team = gs_team_without_scratch(parts, encoding->cancel);
    gs_status status = GS_OK;
    if (gs_team_run(&team, length, e.part_length, list_part, &e) && !e.gave_up) {
        for (size_t part = 0; part < parts; part++) {
            e.starts[part + 1] = e.starts[part] + e.parts[part].size;
        }
        status = encode_entries(&e, e.starts[parts], &team);
    }
    for (size_t part = 0; part < parts; part++) {
        gs_dictionary_free(&e.parts[part]);
    }
    if (e.gave_up) {
        gs_note_route(GS_ROUTE_DICTIONARY_FULL);
    }
    *is_done = !e.gave_up;
    return gs_team_was_cancelled(&team) ? GS_CANCELLED : status;
}
