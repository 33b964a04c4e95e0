#include "runs.h"

#define TAKE(AT) items[k] = INPUT(AT)

// Combines the items of each chunk into one element of `out`. With COMMUTES, the work-items synchronise
// only at the end.
kernel FIXED_GROUP_SIZE void reduce(global Sum *restrict out, ulong n, ulong chunk INPUTS) {
    START_KERNEL();
    local Prefix prefix;
    Sum identity = IDENTITY;
    Sum total = identity, sums[ROUNDS];
    FOR_EACH_ROUND sums[round] = identity;
    FOR_EACH_TILE(get_group_id(0)) {
        Sum items[ITEMS];
        FOR_EACH_ITEM items[k] = identity;
        LOAD_TILE(TAKE)
        FOR_EACH_ROUND {
            Sum sum;
            FOR_EACH_ITEM_OF_ROUND sum = k % RUN == 0 ? items[k] : COMBINE(sum, items[k]);
            sums[round] = COMMUTES ? COMBINE(sums[round], sum) : sum;
        }
#if !COMMUTES
        total = COMBINE(total, scan_runs(&prefix, sums, identity));
#endif
    }
#if COMMUTES
    total = scan_runs(&prefix, sums, identity);
#endif
    if (LOCAL_ID == 0) out[get_group_id(0)] = total;
}
