// Rows that lie side by side, as along the first axis of a matrix, share their cache lines. A panel
// is a dense copy of some of them, in which each can be sorted as if it were contiguous.
#pragma once

#include "cpu/methods.h"

// The bytes of a panel for each of the block's rows; zero if they do not lie side by side.
size_t gs_panel_row_size(const gs_codec *codec, const gs_operands *block);

// Copies the block's inputs to the team's panel, runs the method there, and copies the outputs
// back.
void gs_run_in_panel(gs_method *method, gs_codec *codec, const gs_operands *block,
                     const gs_team *team, gs_lookahead *ahead);
