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
                             key filler) {
    uint8_t found = 0;
    for (size_t i = 0; i < count; i++) {
        const key own_state = keys[i] > last_number ? GS_CELL_IS_NAN : GS_CELL_COUNTS;
        const key state = absent && absent[i] != 0 ? GS_CELL_IS_ABSENT : own_state;
        keys[i] = state == GS_CELL_COUNTS ? keys[i] : filler;
        states[i] = (uint8_t)state;
        found |= (uint8_t)state;
    }
    return found;
}

static unsigned mark_cells(uint8_t *states, void *keys, const int32_t *absent, size_t count,
                           const gs_special_keys *special) {
    const key last_number = (key)special->last_number;
    const key filler = (key)special->filler;
    if (absent) {
        return mark(states, keys, absent, count, last_number, filler);
    }
    return last_number < filler && has_nan(keys, count, last_number)
               ? mark(states, keys, NULL, count, last_number, filler)
               : 0;
}
