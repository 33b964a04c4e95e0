#include "runs.h"

#if HAS_NODES
#include "nodes.h"
#endif

#define TAKE(AT) items[k] = INPUT(AT)

// Combines the items of each chunk into one element of `out`. With HAS_NODES, the work-group that starts last
// instead combines the sums of all chunks into the first element. With COMMUTES, the work-items synchronise only
// at the end.
kernel FIXED_GROUP_SIZE void reduce(global Sum *restrict out, ulong n, ulong chunk INPUTS) {
    START_KERNEL();
    local Prefix prefix;
#if HAS_NODES
    local uint starts_last;
    uint chunks = get_num_groups(0), earlier = 0;
    if (LOCAL_ID == 0 && chunks > 1) earlier = count_start(NODES);
#endif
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
#if COMMUTES && HAS_WARPS
    FOR_EACH_ROUND total = COMBINE(total, sums[round]);
    total = sum_work_items(&prefix, total, identity);
#elif COMMUTES
    total = scan_runs(&prefix, sums, identity);
#endif
#if HAS_NODES
    if (chunks > 1) {
        if (LOCAL_ID == 0) {
            publish(node_at(NODES, get_group_id(0)), TAG, total);
            starts_last = earlier == chunks - 1;
        }
        LOCAL_BARRIER();
        if (!starts_last) return;
        uint share = (chunks + GROUP - 1) / GROUP;
        total = identity;
        #pragma unroll 1
        for (uint other = LOCAL_ID * share; other < min(chunks, (LOCAL_ID + 1) * share); other++)
            total = COMBINE(total, receive(node_at(NODES, other), TAG));
        total = sum_work_items(&prefix, total, identity);
    }
#endif
    if (LOCAL_ID == 0) out[HAS_NODES ? 0 : get_group_id(0)] = total;
}
