// Packed words must order the elements as their keys do.
#include "cpu_operation.h"

#include <string.h>

static void describe(operation_trial *s) {
    const sort_case *spec = &s->arrays->spec;
    gs_request *request = &s->request;
    request->action = GS_PACK;
    request->values =
        add_output(s, (gs_dtype){GS_UNSIGNED, 8, false}, ALONG, spec->rows, spec->length)->array;
    request->carried = s->carried;
    request->carried_count = 1 + random_below(MAX_KEYS);
    request->packed.outcome = &s->outcome;
    for (size_t i = 0; i < request->carried_count; i++) {
        s->keys[i] = i ? start_trial(random_case(spec->rows, spec->length), NULL) : s->arrays;
        s->carried[i].input = s->keys[i]->input.array;
        request->packed.descending |= (uint64_t)s->keys[i]->spec.order.descending << i;
    }
}

static int compare_keys(const operation_trial *s, size_t a, size_t b) {
    int order = 0;
    for (size_t i = s->outcome.keys; order == 0 && i-- > 0;) {
        order = compare_elements(s->keys[i], s->keys[i]->original[a], s->keys[i]->original[b]);
    }
    return order;
}

static int compare_words(const operation_trial *s, size_t a, size_t b) {
    const size_t size = s->outcome.word_size;
    uint64_t words[2] = {0};
    memcpy(&words[0], s->outputs->allocation + (a * size), size);
    memcpy(&words[1], s->outputs->allocation + (b * size), size);
    return (words[0] > words[1]) - (words[0] < words[1]);
}

static void check(const operation_trial *s) {
    size_t sure_to_fit = 0;
    for (size_t bytes = 0; sure_to_fit < s->request.carried_count; sure_to_fit++) {
        bytes += s->keys[sure_to_fit]->spec.dtype.size;
        if (bytes > 8) {
            break;
        }
    }
    CHECK(s->outcome.keys <= s->request.carried_count);
    CHECK(s->outcome.keys >= sure_to_fit || sure_to_fit == 1);
    const size_t count = (size_t)s->offsets[s->rows];
    for (size_t i = 0; s->outcome.keys != 0 && i < count; i++) {
        const size_t other = i % 2 ? i - 1 : random_below(count);
        CHECK(compare_words(s, i, other) == compare_keys(s, i, other));
    }
}

const tested_operation packing = {.describe = describe, .check = check};
