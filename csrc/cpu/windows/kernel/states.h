// Finds the cells of a block that do not count. The compiler vectorizes these loops.
#pragma once

static bool has_nan(const key *keys, size_t count, key last_number) {
    key found = 0;
    for (size_t i = 0; i < count; i++) {
        found |= -(key)(keys[i] > last_number);
    }
    return found != 0;
}

GS_SPECIALIZED unsigned mark(uint8_t *restrict states, key *restrict keys,
                             const int32_t *restrict absent, size_t count, key last_number,
                             key filler, bool has_absent) {
    uint8_t found = 0;
    for (size_t i = 0; i < count; i++) {
        const key is_absent = has_absent ? -(key)(absent[i] != 0) : 0;
        const key is_nan = -(key)(keys[i] > last_number) & ~is_absent;
        const uint8_t state =
            (uint8_t)((is_absent & GS_CELL_IS_ABSENT) | (is_nan & GS_CELL_IS_NAN));
        keys[i] ^= (keys[i] ^ filler) & (is_absent | is_nan);
        states[i] = state;
        found |= state;
    }
    return found;
}

static unsigned mark_cells(uint8_t *states, void *keys, const int32_t *absent, size_t count,
                           const gs_special_keys *special) {
    const key last_number = (key)special->last_number;
    const key filler = (key)special->filler;
    if (absent) {
        return mark(states, keys, absent, count, last_number, filler, true);
    }
    return last_number < filler && has_nan(keys, count, last_number)
               ? mark(states, keys, NULL, count, last_number, filler, false)
               : 0;
}
