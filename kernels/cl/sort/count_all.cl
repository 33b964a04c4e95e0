#include "../group.h"
#include "lanes.h"
#include "order.h"

// The number of counters for each digit, over which the work-items spread in order to collide less.
#define COPIES (32 / sizeof(T))

// Adds the counts of each chunk's digits to `counts`, which has a row for each pass. `pass` describes the
// first pass, and `last_mask` is the digit mask of the last.
kernel FIXED_GROUP_SIZE void count_all_digits(
    global uint *restrict counts, global const T *restrict keys, uint n, uint chunk, Pass pass, uint last_mask
) {
    local uint tally[PASS_COUNT * DIGITS * COPIES];
    keys += chunk_start(chunk);
    uint length = chunk_length(n, chunk), vectors = length / LANES / (4 * GROUP) * (4 * GROUP);
    for (uint i = LOCAL_ID; i < PASS_COUNT * DIGITS * COPIES; i += GROUP) tally[i] = 0;
    LOCAL_BARRIER();

// Counts one key's digit for each pass.
#define COUNT(key)                                                                                                             \
    UNROLLED for (uint pass_index = 0; pass_index < PASS_COUNT; pass_index++) {                                                \
        uint digit = to_ordered(key, pass) >> pass.shift >> 8 * pass_index & (pass_index == PASS_COUNT - 1 ? last_mask : 255); \
        atomic_inc(&tally[(pass_index * DIGITS + digit) * COPIES + LOCAL_ID % COPIES]);                                        \
    }
    for (uint i = LOCAL_ID; i < vectors; i += 4 * GROUP) {
        Lanes parts[4];
        UNROLLED for (uint j = 0; j < 4; j++) parts[j].all = load(keys, i + j * GROUP);
        UNROLLED for (uint j = 0; j < 4 * LANES; j++) COUNT(parts[j / LANES].lane[j % LANES])
    }
    for (uint j = vectors * LANES + LOCAL_ID; j < length; j += GROUP) COUNT(keys[j])
    LOCAL_BARRIER();
    for (uint row = LOCAL_ID; row < PASS_COUNT * DIGITS; row += GROUP) {
        uint total = 0;
        UNROLLED for (uint j = 0; j < COPIES; j++) total += tally[row * COPIES + (LOCAL_ID + j) % COPIES];
        if (total > 0) atomic_add(&counts[row], total);
    }
}
