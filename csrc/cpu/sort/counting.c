// A counting sort of a row's frequent keys. The infrequent keys are set aside, sorted, and written
// into the gaps between them. To sort values, the counts are enough. To sort words, each chunk of
// the row also lists its positions key by key.
#include "cpu/sort/long_sort.h"
#include "cpu/sort/methods.h"

enum {
    CHUNK_LENGTH = GS_CHUNK / 2,    // Positions within a chunk have 16 bits.
    LIST_PITCH = CHUNK_LENGTH + 32, // The kernel may write a few positions too many.
    BYTE_TABLES = 4,
};

typedef struct counting {
    const gs_codec *codec;
    const gs_operands *row;
    gs_frequent frequent;
    unsigned leader;
    // `table[part][entry]`, where a part is what one thread counted, or with words one chunk. It
    // holds counts, which find_offsets turns into offsets in the output. Two more rows follow,
    // which hold where each entry's keys end, and how many infrequent keys are smaller than it.
    size_t *table;
    size_t parts;
    size_t pitch;
    char *lists; // For words, each chunk's positions. For values, the frequent keys as elements.
    char *infrequent;
    size_t most_infrequent;
    atomic_size_t infrequent_count;
} counting;

// Places the job's arrays in the workspace, after the survey's list, and returns the offset of the
// free space that follows. With a null workspace it only computes that offset.
static size_t lay_out(counting *job, size_t keys, char *workspace, unsigned team_size) {
    const gs_survey_limits limits = gs_survey_limits_for(job->codec);
    const size_t length = job->codec->rows->length;
    const bool has_words = job->codec->form != GS_KEYS;
    job->parts = has_words ? gs_ceil_div(length, CHUNK_LENGTH) : team_size;
    job->pitch = gs_round_up(keys + 1, 2 * GS_CACHE_LINE / sizeof(size_t));
    job->most_infrequent = gs_min(job->most_infrequent, limits.infrequent_keys);
    const size_t table = gs_round_up(limits.size, 2 * GS_CACHE_LINE);
    const size_t lists = table + ((job->parts + 2) * job->pitch * sizeof(size_t));
    const size_t infrequent =
        lists + gs_round_up(has_words ? 2 * job->parts * LIST_PITCH : 8 * keys, GS_CACHE_LINE);
    if (workspace) {
        job->table = (size_t *)(workspace + table);
        job->lists = workspace + lists;
        job->infrequent = workspace + infrequent;
    }
    return infrequent + gs_items_size(job->most_infrequent, job->codec->item_size);
}

size_t gs_counting_workspace_size(const gs_codec *codec, unsigned team_size) {
    const gs_survey_limits limits = gs_survey_limits_for(codec);
    counting job = {codec, .most_infrequent = SIZE_MAX};
    return lay_out(&job, gs_max(limits.sampled_keys, limits.bins), NULL, team_size) +
           gs_long_sort_workspace_size(limits.infrequent_keys, codec->item_size, team_size);
}

static size_t *table_row(const counting *job, size_t part) {
    return job->table + (part * job->pitch);
}

static size_t *end_offsets(const counting *job) {
    return table_row(job, job->parts);
}

static size_t *infrequent_before(const counting *job) {
    return table_row(job, job->parts + 1);
}

// Appends to the infrequent items. Past the limit it only counts them, and the sort then gives up.
static void set_aside(counting *job, const char *items, size_t count) {
    const size_t size = job->codec->sorter->key_size;
    const size_t place = count ? atomic_fetch_add(&job->infrequent_count, count) : SIZE_MAX;
    if (place <= job->most_infrequent && place + count <= job->most_infrequent) {
        memcpy(job->infrequent + (place * size), items, count * size);
    }
}

// A histogram of raw bytes, about twice as fast as encoding them as keys first. It rotates over
// several tables, so that equal neighbours do not stall on store-to-load forwarding.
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
    size_t *counts = table_row(job, self->worker - job->leader);
    for (size_t entry = 0; entry <= UINT8_MAX; entry++) {
        for (size_t i = 0; i < BYTE_TABLES; i++) {
            counts[entry] += tables[i][(uint8_t)job->lists[entry]];
        }
    }
}

