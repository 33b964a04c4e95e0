#include "group.h"
#include "lanes.h"

#if GROUP == 1

static void scan_chunk(global T *out, global const T *x, uint length, T carry, int is_exclusive) {
    if (is_exclusive) {
        *out++ = carry;
        length--;
    }
    // Kept apart from the large carry, small floats are rounded less.
    T sum = 0;
    #pragma unroll 4
    for (uint i = 0; i < length; i++) out[i] = carry + (sum += x[i]);
}

#else

// A chunk is ROUNDS vectors for each work-item. Neighbouring work-items take neighbouring vectors.
#define WIDTH 32
#define ROWS (GROUP * ROUNDS / WIDTH)
typedef T Summand;
#include "prefix.h"

static Lanes load_part(global const T *x, uint vector, uint length) {
    Lanes part;
    if ((vector + 1) * LANES <= length) {
        part.all = load(x, vector);
    } else {
        #pragma unroll
        for (uint i = 0; i < LANES; i++)
            part.lane[i] = vector * LANES + i < length ? x[vector * LANES + i] : 0;
    }
    return part;
}

static void store_part(global T *x, uint vector, uint length, Lanes part) {
    if ((vector + 1) * LANES <= length) {
        store(x, vector, part.all);
    } else {
        #pragma unroll
        for (uint i = 0; i < LANES; i++)
            if (vector * LANES + i < length) x[vector * LANES + i] = part.lane[i];
    }
}

#endif

// Scans each chunk. `carries` has the sum of what comes before each, or is null for a single chunk.
kernel GROUPED void scan_chunks(
    global T *restrict out, global const T *restrict x, global const T *restrict carries, ulong n,
    uint chunk, int is_exclusive
) {
    out += chunk_start(chunk);
    x += chunk_start(chunk);
    uint length = chunk_length(n, chunk);
    T carry = get_group_id(0) > 0 ? carries[get_group_id(0)] : 0;
#if GROUP == 1
    scan_chunk(out, x, length, carry, is_exclusive);
#else
    local Prefix prefix;
    Lanes parts[ROUNDS];
    #pragma unroll
    for (uint round = 0; round < ROUNDS; round++) parts[round] = load_part(x, round * GROUP + ITEM, length);
    #pragma unroll
    for (uint round = 0; round < ROUNDS; round++) {
        T sum = 0;
        #pragma unroll
        for (int i = 0; i < LANES; i++) sum += parts[round].lane[i];
        prefix_put(&prefix, round * GROUP + ITEM, sum);
    }
    prefix_scan(&prefix);
    #pragma unroll
    for (uint round = 0; round < ROUNDS; round++) {
        T sum = prefix_before(&prefix, round * GROUP + ITEM);
        #pragma unroll
        for (int i = 0; i < LANES; i++) {
            T before = sum;
            sum += parts[round].lane[i];
            parts[round].lane[i] = carry + (is_exclusive ? before : sum);
        }
        store_part(out, round * GROUP + ITEM, length, parts[round]);
    }
#endif
}
