// Packs the bits that several arrays' keys use into one word for each element, so that one sort of
// the words does for a sort by each array.
#include "common/region.h"
#include "cpu/cpu.h"
#include "cpu/rows/matrix.h"
#include "system/pool.h"

// One array's share of a word.
typedef struct field {
    const gs_array *array;
    gs_codec codec;
    unsigned unused; // The low bits of a key, which a narrower element does not fill.
    unsigned shift;
    _Atomic int64_t low; // The range of the keys.
    _Atomic int64_t high;
} field;

typedef struct packing {
    field fields[GS_MAX_PACKED];
    size_t count;
    char *words;
    size_t word_size;
} packing;

static void read_keys(const field *f, const gs_region *region, size_t begin, size_t end,
                      const gs_team *self) {
    for (size_t done = begin; done < end;) {
        const gs_span span = gs_region_span(region, done, end);
        const gs_matrix row = {span.data, region->dtype, 1, span.count, 0, span.element_stride};
        gs_read_keys(&f->codec, self->keys + ((done - begin) * f->codec.encoder->key_size), row,
                     self->spare);
        done += span.count;
    }
}

static void extend_to(_Atomic int64_t *bound, int64_t key, bool raises) {
    int64_t seen = *bound;
    while ((raises ? key > seen : key < seen) && !atomic_compare_exchange_weak(bound, &seen, key)) {
    }
}

static void measure(void *context, size_t begin, size_t end, const gs_team *self) {
    field *f = context;
    gs_region region;
    gs_region_in_memory_order(&region, f->array);
    gs_range range = gs_empty_range();
    for (; begin < end; begin += GS_L1_KEYS) {
        const size_t length = gs_min(end - begin, GS_L1_KEYS);
        read_keys(f, &region, begin, begin + length, self);
        f->codec.encoder->widen_range(&range, self->keys, length);
    }
    extend_to(&f->low, range.low, false);
    extend_to(&f->high, range.high, true);
}

GS_SPECIALIZED void add_field(uint64_t *restrict words, const void *keys, size_t count,
                              const field *f, size_t key_size) {
    const uint64_t low = (uint64_t)f->low;
    const unsigned unused = f->unused;
    const unsigned shift = f->shift;
    for (size_t i = 0; i < count; i++) {
        words[i] |= ((uint64_t)gs_key_at(keys, key_size, i) - low) >> unused << shift;
    }
}

GS_SPECIALIZED void store_words(char *restrict target, const uint64_t *words, size_t count,
                                size_t size) {
    for (size_t i = 0; i < count; i++) {
        gs_store_bits(target + (i * size), size, words[i]);
    }
}

static void pack(void *context, size_t begin, size_t end, const gs_team *self) {
    const packing *p = context;
    for (; begin < end; begin += GS_L1_KEYS) {
        const size_t length = gs_min(end - begin, GS_L1_KEYS);
        uint64_t *words = memset(self->workspace, 0, length * sizeof *words);
        for (const field *f = p->fields; f < p->fields + p->count; f++) {
            if (f->low == f->high) {
                continue;
            }
            gs_region region;
            gs_region_in_c_order(&region, f->array);
            read_keys(f, &region, begin, begin + length, self);
            if (f->codec.encoder->key_size == 4) {
                add_field(words, self->keys, length, f, 4);
            } else {
                add_field(words, self->keys, length, f, 8);
            }
        }
        GS_FOR_SIZE(p->word_size, store_words, p->words + (begin * p->word_size), words, length);
    }
}

gs_status gs_cpu_pack(const gs_request *request, gs_cancel *cancel) {
    const gs_packed_keys *wanted = &request->packed;
    const size_t size = gs_size_of(&request->values);
    const size_t batch = GS_L1_KEYS * sizeof(uint64_t);
    gs_team team;
    GS_TRY(gs_team_open(&team, gs_workers_for(size, 4 * GS_MIN_SHARE),
                        (gs_scratch_sizes){batch, batch, 0}, GS_SHARE_NOTHING, cancel));
    const size_t share = gs_team_share(&team, size, 1);
    packing p = {.words = request->values.data, .word_size = 1};
    for (unsigned used = 0; p.count < gs_min(request->carried_count, GS_MAX_PACKED); p.count++) {
        field *f = &p.fields[p.count];
        f->array = &request->carried[p.count].input;
        const gs_rows plain = {.length = 1,
                               .input.dtype = f->array->dtype,
                               .order.descending = (wanted->descending >> p.count) & 1};
        f->codec = gs_codec_for(&plain);
        f->codec.folds = gs_is_float(f->array->dtype);
        f->unused = 8 * (unsigned)(f->codec.encoder->key_size - f->array->dtype.size);
        f->shift = used;
        f->low = INT64_MAX;
        f->high = INT64_MIN;
        gs_team_run(&team, size, share, measure, f);
        used += gs_bit_width(((uint64_t)f->high - (uint64_t)f->low) >> f->unused);
        if (used > 64) {
            break;
        }
        while (8 * p.word_size < used) {
            p.word_size *= 2;
        }
    }
    const bool pays = p.count > 1 || p.word_size < request->carried->input.dtype.size;
    gs_team_run(&team, pays ? size : 0, share, pack, &p);
    *wanted->outcome = (gs_packing_outcome){pays ? p.count : 0, p.word_size};
    return gs_team_close(&team);
}
