// Merges the runs that a row already has, straight from the input. A run may rise or fall.
// Stretches with no long run are first sorted into runs in the workspace.
#include "cpu/sort/long_sort.h"
#include "cpu/sort/methods.h"
#include "cpu/sort/ties.h"

enum {
    SLICE_LENGTH = GS_CHUNK / 16,
    LENGTH_PER_SEARCH = 256 / GS_SHRINK, // Merging this many keys costs as much as one search.
    RUNS_PER_LENGTH = 64, // A run that is a smaller part of the row is not worth keeping.
};

typedef struct natural_run {
    size_t first; // In the input.
    size_t length;
    bool falls;
    bool has_ties; // Among falling words, which then cannot just be read backwards.
    char *sorted;  // Null for a run that is read from the input.
} natural_run;

typedef struct presorted {
    const gs_codec *codec;
    const gs_operands *row;
    size_t count;
    natural_run runs[GS_MAX_NATURAL_RUNS]; // In the input's order, which breaks ties.
} presorted;

// Finding runs

typedef struct scan {
    const gs_codec *codec;
    const gs_matrix *input;
    bool falls;
    size_t start; // Of the part that the team scans.
    atomic_bool has_ties;
    _Atomic int64_t end;
} scan;

static void scan_share(void *context, size_t begin, size_t end, const gs_team *self) {
    scan *s = context;
    const gs_codec *codec = s->codec;
    const gs_cpu_kernels *kernels = codec->encoder;
    // Consecutive reads overlap by one key, so that every pair of neighbours is compared. The first
    // read is short, because most runs of an unsorted row end at once.
    size_t batch = GS_L1_KEYS / 8;
    for (begin += s->start, end += s->start; begin < end; begin += batch, batch = GS_L1_KEYS) {
        const size_t run_end = (size_t)atomic_load(&s->end);
        if (begin + 1 >= run_end) {
            return;
        }
        const size_t count = gs_min(gs_min(end - begin, batch) + 1, run_end - begin);
        gs_read_keys(codec, self->keys, gs_stretch(*s->input, begin, count), self->spare);
        const size_t last = s->falls ? kernels->find_ascent(self->keys, count)
                                     : kernels->find_descent(self->keys, 0, count, count);
        if (s->falls && codec->form != GS_KEYS && !atomic_load(&s->has_ties) &&
            kernels->find_tie(self->keys, 0, count, 0) < last) {
            atomic_store(&s->has_ties, true);
        }
        gs_lower_to(&s->end, (int64_t)(last < count ? begin + last + 1 : run_end));
    }
}

// The natural run that starts at `first`. Runs shorter than `least` are of no interest.
static natural_run run_from(const presorted *job, size_t first, size_t least, const gs_team *team) {
    const gs_matrix *input = &job->row->input;
    const size_t left = input->length - first;
    // If the run is long enough to matter, the key `least` positions on shows its direction. If
    // that key is equal, one further on does.
    const int64_t key = gs_read_key(job->codec, input, first);
    int64_t later = key;
    for (size_t distance = least; distance <= left && later == key; distance *= 2) {
        later = gs_read_key(job->codec, input, first + distance - 1);
    }
    const gs_codec narrow = gs_codec_for_positions(job->codec->rows);
    scan s = {&narrow, input, later < key, first, false, (int64_t)input->length};
    gs_team_run(team, left, 4 * GS_CHUNK, scan_share, &s);
    return (natural_run){first, (size_t)atomic_load(&s.end) - first, s.falls,
                         atomic_load(&s.has_ties), NULL};
}

// Cuts the row into natural runs and unsorted stretches. Returns the number of keys in the latter,
// or SIZE_MAX if they are too many or there are too many runs.
static size_t find_runs(presorted *job, const gs_team *team) {
    const size_t length = job->row->input.length;
    const size_t least = 2 + (length / RUNS_PER_LENGTH);
    size_t unsorted = 0;
    for (size_t first = 0; first < length;) {
        natural_run run = run_from(job, first, least, team);
        const bool is_unsorted = run.length < least;
        if (is_unsorted) {
            run = (natural_run){first, gs_min(least, length - first),
                                .sorted =
                                    team->workspace + (unsorted * job->codec->sorter->key_size)};
            unsorted += run.length;
        }
        const bool continues = is_unsorted && job->count != 0 && job->runs[job->count - 1].sorted;
        if (unsorted > length / 4 || (!continues && job->count == GS_MAX_NATURAL_RUNS)) {
            return SIZE_MAX;
        }
        if (continues) {
            job->runs[job->count - 1].length += run.length;
        } else {
            job->runs[job->count++] = run;
        }
        first += run.length;
    }
    return unsorted;
}

