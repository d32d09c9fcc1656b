// Windows over two or more axes, as sets of positions in a sorted tile.
//
// Bit p of a set stands for the tile's p-th smallest cell. The cells in some columns make one set,
// and those in some rows another. A box is the AND of the two, and any other window is an OR of
// such terms. Its element of rank k is then its k-th set bit, which population counts find. The
// lanes of a vector are neighbouring outputs of a line, so they share their rows.
#pragma once

#include "cpu/kernel/transpose.h"

enum {
    WORD_BITS = 32,
    GROUP_WORDS = 4, // The search passes over this many words at a time.
};

// The sets of one band, in the scratch. Each has `words` words, which fill whole vectors.
typedef struct band_sets {
    size_t words;
    size_t terms;
    key *rows_before;    // [row][word]: the cells in earlier rows.
    key *columns_before; // [word][column]: likewise.
    size_t column_pitch;
    key *window_rows;    // [line][term][word]
    key *window_columns; // [term][word][lane], for one vector of outputs.
} band_sets;

// Makes each set the union of itself and all before it.
static void accumulate(key *sets, size_t count, size_t words) {
    for (size_t word = 0; word < words; word += LANES) {
        vec so_far = vec_broadcast(0);
        for (size_t set = 0; set < count; set++) {
            so_far |= vec_load(sets + (set * words) + word);
            vec_store(sets + (set * words) + word, so_far);
        }
    }
}

// Each cell first joins only the sets of the next row and the next column.
static void scatter_cells(key_bits *restrict next_rows, key_bits *restrict next_columns,
                          size_t words, const uint32_t *indices, size_t count,
                          unsigned column_bits) {
    const uint32_t column_mask = (uint32_t)gs_index_mask(column_bits);
    for (size_t begin = 0; begin < count; begin += WORD_BITS, next_rows++, next_columns++) {
        const size_t end = gs_min(begin + WORD_BITS, count);
        key_bits bit = 1;
        GS_UNROLLED_BY(4)
        for (size_t i = begin; i < end; i++, bit *= 2) {
            next_rows[(indices[i] >> column_bits) * words] |= bit;
            next_columns[(indices[i] & column_mask) * words] |= bit;
        }
    }
}

static void make_window_rows(const band_sets *sets, const gs_window_plan *plan, size_t pitch) {
    const gs_bitset_plan *bitsets = &plan->bitsets;
    const size_t words = sets->words;
    for (size_t line = 0; line < plan->plane_lines; line++) {
        const key *rows = sets->rows_before + (plan->line_starts[line] / (uint32_t)pitch * words);
        for (size_t i = 0; i < bitsets->rectangle_count; i++) {
            const gs_cell_rectangle r = bitsets->rectangles[i];
            const bool starts_term = i == 0 || bitsets->rectangles[i - 1].term != r.term;
            key *target = sets->window_rows + (((line * sets->terms) + r.term) * words);
            for (size_t word = 0; word < words; word += LANES) {
                const vec between = vec_load(rows + (r.top * words) + word) ^
                                    vec_load(rows + (r.bottom * words) + word);
                const vec earlier = starts_term ? vec_broadcast(0) : vec_load(target + word);
                vec_store(target + word, earlier | between);
            }
        }
    }
}

static band_sets make_sets(const gs_window_plan *plan, const gs_window_tile *tile,
                           const gs_band_search *search) {
    const size_t count = search->end - search->begin;
    const size_t words = gs_round_up(gs_ceil_div(count, WORD_BITS), gs_max(LANES, GROUP_WORDS));
    const size_t columns = gs_round_up(tile->width + 1, LANES);
    band_sets sets = {words, plan->bitsets.term_count, search->scratch, .column_pitch = columns};
    key *column_sets = sets.rows_before + ((tile->rows + 1) * words); // [column][word]
    sets.columns_before = column_sets + (columns * words);
    sets.window_rows = sets.columns_before + (columns * words);
    sets.window_columns = sets.window_rows + (plan->plane_lines * sets.terms * words);

    memset(sets.rows_before, 0, (tile->rows + 1 + columns) * words * sizeof(key));
    scatter_cells((key_bits *)sets.rows_before + words, (key_bits *)column_sets + words, words,
                  tile->indices + search->begin, count, tile->column_bits);
    accumulate(sets.rows_before, tile->rows + 1, words);
    accumulate(column_sets, tile->width + 1, words);
    // NOLINTNEXTLINE(readability-suspicious-call-argument): each column's set is a row here.
    transpose(sets.columns_before, (ptrdiff_t)columns, column_sets, (ptrdiff_t)words, columns,
              words, false);
    make_window_rows(&sets, plan, tile->pitch);
    return sets;
}

static void make_window_columns(const band_sets *sets, const gs_bitset_plan *bitsets, size_t x) {
    key *target = sets->window_columns;
    for (size_t i = 0; i < bitsets->rectangle_count; i++) {
        const gs_cell_rectangle r = bitsets->rectangles[i];
        const bool starts_term = i == 0 || bitsets->rectangles[i - 1].term != r.term;
        for (size_t word = 0; starts_term && word < sets->words; word++, target += LANES) {
            const key *columns = sets->columns_before + (word * sets->column_pitch) + x;
            vec_store(target, vec_load(columns + r.left) ^ vec_load(columns + r.right));
        }
    }
}

// Where the search stands in each lane: it wants the set bit of `rank` from `position` on.
typedef struct search_state {
    vec position;
    vec rank;
} search_state;

