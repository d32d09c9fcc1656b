// Reads, sorts and writes a block of neighbouring rows as one, so that short rows fill the vectors.
#include "cpu/sort/methods.h"
#include "cpu/sort/ties.h"

// Moves the first `keep` of each row together.
static void drop_tails(const gs_codec *codec, char *sorted, size_t rows) {
    const size_t kept_size = codec->rows->keep * codec->sorter->key_size;
    const size_t row_size = codec->rows->length * codec->sorter->key_size;
    for (size_t row = 1; row < rows && kept_size < row_size; row++) {
        memmove(sorted + (row * kept_size), sorted + (row * row_size), kept_size);
    }
}

// Rows that lie side by side are already columns, one to a lane, and very short rows are as cheap
// to read that way as any other. Sorting them so saves two transpositions. Returns false if the
// block does not suit that.
static bool sort_as_columns(const gs_codec *codec, const gs_operands *block, const gs_team *self,
                            gs_lookahead *ahead) {
    const gs_matrix input = block->input;
    const size_t very_short =
        input.element_stride == input.dtype.size ? GS_MAX_LANES / 2 : GS_MAX_LANES;
    const bool suits = gs_lies_across(input) || input.length < very_short;
    if (codec->form != GS_KEYS || !suits || input.length > codec->sorter->max_height ||
        input.rows < codec->sorter->lanes) {
        return false;
    }
    gs_read_keys(codec, self->keys, gs_transposed(input), self->spare);
    codec->sorter->sort_columns(self->keys, input.length, input.rows, ahead);
    gs_write_keys(codec, gs_transposed(block->values), self->keys, self->spare);
    return true;
}

// Returns false, with the order unfinished, if the words are narrow and too many of them tie on
// their prefixes. The block is then better sorted with wide words.
static bool sort_words(const gs_codec *codec, gs_matrix input, const gs_team *self,
                       gs_lookahead *ahead) {
    const size_t count = input.rows * input.length;
    const gs_packing packing = gs_read_words(codec, self->keys, input, self->spare);
    codec->sorter->sort_rows(self->keys, self->spare, input.rows, input.length, ahead);
    const bool can_widen = packing.word_size == 4 && input.rows > 1;
    return gs_break_ties(codec, &input, self->keys, input.length, &packing, self->spare,
                         can_widen ? count / GS_WORDS_PER_REORDERING : SIZE_MAX);
}

void gs_sort_block(gs_codec *codec, const gs_operands *block, const gs_team *self,
                   gs_lookahead *ahead) {
    const gs_matrix input = block->input;
    gs_note_route(GS_ROUTE_MERGING);
    if (sort_as_columns(codec, block, self, ahead)) {
        return;
    }
    if (codec->form == GS_KEYS) {
        gs_read_keys(codec, self->keys, input, self->spare);
        codec->sorter->sort_rows(self->keys, self->spare, input.rows, input.length, ahead);
    } else if (!sort_words(codec, input, self, ahead)) {
        gs_note_route(GS_ROUTE_WIDENED);
        *codec = gs_wide_codec_for(codec->rows);
        sort_words(codec, input, self, ahead);
    }
    drop_tails(codec, self->keys, input.rows);
    gs_write_sorted(codec, block, 0, codec->rows->keep, self->keys, self->spare);
}