static bool sort_into_run(const presorted *job, const natural_run *run, char *workspace,
                          const gs_team *team) {
    const gs_codec *codec = job->codec;
    for (size_t done = 0; done < run->length; done += GS_CHUNK) {
        const size_t count = gs_min(run->length - done, GS_CHUNK);
        char *items = run->sorted + (done * codec->sorter->key_size);
        if (codec->form == GS_KEYS) {
            gs_read_keys(codec, items, gs_stretch(job->row->input, run->first + done, count),
                         team->spare);
        } else {
            codec->sorter->number(items, NULL, count, (int64_t)(run->first + done), 1);
        }
    }
    return gs_sort_remainder(codec, &job->row->input, (gs_run){run->sorted, run->length}, workspace,
                             team);
}

// The merge path. A key's rank counts from the small end of its run.

static int64_t key_at(const presorted *job, const natural_run *run, size_t rank) {
    const size_t index = run->first + (run->falls ? run->length - 1 - rank : rank);
    return run->sorted ? gs_key_of_item(job->codec, &job->row->input, run->sorted, rank)
                       : gs_read_key(job->codec, &job->row->input, index);
}

// The first rank from `low` to `high` whose key is greater than `key`, or equal if that counts.
static size_t search(const presorted *job, const natural_run *run, size_t low, size_t high,
                     int64_t key, bool or_equal) {
    while (low < high) {
        const size_t middle = low + ((high - low) / 2);
        const int64_t there = key_at(job, run, middle);
        if (there > key || (there == key && or_equal)) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

typedef struct ranks {
    size_t in[GS_MAX_NATURAL_RUNS];
} ranks;

static size_t largest_difference(const presorted *job, const ranks *low, const ranks *high) {
    size_t widest = 0;
    for (size_t i = 1; i < job->count; i++) {
        widest = high->in[i] - low->in[i] > high->in[widest] - low->in[widest] ? i : widest;
    }
    return widest;
}

// Finds the rank that the merge has reached in each run, `distance` keys after `low`. The answer
// lies between `low` and `high`. Each round takes the middle of the widest of those intervals as a
// pivot, and narrows them all by where it falls.
//
// The widest interval always halves. So even if another thread changes the input meanwhile, the
// search ends, and the ranks advance by `distance` in total.
static ranks cut(const presorted *job, ranks low, size_t distance) {
    ranks high = low;
    for (size_t i = 0; i < job->count; i++) {
        high.in[i] = gs_min(low.in[i] + distance, job->runs[i].length);
    }
    while (distance != 0) {
        const size_t widest = largest_difference(job, &low, &high);
        const size_t middle = (low.in[widest] + high.in[widest]) / 2;
        const int64_t pivot = key_at(job, &job->runs[widest], middle);
        ranks at = low;
        size_t before = 0;
        for (size_t i = 0; i < job->count; i++) {
            at.in[i] = i == widest
                           ? middle
                           : search(job, &job->runs[i], low.in[i], high.in[i], pivot, i > widest);
            before += at.in[i] - low.in[i];
        }
        if (before < distance) {
            low = at;
            low.in[widest]++;
            distance -= before + 1;
        } else {
            high = at;
        }
    }
    return low;
}

// How many of the next `most` keys come from run `leader` before any other has its turn.
static size_t gallop(const presorted *job, ranks from, size_t leader, size_t most) {
    size_t end = gs_min(from.in[leader] + most, job->runs[leader].length);
    for (size_t i = 0; i < job->count; i++) {
        if (i != leader && from.in[i] < job->runs[i].length) {
            end = search(job, &job->runs[leader], from.in[leader], end,
                         key_at(job, &job->runs[i], from.in[i]), i < leader);
        }
    }
    return end - from.in[leader];
}

// Merging

// A falling run is read backwards, but a stable sort must keep its equal keys in the input's order.
// So a window that covers only part of a group of equal keys has read the wrong part of it. This
// corrects the indices of the group at rank `begin`, and returns where the group ends within the
// window.
static size_t renumber_group(const presorted *job, const natural_run *run, size_t floor,
                             size_t begin, size_t end, char *words) {
    const size_t size = job->codec->sorter->key_size;
    const int64_t key = key_at(job, run, begin);
    const size_t before = begin - search(job, run, floor, begin, key, true);
    const size_t group_end = search(job, run, begin + 1, run->length, key, false);
    const size_t stop = gs_min(group_end, end);
    for (char *word = words + ((end - stop) * size); word < words + ((end - begin) * size);
         word += size) {
        gs_store_bits(word, size, gs_load_bits(word, size) + before - (group_end - stop));
    }
    return stop;
}

// Reads ranks `begin` to `end` of a run as sorted keys or words.
static void read_window(const presorted *job, const natural_run *run, size_t begin, size_t end,
                        const gs_packing *packing, char *items, const gs_team *self) {
    const gs_codec *codec = job->codec;
    const gs_cpu_kernels *sorter = codec->sorter;
    const size_t size = sorter->key_size;
    const size_t count = end - begin;
    if (run->sorted) {
        memcpy(items, run->sorted + (begin * size), count * size);
        gs_repack(codec, &job->row->input, items, count, packing);
    } else {
        const size_t first = run->first + (run->falls ? run->length - end : begin);
        gs_read_items(codec, items, job->row->input, first, count, packing, self);
    }
    if (run->has_ties) {
        const size_t stop = renumber_group(job, run, 0, begin, end, items);
        const size_t last = search(job, run, stop, end, key_at(job, run, end - 1), true);
        if (last < end) {
            renumber_group(job, run, last, last, end, items);
        }
    }
    if (run->falls) {
        sorter->reverse(items, count,
                        run->has_ties || gs_may_tie(codec, packing) ? packing->index_bits : 0);
    }
    // The items are normally in order by now, which this confirms in one pass. They are not if the
    // input has changed meanwhile, or if words of a sorted stretch share a prefix.
    sorter->sort_rows(items, self->spare, 1, count, &(gs_lookahead){0});
}

// Returns the slice's keys or words in their final order.
static const char *merge_slice(const presorted *job, ranks from, ranks to, size_t length,
                               const gs_team *self) {
    const gs_codec *codec = job->codec;
    const size_t size = codec->sorter->key_size;
    char *next = self->keys + (2 * SLICE_LENGTH * codec->item_size);
    // Words from one run need only their indices, unless values are decoded from them.
    const bool needs_keys = codec->form != GS_PREFIX_WORDS && job->row->values.data;
    const size_t widest = largest_difference(job, &from, &to);
    const natural_run *only = to.in[widest] - from.in[widest] == length ? &job->runs[widest] : NULL;
    if (only && only->sorted) {
        return only->sorted + (from.in[widest] * size);
    }
    if (only && !only->has_ties && !needs_keys) {
        const size_t first = only->falls ? only->length - 1 - from.in[widest] : from.in[widest];
        codec->sorter->number(next, NULL, length, (int64_t)(only->first + first),
                              only->falls ? -1 : 1);
        return next;
    }
    gs_range range = gs_empty_range();
    for (size_t i = 0; i < job->count; i++) {
        if (from.in[i] != to.in[i]) {
            range = gs_range_with(range, key_at(job, &job->runs[i], from.in[i]));
            range = gs_range_with(range, key_at(job, &job->runs[i], to.in[i] - 1));
        }
    }
    const gs_packing packing = gs_packing_for(codec, range);
    gs_run windows[GS_MAX_NATURAL_RUNS];
    size_t count = 0;
    for (size_t i = 0; i < job->count; i++) {
        if (from.in[i] != to.in[i]) {
            read_window(job, &job->runs[i], from.in[i], to.in[i], &packing, next, self);
            windows[count] = (gs_run){next, to.in[i] - from.in[i]};
            next += windows[count++].length * size;
        }
    }
    char *merged = (char *)codec->sorter
                       ->merge_slice(self->keys, self->spare, windows, count, &(gs_lookahead){0})
                       .keys;
    gs_break_ties(codec, &job->row->input, merged, length, &packing, self->spare, SIZE_MAX);
    return merged;
}

static void merge_share(void *context, size_t begin, size_t end, const gs_team *self) {
    const presorted *job = context;
    for (ranks from = cut(job, (ranks){0}, begin); begin < end;) {
        const size_t stop = gs_min(end, begin + SLICE_LENGTH);
        ranks to = cut(job, from, stop - begin);
        // If one run gives nearly all of a slice, it is faster to gallop: to search for where the
        // other runs' few keys fall, and copy the stretches between them.
        const size_t leader = largest_difference(job, &from, &to);
        const size_t others = stop - begin - (to.in[leader] - from.in[leader]);
        const bool gallops = others != 0 && others * LENGTH_PER_SEARCH < stop - begin;
        for (size_t length = stop - begin; begin < stop; begin += length, from = to) {
            if (gallops) {
                length = gallop(job, from, leader, stop - begin);
                to = length ? from : cut(job, from, 1);
                to.in[leader] += length;
                length += length == 0;
            }
            gs_write_sorted(job->codec, job->row, begin, length,
                            merge_slice(job, from, to, length, self), self->spare);
        }
    }
}

bool gs_sort_presorted(const gs_codec *codec, const gs_operands *row, const gs_team *team) {
    presorted job = {.codec = codec, .row = row};
    const size_t unsorted = find_runs(&job, team);
    if (unsorted == SIZE_MAX) {
        gs_note_route(GS_ROUTE_PRESORTED_MISS);
        return false;
    }
    char *workspace = team->workspace + gs_items_size(unsorted, codec->sorter->key_size);
    bool going = !gs_team_was_cancelled(team);
    for (const natural_run *run = job.runs; going && run < job.runs + job.count; run++) {
        going = !run->sorted || sort_into_run(&job, run, workspace, team);
    }
    const size_t keep = codec->rows->keep;
    if (going) {
        gs_team_run(team, keep, gs_team_share(team, keep, 1), merge_share, &job);
    }
    return true;
}