// Passes over `width` bits, of which `count` are set, in the lanes whose bit is not among them.
// Returns all ones in the other lanes. The search chooses by such masks, and not by
// vec_if_greater, which costs three times as much with AVX2 on Intel's cores.
GS_SPECIALIZED vec pass_over(search_state *s, vec count, key width) {
    const vec rest = vec_subtract(s->rank, count);
    const vec stays = vec_signs(rest);
    s->rank = vec_add(rest, count & stays);
    s->position |= ~stays & vec_broadcast(width);
    return stays;
}

GS_SPECIALIZED vec select_by(vec mask, vec yes, vec no) {
    return no ^ ((yes ^ no) & mask);
}

// A binary search within the group of words that holds the bit.
GS_SPECIALIZED vec search_group(search_state s, const vec group[GROUP_WORDS]) {
    const vec in_pair = vec_add(vec_byte_popcounts(group[0]), vec_byte_popcounts(group[1]));
    vec stays = pass_over(&s, vec_sum_bytes(in_pair), 2 * WORD_BITS);
    const vec first = select_by(stays, group[0], group[2]);
    const vec second = select_by(stays, group[1], group[3]);
    stays = pass_over(&s, vec_sum_bytes(vec_byte_popcounts(first)), WORD_BITS);
    const vec word = select_by(stays, first, second);

    // From here on, the position's low bits say how far to shift the word.
    const vec word_start = s.position;
    const vec in_bytes = vec_byte_popcounts(word);
    s.position = vec_broadcast(0);
    pass_over(&s, vec_sum_bytes(in_bytes & vec_broadcast(0xFFFF)), 16);
    pass_over(&s, vec_shift_right(in_bytes, s.position) & vec_broadcast(0xFF), 8);
    pass_over(&s, vec_byte_popcounts(vec_shift_right(word, s.position) & vec_broadcast(0xF)), 4);
    const vec one = vec_broadcast(1);
    const vec rest = vec_shift_right(word, s.position);
    pass_over(&s, vec_add(rest & one, vec_shift_right(rest, one) & one), 2);
    const vec is_second = (s.rank | ~vec_shift_right(word, s.position)) & one;
    return word_start | s.position | is_second;
}

// The position in the band of each lane's set bit of that rank. A lane whose rank is negative gets
// a meaningless one.
GS_SPECIALIZED vec search_windows(const key *columns, const key *rows, size_t words, size_t terms,
                                  vec rank) {
    search_state state = {vec_broadcast(0), vec_broadcast(0)};
    vec holding[GROUP_WORDS] = {0};
    vec was_found = vec_signs(rank);
    do {
        vec group[GROUP_WORDS] = {0};
        for (size_t term = 0; term < terms; term++) {
            GS_UNROLLED
            for (size_t i = 0; i < GROUP_WORDS; i++) {
                const size_t word = (term * words) + i;
                group[i] |= vec_load(columns + (word * LANES)) & vec_broadcast(rows[word]);
            }
        }
        vec in_bytes = vec_broadcast(0);
        GS_UNROLLED
        for (size_t i = 0; i < GROUP_WORDS; i++) {
            in_bytes = vec_add(in_bytes, vec_byte_popcounts(group[i]));
        }
        // Each lane keeps the group in which its rank runs out.
        const vec rest = vec_subtract(rank, vec_sum_bytes(in_bytes));
        const vec is_found = vec_signs(rest);
        const vec is_here = is_found ^ was_found;
        GS_UNROLLED
        for (size_t i = 0; i < GROUP_WORDS; i++) {
            holding[i] |= group[i] & is_here;
        }
        state.rank |= rank & is_here;
        state.position =
            vec_add(state.position, ~is_found & vec_broadcast(GROUP_WORDS * WORD_BITS));
        rank = rest;
        was_found = is_found;
        columns += GROUP_WORDS * LANES;
        rows += GROUP_WORDS;
    } while (vec_greater(rank, vec_broadcast(-1)));
    return search_group(state, holding);
}

// For one vector of outputs in each line.
GS_SPECIALIZED void search_lines(const gs_window_plan *plan, band_sets sets, gs_band_search search,
                                 size_t x, size_t terms) {
    const vec elsewhere = vec_broadcast(-1);
    const size_t end = plan->plane_lines * plan->line_length;
    const size_t line_length = plan->line_length;
    const key *rows = sets.window_rows;
    for (size_t output = x; output < end; output += line_length, rows += terms * sets.words) {
        const vec rank = vec_load(search.ranks + output);
        if (vec_greater(rank, elsewhere)) {
            const vec found = search_windows(sets.window_columns, rows, sets.words, terms, rank);
            vec_store(search.positions + output,
                      select_by(~vec_signs(rank), vec_add(found, vec_broadcast((key)search.begin)),
                                vec_load(search.positions + output)));
        }
    }
}

static void search_band(const gs_window_plan *plan, const gs_window_tile *tile,
                        const gs_band_search *search) {
    const band_sets sets = make_sets(plan, tile, search);
    const size_t outputs = tile->width - (gs_last_axis(plan)->window.size - 1);
    for (size_t x = 0; x < outputs; x += LANES) {
        make_window_columns(&sets, &plan->bitsets, x);
        if (sets.terms == 1) {
            search_lines(plan, sets, *search, x, 1);
        } else {
            search_lines(plan, sets, *search, x, sets.terms);
        }
    }
}
