#include "runs.h"

#define TAKE(AT) items[k] = INPUT(AT)

// Sums each chunk. If the order does not matter, the work-items meet only at the end.
kernel GROUPED void reduce(global Sum *restrict out, Sum identity, ulong n, ulong chunk INPUTS) {
    local Prefix prefix;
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
    if (ITEM == 0) out[get_group_id(0)] = total;
}
