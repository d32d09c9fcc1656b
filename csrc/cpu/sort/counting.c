// A counting sort of a row's frequent keys. The other keys are set aside, sorted, and written into
// the gaps. For values, a count is all there is to know. For words, each chunk of the row also
// lists its positions key by key.
#include "cpu/sort/long_sort.h"
#include "cpu/sort/methods.h"

enum {
    CHUNK_LENGTH = GS_CHUNK / 2,    // Positions within a chunk have 16 bits.
    LIST_PITCH = CHUNK_LENGTH + 32, // Listing spills a few.
    BYTE_TABLES = 4,
};

typedef struct counting {
    const gs_codec *codec;
    const gs_operands *row;
    gs_frequent frequent;
    unsigned leader;
    // A line for each thread, or with words for each chunk: first its copies of each key, then
    // where they go. One more line has where each key ends, and another the others before it.
    size_t *table;
    size_t lines;
    size_t pitch;
    char *lists; // For words, each chunk's positions. For values, the frequent keys as elements.
    char *others;
    size_t most_others;
    atomic_size_t other_count;
} counting;

// Lays the job out in the store, after the survey's list, and returns where gs_long_sort's starts.
static size_t lay_out(counting *job, size_t keys, char *store, unsigned team_size) {
    const gs_survey_limits limits = gs_survey_limits_for(job->codec);
    const size_t length = job->codec->rows->length;
    const bool has_words = job->codec->form != GS_KEYS;
    job->lines = has_words ? gs_ceil_div(length, CHUNK_LENGTH) : team_size;
    job->pitch = gs_round_up(keys + 1, 2 * GS_CACHE_LINE / sizeof(size_t));
    job->most_others = gs_min(job->most_others, limits.other_keys);
    const size_t table = gs_round_up(limits.size, 2 * GS_CACHE_LINE);
    const size_t lists = table + ((job->lines + 2) * job->pitch * sizeof(size_t));
    const size_t others =
        lists + gs_round_up(has_words ? 2 * job->lines * LIST_PITCH : 8 * keys, GS_CACHE_LINE);
    if (store) {
        job->table = (size_t *)(store + table);
        job->lists = store + lists;
        job->others = store + others;
    }
    return others + gs_items_size(job->most_others, job->codec->item_size);
}

size_t gs_counting_workspace_size(const gs_codec *codec, unsigned team_size) {
    const gs_survey_limits limits = gs_survey_limits_for(codec);
    counting job = {codec, .most_others = SIZE_MAX};
    return lay_out(&job, gs_max(limits.sampled_keys, limits.patterns), NULL, team_size) +
           gs_long_sort_workspace_size(limits.other_keys, codec->item_size, team_size);
}

static size_t *line_of(const counting *job, size_t line) {
    return job->table + (line * job->pitch);
}

static void set_aside(counting *job, const char *items, size_t count) {
    const size_t size = job->codec->sorter->key_size;
    const size_t place = count ? atomic_fetch_add(&job->other_count, count) : SIZE_MAX;
    if (place <= job->most_others && place + count <= job->most_others) {
        memcpy(job->others + (place * size), items, count * size);
    }
}

// Bytes need no keys: they go to several tables in turn, as a count is slow to follow itself.
static void count_bytes(void *context, size_t begin, size_t end, const gs_team *self) {
    const counting *job = context;
    const char *bytes = job->row->input.data;
    uint32_t tables[BYTE_TABLES][UINT8_MAX + 1] = {0};
    for (; begin + 8 <= end; begin += 8) {
        const uint64_t eight = gs_load_bits(bytes + begin, 8);
        GS_UNROLLED
        for (size_t i = 0; i < 8; i++) {
            tables[i % BYTE_TABLES][(uint8_t)(eight >> (8 * i))]++;
        }
    }
    for (; begin < end; begin++) {
        tables[0][(uint8_t)bytes[begin]]++;
    }
    size_t *copies = line_of(job, self->worker - job->leader);
    for (size_t entry = 0; entry <= UINT8_MAX; entry++) {
        for (size_t i = 0; i < BYTE_TABLES; i++) {
            copies[entry] += tables[i][(uint8_t)job->lists[entry]];
        }
    }
}

