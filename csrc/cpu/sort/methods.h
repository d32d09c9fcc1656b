// The ways to sort rows. sort.c chooses among them. Each ends by handing stretches of sorted keys
// or words to gs_write_sorted, which alone knows what the caller wants of them.
#pragma once

#include "cpu/sort/survey.h"

// These take a block of rows. They may prefetch, and may widen the codec's words for later blocks.
typedef void gs_method(gs_codec *codec, const gs_operands *block, const gs_team *team,
                       gs_lookahead *ahead);
// Any rows that fit one thread's buffers together.
gs_method gs_sort_block;
// The first few of the stable order. Needs gs_codec_for_positions. If the rows carry an array, that
// is a mask, and what it hides counts as gs_last_in_order.
gs_method gs_top_k;
bool gs_top_k_is_wanted(const gs_rows *rows);
gs_scratch_sizes gs_top_k_scratch(const gs_codec *codec, size_t block_rows);
// Reorders a carried array. The block's input is the order, as indices.
gs_method gs_gather;

// Copies the block's inputs to the team's panel, runs a method there, and copies the outputs back.
void gs_run_in_panel(gs_method *method, gs_codec *codec, const gs_operands *block,
                     const gs_team *team, gs_lookahead *ahead);
// The bytes of a panel for each of the block's rows; zero if they do not lie side by side.
size_t gs_panel_row_size(const gs_codec *codec, const gs_operands *block);

// The remaining methods take one row. Merging can sort any row.
void gs_sort_by_merging(const gs_codec *codec, const gs_operands *row, const gs_team *team);
size_t gs_merging_workspace_size(const gs_codec *codec, unsigned team_size);

// Merges the runs that the row already has. It cannot sort in place, and needs the workspace of
// merging. Returns false, with nothing written, if the row is not a few runs.
bool gs_sort_presorted(const gs_codec *codec, const gs_operands *row, const gs_team *team);

// Counts the frequent keys, and sorts only the rest. Needs gs_codec_for_positions, and cannot sort
// words in place. Returns the number of infrequent keys. If they exceed `most_infrequent` or the
// survey's limit, it returns SIZE_MAX with nothing written.
size_t gs_sort_by_counting(const gs_codec *codec, const gs_operands *row, gs_frequent frequent,
                           size_t most_infrequent, const gs_team *team);
size_t gs_counting_workspace_size(const gs_codec *codec, unsigned team_size);

// Sorts the items that the last two methods cannot place: keys by their value, or words by the
// elements of `input` that they name. It works in place, with a workspace for gs_long_sort. Returns
// false if cancelled.
bool gs_sort_remainder(const gs_codec *codec, const gs_matrix *input, gs_run items, char *workspace,
                       const gs_team *team);
