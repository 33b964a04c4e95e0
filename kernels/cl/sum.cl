#include "group.h"
#include "lanes.h"

#define PLUS(a, b) ((a) + (b))

// Sums each chunk of `x`, or with HAS_FACTORS of `x[i] * factors[i]`.
kernel GROUPED void chunk_sums(
    global T *restrict sums, global const T *restrict x, global const T *restrict factors, ulong n,
    uint chunk
) {
    local T room[GROUP];
    ulong start = chunk_start(chunk);
    uint length = chunk_length(n, chunk), vectors = length / LANES;

    Lanes part = {(Vector)(0)};
    #pragma unroll 4
    for (uint i = ITEM; i < vectors; i += GROUP) {
        Vector term = load(x + start, i);
        part.all += HAS_FACTORS ? term * load(factors + start, i) : term;
    }
    T sum = 0;
    #pragma unroll
    for (int i = 0; i < LANES; i++) sum += part.lane[i];
    for (uint i = vectors * LANES + ITEM; i < length; i += GROUP)
        sum += HAS_FACTORS ? times(x[start + i], factors[start + i]) : x[start + i];

    COMBINE_IN_GROUP(sum, room, PLUS);
    if (ITEM == 0) sums[get_group_id(0)] = sum;
}
