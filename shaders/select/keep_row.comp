// Keeps the k least candidates of a row, in their order. One workgroup serves one row.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "vulkan/select/select_constants.h"
#define CONSTANTS gs_keep_constants
#define RANKS 1
#include "select/row_search.glsl"
#include "select/compaction.glsl"

void inspect_tile() {}

void choose_ranks(uint thread, Row row, inout gs_search search) { search.ranks[0] = args.k - 1; }

bool is_finished(gs_search search) { return has_found_keys(search) || has_clean_cut(search); }

void main() {
    uint thread = thread_in_lane_order();
    Row row = row_at(group_id());
    Cut cut = cut_of(search_row(thread, row));
    uvec2 earlier = uvec2(0);
    [[dont_unroll]] for (uint first = 0; first < (FITS_TILE ? 1 : row.candidates); first += TILE) {
        if (!FITS_TILE) {
            load_tile(thread, row, first, row.candidates, Bits(0));
        }
        compact_tile(thread, row, first, cut, earlier);
    }
}
