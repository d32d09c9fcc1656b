// The ways to sort rows. sort.c chooses among them. Each ends by handing stretches of sorted keys
// or words to gs_write_sorted, which alone knows what the caller wants of them.
#pragma once

#include "cpu/sort/survey.h"

// These take a block of rows. They may prefetch, and may widen the codec's words for later blocks.
typedef void gs_method(gs_codec *codec, const gs_operands *block, const gs_team *team,
                       gs_lookahead *ahead);
gs_method gs_sort_block; // Any rows that fit one thread's buffers together.
gs_method gs_select;     // The first few of the stable order. Needs gs_codec_for_positions.
gs_method gs_gather;     // The input is the order already, as indices.
gs_scratch_sizes gs_selection_needs(const gs_codec *codec, size_t block_rows);

// Copies the block's inputs to the team's panel, runs a method there, and copies the outputs back.
void gs_run_in_panel(gs_method *method, gs_codec *codec, const gs_operands *block,
                     const gs_team *team, gs_lookahead *ahead);
// The bytes of a panel for each of the block's rows; zero if they do not lie side by side.
size_t gs_panel_row_size(const gs_codec *codec, const gs_operands *block);

// The others take one row. This one takes any.
void gs_sort_by_merging(const gs_codec *codec, const gs_operands *row, const gs_team *team);
size_t gs_merging_workspace_size(const gs_codec *codec, unsigned team_size);

// Not in place, with merging's store. False, with nothing written, if the row is not a few runs.
bool gs_sort_presorted(const gs_codec *codec, const gs_operands *row, const gs_team *team);

// Needs gs_codec_for_positions. Words cannot be sorted in place. Returns how many keys are not
// frequent ones, or if they are over `most_others` or the survey's limit, SIZE_MAX with nothing
// written.
size_t gs_sort_by_counting(const gs_codec *codec, const gs_operands *row, gs_frequent frequent,
                           size_t most_others, const gs_team *team);
size_t gs_counting_workspace_size(const gs_codec *codec, unsigned team_size);

// For what those two leave over: sorts keys in place, or words by the elements of `input` that they
// name. The store is gs_long_sort's. False if cancelled.
bool gs_sort_leftovers(const gs_codec *codec, const gs_matrix *input, gs_run items, char *store,
                       const gs_team *team);
