#include "tally.h"

// Adds the counts of each chunk's bytes to a row of `counts`. A row serves as many chunks as a `uint` can
// count.
kernel FIXED_GROUP_SIZE void count_bytes(
    global uint (*counts)[DIGITS], global const uchar *restrict bytes, ulong n, uint chunk,
    uint chunks_per_row
) {
    START_KERNEL();
    local uint tally[DIGITS * COPIES];
    bytes += chunk_start(chunk);
    uint length = chunk_length(n, chunk), vectors = length / 16;

    tally_clear(tally);
    #pragma unroll 2
    for (uint i = LOCAL_ID; i < vectors; i += GROUP) {
        uint4 vector = ((global const uint4 *)bytes)[i];
        uint words[4] = {vector.x, vector.y, vector.z, vector.w};
        #pragma unroll
        for (uint lane = 0; lane < 16; lane++)
            tally_count(tally, words[lane / 4] >> lane % 4 * 8 & 255, lane);
    }
    for (uint i = vectors * 16 + LOCAL_ID; i < length; i += GROUP) tally_count(tally, bytes[i], 0);
    LOCAL_BARRIER();
    for (uint digit = LOCAL_ID; digit < DIGITS; digit += GROUP)
        atomic_add(&counts[get_group_id(0) / chunks_per_row][digit], tally_total(tally, digit));
}
