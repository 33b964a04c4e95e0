#include "runs.h"

#if HAS_NODES
#include "look_back.h"
#endif

#define TAKE(AT) items[k] = INPUT(AT)

// Scans each chunk, which for a large work-group is one tile. `carries` has the sum before each chunk. It is
// null with HAS_NODES, or if there is only one chunk.
kernel FIXED_GROUP_SIZE void scan(
    global Sum *restrict out, global carries_Element *carries, uint is_exclusive, ulong n, ulong chunk INPUTS
) {
    START_KERNEL();
    local Prefix prefix;
    Sum identity = IDENTITY;
#if HAS_NODES
    local LookBack shared;
    PREFETCH_TILE();
    uint number = take_chunk(NODES, &shared);
    Sum carry;
#else
    size_t number = get_group_id(0);
    Sum carry = identity;
    if (number > 0) carry = carries[number];
#endif
#if GROUP == 1
    // The chunk's sum is kept apart from the large carry, so that small floats are rounded less.
    Sum sum = identity;
    #pragma unroll 4
    for (ulong i = number * chunk, end = min(n, i + chunk); i < end; i++) {
        Sum before = sum;
        sum = COMBINE(sum, INPUT(IN_MEMORY));
        out[i] = COMBINE(carry, is_exclusive ? before : sum);
    }
#else
    ulong start = number * chunk, end = min(n, start + chunk);
    Sum items[ITEMS], sums[ROUNDS];
    FOR_EACH_ITEM items[k] = identity;
    LOAD_TILE(TAKE)
    FOR_EACH_ROUND {
        FOR_EACH_ITEM_OF_ROUND if (k % RUN > 0) items[k] = COMBINE(items[k - 1], items[k]);
        sums[round] = items[round * RUN + RUN - 1];
    }
    Sum total = scan_runs(&prefix, sums, identity);
#if HAS_NODES
    publish_chunk(NODES, TAG, number, total);
    look_back(NODES, TAG, number, identity, &shared);
    LOCAL_BARRIER();
    carry = sum_before(number, identity, &shared);
#endif
    FOR_EACH_ROUND {
        Sum before_run = COMBINE(carry, sums[round]), before = before_run;
        FOR_EACH_ITEM_OF_ROUND {
            Sum after = COMBINE(before_run, items[k]);
            items[k] = is_exclusive ? before : after;
            before = after;
        }
    }
    STORE_TILE(out, items)
#endif
}
