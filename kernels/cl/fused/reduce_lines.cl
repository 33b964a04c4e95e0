#include "tile.h"

// Combines each `part` rows of a block into one row of `out`. The input is blocks of `length` rows of
// `width` items.
kernel FIXED_GROUP_SIZE void reduce_lines(
    global Sum *restrict out, ulong length, ulong width, ulong part, ulong n, ulong chunk INPUTS
) {
    START_KERNEL();
    ulong parts = (length + part - 1) / part;
    FOR_EACH_TILE(get_group_id(0)) {
        ulong place = start + LOCAL_ID, row = place / width, first = row % parts * part;
        if (place >= end) break;
        ulong i = (row / parts * length + first) * width + place % width;
        Sum sum = IDENTITY;
        #pragma unroll 4
        for (uint left = min(part, length - first); left > 0; left--, i += width)
            sum = COMBINE(sum, INPUT(IN_MEMORY));
        out[place] = sum;
    }
}
