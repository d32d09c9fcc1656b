// What one sample says about a row. It may be wrong, which costs time but never a result.
#pragma once

#include "cpu/rows/matrix.h"

typedef struct gs_survey {
    bool looks_presorted;
    gs_frequent frequent; // Empty unless counting these keys should beat sorting them.
} gs_survey;

// Bounds on what a survey may find, which depend only on the codec. They size the workspace.
typedef struct gs_survey_limits {
    size_t sampled_keys;    // The most frequent keys that a sample may list.
    size_t bins;            // Of a histogram, or 0 if the dtype is too wide or the row too short.
    size_t infrequent_keys; // The most that counting may leave to be sorted.
    size_t slots_offset;    // Of the hash table in the workspace, which starts with the list.
    size_t size;            // The bytes of the list and the hash table together.
} gs_survey_limits;

gs_survey_limits gs_survey_limits_for(const gs_codec *codec);

gs_survey gs_survey_row(const gs_codec *codec, gs_matrix row, const gs_team *team);
