// Orders words whose prefixes are equal by the rest of their keys, which it reads from the input.
// Each round packs lower bits than the last, so a few rounds settle any row.
#pragma once

#include "cpu/plan.h"

// The folded key of the element that a word names.
int64_t gs_key_named(const gs_plan *plan, const gs_matrix *row, const char *word);

// The packing that tells apart words that tied under `packing`.
gs_packing gs_finer_packing(gs_packing packing);

// Replaces each word's prefix. Returns whether any of their keys differ.
bool gs_repack(const gs_plan *plan, const gs_matrix *row, char *words, size_t count,
               const gs_packing *packing);

// Puts words into their final order, whatever prefixes they have now, and leaves the prefixes
// meaningless. The keys must agree in all bits above those that `packing` takes, and equal
// keys must come in the order of their indices.
void gs_order_words(const gs_plan *plan, const gs_matrix *row, char *words, size_t count,
                    const gs_packing *packing, char *spare);

// Does that for every group of ties. Each row of `input` has `count` sorted words.
void gs_break_ties(const gs_plan *plan, const gs_matrix *input, char *words, size_t count,
                   const gs_packing *packing, char *spare);
