// Orders words whose prefixes are equal by the rest of their keys, which it reads from the input.
// Each round packs fewer bits than the last, so a few rounds settle any row.
#pragma once

#include "cpu/rows/codec.h"

// Gives the words of one row new prefixes. Keys stay as they are.
void gs_repack(const gs_codec *codec, const gs_matrix *row, char *words, size_t count,
               const gs_packing *packing);

// Puts words into their final order, whatever prefixes they have now. Only whole words come back
// with prefixes that mean anything. `spare` has room for their keys.
void gs_order_words(const gs_codec *codec, const gs_matrix *row, char *words, size_t count,
                    char *spare);

// Does that for every group of ties. Each row of `input` has `count` sorted words. Gives up, and
// returns false, once it has had to reorder over `limit` words.
bool gs_break_ties(const gs_codec *codec, const gs_matrix *input, char *words, size_t count,
                   const gs_packing *packing, char *spare, size_t limit);