// Counts the frequent keys of a stretch of the row, and sets the others aside. If the sample had
// only listed keys, it uses the faster count_if_all_listed until that first meets an unlisted one.
static void count_keys(void *context, size_t begin, size_t end, const gs_team *self) {
    counting *job = context;
    const gs_codec *codec = job->codec;
    const gs_matrix input = job->row->input;
    size_t *counts = table_row(job, self->worker - job->leader);
    // Keys are equal exactly when the elements' bits are. So dense elements that are as wide as
    // keys need no encoding, and are compared with the list's keys in the form of elements.
    const bool counts_in_place = input.dtype.size == codec->encoder->key_size &&
                                 input.element_stride == input.dtype.size &&
                                 input.dtype.swapped == job->row->values.dtype.swapped;
    gs_frequent list = job->frequent;
    list.keys = counts_in_place ? job->lists : list.keys;
    bool all_listed = list.lookup == GS_ROUTE_COMPARING && list.may_be_all;
    for (size_t waiting = 0;
         begin < end && atomic_load(&job->infrequent_count) <= job->most_infrequent;
         begin += GS_L1_KEYS) {
        const gs_matrix batch = gs_stretch(input, begin, gs_min(end - begin, GS_L1_KEYS));
        char *keys = self->keys + (waiting * codec->encoder->key_size);
        if (all_listed && !counts_in_place) {
            gs_read_keys(codec, keys, batch, self->spare);
        }
        all_listed =
            all_listed && codec->encoder->count_if_all_listed(counts_in_place ? batch.data : keys,
                                                              batch.length, list, counts);
        if (!all_listed) {
            gs_read_keys(codec, keys, batch, self->spare);
            waiting += codec->encoder->count_frequent(keys, batch.length, job->frequent, counts);
        }
        if (waiting >= GS_L1_KEYS || begin + batch.length == end) {
            set_aside(job, self->keys, waiting);
            waiting = 0;
        }
    }
}

static void list_chunk(void *context, size_t begin, size_t end, const gs_team *self) {
    counting *job = context;
    const gs_codec *codec = job->codec;
    uint16_t *list = (uint16_t *)job->lists + (begin / CHUNK_LENGTH * LIST_PITCH);
    size_t *counts = table_row(job, begin / CHUNK_LENGTH);
    gs_read_keys(codec, self->keys, gs_stretch(job->row->input, begin, end - begin), self->spare);
    codec->encoder->list_by_key(list, self->keys, end - begin, job->frequent, counts, self->spare);
    const size_t infrequent = counts[job->frequent.count];
    codec->sorter->number(self->keys, list + (end - begin - infrequent), infrequent, (int64_t)begin,
                          0);
    set_aside(job, self->keys, infrequent);
}

// Turns the counts into offsets in the output, given the sorted infrequent items. A last entry, of
// no keys, marks the end of the row.
static void find_offsets(const counting *job, gs_run infrequent) {
    const gs_codec *codec = job->codec;
    size_t smaller = 0;
    for (size_t entry = 0, counts = 0; entry < job->frequent.count; entry++) {
        const int64_t key = gs_key_at(job->frequent.keys, codec->encoder->key_size, entry);
        for (size_t high = infrequent.length; smaller < high;) {
            const size_t middle = (smaller + high) / 2;
            const bool is_smaller =
                gs_key_of_item(codec, &job->row->input, infrequent.keys, middle) < key;
            smaller = is_smaller ? middle + 1 : smaller;
            high = is_smaller ? high : middle;
        }
        for (size_t part = 0; part < job->parts; part++) {
            const size_t here = table_row(job, part)[entry];
            table_row(job, part)[entry] = smaller + counts;
            counts += here;
        }
        end_offsets(job)[entry] = smaller + counts;
        infrequent_before(job)[entry] = smaller;
    }
    table_row(job, 0)[job->frequent.count] = job->row->input.length;
    end_offsets(job)[job->frequent.count] = job->row->input.length;
    infrequent_before(job)[job->frequent.count] = infrequent.length;
}

