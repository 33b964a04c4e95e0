// Round twice, as the host does.
#pragma OPENCL FP_CONTRACT OFF

#include "group.h"
#include "lanes.h"

kernel GROUPED void axpy(global T *restrict y, global const T *restrict x, T a, ulong n, uint chunk) {
    y += chunk_start(chunk);
    x += chunk_start(chunk);
    uint length = chunk_length(n, chunk), vectors = length / LANES;
    #pragma unroll 2
    for (uint i = ITEM; i < vectors; i += GROUP) store(y, i, load(y, i) + a * load(x, i));
    for (uint i = vectors * LANES + ITEM; i < length; i += GROUP) y[i] += times(a, x[i]);
}
