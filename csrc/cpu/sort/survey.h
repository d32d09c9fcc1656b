// What one sample says about a row. It may be wrong, which costs time but never a result.
#pragma once

#include "cpu/rows/matrix.h"

typedef struct gs_survey {
    bool looks_presorted;
    gs_frequent frequent; // Empty unless counting these keys should beat sorting them.
} gs_survey;

// What follows from the codec alone.
typedef struct gs_survey_limits {
    size_t sampled_keys; // The most that are listed from a sample.
    size_t patterns;     // That a histogram lists, or 0 if it is of no use.
    size_t other_keys;   // The most that counting can leave over, to be sorted.
    size_t slots_offset; // The list and its hash table lie at the start of the team's store,
    size_t size;         // and take this many bytes.
} gs_survey_limits;

gs_survey_limits gs_survey_limits_for(const gs_codec *codec);

gs_survey gs_survey_row(const gs_codec *codec, gs_matrix row, const gs_team *team);