static void count_keys(void *context, size_t begin, size_t end, const gs_team *self) {
    counting *job = context;
    const gs_codec *codec = job->codec;
    const gs_matrix input = job->row->input;
    size_t *copies = line_of(job, self->worker - job->leader);
    // Equal keys come from equal bits, so elements as wide as keys can be counted where they lie.
    const bool as_elements = input.dtype.size == codec->encoder->key_size &&
                             input.element_stride == input.dtype.size &&
                             input.dtype.swapped == job->row->values.dtype.swapped;
    gs_frequent list = job->frequent;
    list.keys = as_elements ? job->lists : list.keys;
    bool covers = list.lookup == GS_ROUTE_COMPARING && list.may_be_all;
    for (size_t held = 0; begin < end && atomic_load(&job->other_count) <= job->most_others;
         begin += GS_L1_KEYS) {
        const gs_matrix batch = gs_stretch(input, begin, gs_min(end - begin, GS_L1_KEYS));
        char *keys = self->keys + (held * codec->encoder->key_size);
        if (covers && !as_elements) {
            gs_read_keys(codec, keys, batch, self->spare);
        }
        covers = covers && codec->encoder->count_if_all_listed(as_elements ? batch.data : keys,
                                                               batch.length, list, copies);
        if (!covers) {
            gs_read_keys(codec, keys, batch, self->spare);
            held += codec->encoder->count_frequent(keys, batch.length, job->frequent, copies);
        }
        if (held >= GS_L1_KEYS || begin + batch.length == end) {
            set_aside(job, self->keys, held);
            held = 0;
        }
    }
}

static void list_chunk(void *context, size_t begin, size_t end, const gs_team *self) {
    counting *job = context;
    const gs_codec *codec = job->codec;
    uint16_t *list = (uint16_t *)job->lists + (begin / CHUNK_LENGTH * LIST_PITCH);
    size_t *copies = line_of(job, begin / CHUNK_LENGTH);
    gs_read_keys(codec, self->keys, gs_stretch(job->row->input, begin, end - begin), self->spare);
    codec->encoder->group_frequent(list, self->keys, end - begin, job->frequent, copies,
                                   self->spare);
    const size_t others = copies[job->frequent.count];
    codec->sorter->number(self->keys, list + (end - begin - others), others, (int64_t)begin, 0);
    set_aside(job, self->keys, others);
}

// Turns the counts into places, given the sorted others.
static void find_places(const counting *job, gs_run others) {
    const gs_codec *codec = job->codec;
    size_t smaller = 0;
    for (size_t entry = 0, copies = 0; entry < job->frequent.count; entry++) {
        const int64_t key = gs_key_at(job->frequent.keys, codec->encoder->key_size, entry);
        for (size_t high = others.length; smaller < high;) {
            const size_t middle = (smaller + high) / 2;
            const bool is_smaller =
                gs_key_of_item(codec, &job->row->input, others.keys, middle) < key;
            smaller = is_smaller ? middle + 1 : smaller;
            high = is_smaller ? high : middle;
        }
        for (size_t line = 0; line < job->lines; line++) {
            const size_t here = line_of(job, line)[entry];
            line_of(job, line)[entry] = smaller + copies;
            copies += here;
        }
        line_of(job, job->lines)[entry] = smaller + copies;
        line_of(job, job->lines + 1)[entry] = smaller;
    }
    line_of(job, 0)[job->frequent.count] = job->row->input.length;
    line_of(job, job->lines)[job->frequent.count] = job->row->input.length;
    line_of(job, job->lines + 1)[job->frequent.count] = others.length;
}

