// Reorders carried arrays by indices that were sorted elsewhere, which stand in for the words.
#include "cpu/methods.h"

typedef struct gathering {
    const gs_codec *codec;
    const gs_operands *block;
} gathering;

static void gather_share(void *context, size_t begin, size_t end, const gs_team *self) {
    const gathering *job = context;
    const gs_matrix indices = gs_stretch(job->block->input, begin, end - begin);
    gs_read_keys(job->codec, self->keys, indices, self->spare);
    const unsigned unused = 64 - (8U * indices.dtype.size);
    const size_t last = job->block->input.length - 1;
    uint64_t *words = (uint64_t *)self->keys;
    for (size_t i = 0; i < indices.rows * indices.length; i++) {
        words[i] = gs_min(words[i] >> unused, last);
    }
    gs_write_sorted(job->codec, job->block, begin, end - begin, self->keys, self->spare);
}

void gs_gather(gs_codec *codec, const gs_operands *block, const gs_team *team,
               gs_lookahead *ahead) {
    (void)ahead;
    gs_team_run(team, block->input.length, gs_max(GS_CHUNK / block->input.rows, 1), gather_share,
                &(gathering){codec, block});
}
