#include "../group.h"
#include "lanes.h"
#include "order.h"

// Work-items spread over copies of the counters, to collide less.
#define COPIES (32 / sizeof(T))

// Adds each chunk's digits to a row of `counts` for each pass. `pass` is the first, and `last_mask` that of
// the last.
kernel GROUPED void count_all_digits(
    global uint *restrict counts, global const T *restrict keys, uint n, uint chunk, Pass pass, uint last_mask
) {
    local uint tally[TURNS * DIGITS * COPIES];
    keys += chunk_start(chunk);
    uint length = chunk_length(n, chunk), vectors = length / LANES / (4 * GROUP) * (4 * GROUP);
    for (uint i = ITEM; i < TURNS * DIGITS * COPIES; i += GROUP) tally[i] = 0;
    MEET();

#define COUNT(key)                                                                             \
    UNROLLED for (uint turn = 0; turn < TURNS; turn++) {                                       \
        uint digit = to_ordered(key, pass) >> pass.shift >> 8 * turn & (turn == TURNS - 1 ? last_mask : 255); \
        atomic_inc(&tally[(turn * DIGITS + digit) * COPIES + ITEM % COPIES]);                  \
    }
    for (uint i = ITEM; i < vectors; i += 4 * GROUP) {
        Lanes parts[4];
        UNROLLED for (uint j = 0; j < 4; j++) parts[j].all = load(keys, i + j * GROUP);
        UNROLLED for (uint j = 0; j < 4 * LANES; j++) COUNT(parts[j / LANES].lane[j % LANES])
    }
    for (uint j = vectors * LANES + ITEM; j < length; j += GROUP) COUNT(keys[j])
    MEET();
    for (uint row = ITEM; row < TURNS * DIGITS; row += GROUP) {
        uint total = 0;
        UNROLLED for (uint j = 0; j < COPIES; j++) total += tally[row * COPIES + (ITEM + j) % COPIES];
        if (total > 0) atomic_add(&counts[row], total);
    }
}