// Writes the others that belong from `begin` to `end`, and for values the frequent keys too.
static void write_share(void *context, size_t begin, size_t end, const gs_team *self) {
    const counting *job = context;
    const size_t *ends = line_of(job, job->lines);
    const gs_run all_ends = {(const char *)ends, job->frequent.count};
    for (size_t entry = gs_count_up_to(all_ends, sizeof *ends, (int64_t)begin); begin < end;
         entry++) {
        const size_t start = line_of(job, 0)[entry];
        if (begin < start) {
            const size_t first = line_of(job, job->lines + 1)[entry] - (start - begin);
            gs_write_sorted(job->codec, job->row, begin, gs_min(start, end) - begin,
                            job->others + (first * job->codec->sorter->key_size), self->spare);
            begin = start;
        }
        if (job->codec->form == GS_KEYS && begin < gs_min(ends[entry], end)) {
            const gs_matrix values =
                gs_stretch(job->row->values, begin, gs_min(ends[entry], end) - begin);
            gs_fill_span((gs_span){values.data, values.element_stride, values.length},
                         values.dtype.size,
                         gs_load_bits(job->lists + (entry * values.dtype.size), values.dtype.size));
        }
        begin = ends[entry];
    }
}

static void write_chunk(void *context, size_t chunk, size_t next, const gs_team *self) {
    const counting *job = context;
    const gs_codec *codec = job->codec;
    const uint16_t *list = (uint16_t *)job->lists + (chunk * LIST_PITCH);
    for (size_t entry = 0; entry < job->frequent.count; entry++) {
        const size_t end = gs_min(line_of(job, next)[entry], codec->rows->keep);
        for (size_t place = line_of(job, chunk)[entry]; place < end; place += GS_L1_KEYS) {
            const size_t count = gs_min(end - place, GS_L1_KEYS);
            codec->sorter->number(self->keys, list, count, (int64_t)(chunk * CHUNK_LENGTH), 0);
            gs_write_sorted(codec, job->row, place, count, self->keys, self->spare);
            list += count;
        }
    }
}

size_t gs_sort_by_counting(const gs_codec *codec, const gs_operands *row, gs_frequent frequent,
                           size_t most_others, const gs_team *team) {
    counting job = {codec, row, frequent, team->worker, .most_others = most_others};
    char *store = team->workspace + lay_out(&job, frequent.count, team->workspace, team->size);
    const size_t length = row->input.length;
    if (codec->form == GS_KEYS) {
        memset(job.table, 0, job.lines * job.pitch * sizeof *job.table);
        const uint8_t size = row->values.dtype.size;
        const gs_matrix elements = {job.lists, row->values.dtype, 1, frequent.count, 0, size};
        gs_write_keys(codec, elements, frequent.keys, store);
        const bool has_bytes =
            frequent.lookup == GS_ROUTE_HISTOGRAM && size == 1 && row->input.element_stride == 1;
        gs_team_run(team, length, gs_team_share(team, length, 1),
                    has_bytes ? count_bytes : count_keys, &job);
    } else {
        gs_team_run(team, length, CHUNK_LENGTH, list_chunk, &job);
    }
    const gs_run others = {job.others, atomic_load(&job.other_count)};
    if (others.length > job.most_others) {
        return SIZE_MAX;
    }
    if (!gs_team_was_cancelled(team) &&
        gs_sort_leftovers(codec, &row->input, others, store, team)) {
        find_places(&job, others);
        // To stop in place would lose values.
        const gs_team writers = gs_is_in_place(row) ? gs_uncancellable(team) : *team;
        const size_t keep = codec->rows->keep;
        gs_team_run(&writers, keep, gs_min(gs_team_share(team, keep, 1), GS_CHUNK), write_share,
                    &job);
        gs_team_run(team, codec->form == GS_KEYS ? 0 : job.lines, 1, write_chunk, &job);
    }
    return others.length;
}