// Writes the infrequent items that belong at positions `begin` to `end`. Without words, it also
// fills in the frequent keys between them.
static void write_share(void *context, size_t begin, size_t end, const gs_team *self) {
    const counting *job = context;
    const size_t *ends = end_offsets(job);
    const gs_run all_ends = {(const char *)ends, job->frequent.count};
    for (size_t entry = gs_count_up_to(all_ends, sizeof *ends, (int64_t)begin); begin < end;
         entry++) {
        const size_t start = table_row(job, 0)[entry];
        if (begin < start) {
            const size_t first = infrequent_before(job)[entry] - (start - begin);
            gs_write_sorted(job->codec, job->row, begin, gs_min(start, end) - begin,
                            job->infrequent + (first * job->codec->sorter->key_size), self->spare);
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

// With words: writes one chunk's positions of each frequent key to their place in the outputs.
static void write_chunk(void *context, size_t chunk, size_t next, const gs_team *self) {
    const counting *job = context;
    const gs_codec *codec = job->codec;
    const uint16_t *list = (uint16_t *)job->lists + (chunk * LIST_PITCH);
    for (size_t entry = 0; entry < job->frequent.count; entry++) {
        const size_t end = gs_min(table_row(job, next)[entry], codec->rows->keep);
        for (size_t place = table_row(job, chunk)[entry]; place < end; place += GS_L1_KEYS) {
            const size_t count = gs_min(end - place, GS_L1_KEYS);
            codec->sorter->number(self->keys, list, count, (int64_t)(chunk * CHUNK_LENGTH), 0);
            gs_write_sorted(codec, job->row, place, count, self->keys, self->spare);
            list += count;
        }
    }
}

size_t gs_sort_by_counting(const gs_codec *codec, const gs_operands *row, gs_frequent frequent,
                           size_t most_infrequent, const gs_team *team) {
    counting job = {codec, row, frequent, team->worker, .most_infrequent = most_infrequent};
    char *workspace = team->workspace + lay_out(&job, frequent.count, team->workspace, team->size);
    const size_t length = row->input.length;
    if (codec->form == GS_KEYS) {
        memset(job.table, 0, job.parts * job.pitch * sizeof *job.table);
        const uint8_t size = row->values.dtype.size;
        const gs_matrix elements = {job.lists, row->values.dtype, 1, frequent.count, 0, size};
        gs_write_keys(codec, elements, frequent.keys, workspace);
        const bool has_bytes =
            frequent.lookup == GS_ROUTE_HISTOGRAM && size == 1 && row->input.element_stride == 1;
        gs_team_run(team, length, gs_team_share(team, length, 1),
                    has_bytes ? count_bytes : count_keys, &job);
    } else {
        gs_team_run(team, length, CHUNK_LENGTH, list_chunk, &job);
    }
    const gs_run infrequent = {job.infrequent, atomic_load(&job.infrequent_count)};
    if (infrequent.length > job.most_infrequent) {
        gs_note_route(GS_ROUTE_COUNTING_MISS);
        return SIZE_MAX;
    }
    if (!gs_team_was_cancelled(team) &&
        gs_sort_remainder(codec, &row->input, infrequent, workspace, team)) {
        find_offsets(&job, infrequent);
        // In place, stopping halfway would leave some values twice and lose others.
        const gs_team writers = gs_is_in_place(row) ? gs_uncancellable(team) : *team;
        const size_t keep = codec->rows->keep;
        gs_team_run(&writers, keep, gs_min(gs_team_share(team, keep, 1), GS_CHUNK), write_share,
                    &job);
        gs_team_run(team, codec->form == GS_KEYS ? 0 : job.parts, 1, write_chunk, &job);
    }
    return infrequent.length;
}
