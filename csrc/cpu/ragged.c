#include "cpu/ragged.h"

#include "cpu/cpu.h"

gs_status gs_cpu_sort_ragged(const gs_request *request, gs_cancel *cancel) {
    const gs_ragged ragged = gs_ragged_of(request);
    for (size_t number = 0; number < ragged.rows; number++) {
        gs_part part;
        gs_take_rows(&part, &ragged, number, number + 1);
        if (part.kept > 0) {
            gs_rows row;
            gs_rows_from_request(&row, &part.request, cancel);
            GS_TRY(gs_cpu_sort(&row));
            gs_add_to_indices(&part, (size_t)ragged.offsets[number]);
        }
    }
    return GS_OK;
}
