#include "../tally.h"
#include "lanes.h"
#include "order.h"

// Counts each chunk's digits. `counts` has a row for each digit, and a column for each chunk.
kernel FIXED_GROUP_SIZE void count_digits(
    global uint *restrict counts, global const T *restrict keys, uint n, uint chunk, Pass pass
) {
    START_KERNEL();
    local uint tally[DIGITS * COPIES];
    keys += chunk_start(chunk);
    uint length = chunk_length(n, chunk), vectors = length / LANES;

    tally_clear(tally);
    #pragma unroll 4
    for (uint i = LOCAL_ID; i < vectors; i += GROUP) {
        Lanes part = {load(keys, i)};
        #pragma unroll
        for (uint lane = 0; lane < LANES; lane++)
            tally_count(tally, digit_of(to_ordered(part.lane[lane], pass), pass), lane);
    }
    for (uint i = vectors * LANES + LOCAL_ID; i < length; i += GROUP)
        tally_count(tally, digit_of(to_ordered(keys[i], pass), pass), 0);
    LOCAL_BARRIER();
    for (uint digit = LOCAL_ID; digit < DIGITS; digit += GROUP)
        counts[digit * get_num_groups(0) + get_group_id(0)] = tally_total(tally, digit);
}
