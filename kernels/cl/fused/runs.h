// Running sums, by COMBINE, over the runs of a tile, in their order.
//
// All work-items must call `scan_runs`. It replaces the sum of each run with the sum of the runs before it,
// and returns the sum of all runs. COMBINE only ever sees `identity` and sums of neighbouring items. Prefix
// is the local memory that it needs.
#pragma once
#include "tile.h"

#if GROUP == 1

typedef char Prefix;

// Scans the runs of a work-group that has a single work-item.
INLINED Sum scan_runs(local Prefix *prefix, Sum *sums, Sum identity) {
    Sum total = identity;
    FOR_EACH_ROUND {
        Sum sum = sums[round];
        sums[round] = total;
        total = COMBINE(total, sum);
    }
    return total;
}

#elif HAS_WARPS
#include "../warp.h"

typedef struct { Sum of_warp[WARPS]; } Prefix;

// Returns the sum of `sum` in this lane and in all lower lanes of the warp.
INLINED Sum scan_lanes(Sum sum) {
    UNROLLED for (uint step = 1; step < 32; step *= 2) {
        Sum earlier = sum;
        SHUFFLE(FROM_BELOW, Sum, earlier, step);
        if (LANE >= step) sum = COMBINE(earlier, sum);
    }
    return sum;
}

// Takes each warp's sum from its last lane. Returns the sum of all warps, and leaves that of the earlier warps in
// `before_warp`. All work-items must call this, and pass a barrier before they call it again.
INLINED Sum scan_warps(local Prefix *prefix, Sum in_warp, Sum identity, Sum *before_warp) {
    if (LANE == 31) prefix->of_warp[WARP] = in_warp;
    LOCAL_BARRIER();
    Sum total = identity;
    *before_warp = identity;
    UNROLLED for (uint warp = 0; warp < WARPS; warp++) {
        if (warp == WARP) *before_warp = total;
        total = COMBINE(total, prefix->of_warp[warp]);
    }
    return total;
}

// Returns the sum of `sum` in all work-items, in their order. The same rules hold as for `scan_warps`.
INLINED Sum sum_work_items(local Prefix *prefix, Sum sum, Sum identity) {
    Sum before_warp;
    return scan_warps(prefix, scan_lanes(sum), identity, &before_warp);
}

// Scans the runs within each warp by shuffles, and then adds the totals of the earlier warps.
INLINED Sum scan_runs(local Prefix *prefix, Sum *sums, Sum identity) {
    Sum in_warp = identity;
    FOR_EACH_ROUND {
        Sum sum = scan_lanes(sums[round]);
        sum = COMBINE(in_warp, sum);
        Sum before = sum;
        SHUFFLE(FROM_BELOW, Sum, before, 1);
        sums[round] = LANE == 0 ? in_warp : before;
        in_warp = sum;
        SHUFFLE(FROM_LANE, Sum, in_warp, 31);
    }
    Sum before_warp;
    Sum total = scan_warps(prefix, in_warp, identity, &before_warp);
    LOCAL_BARRIER();
    FOR_EACH_ROUND sums[round] = COMBINE(before_warp, sums[round]);
    return total;
}

#else

#define WIDTH 32
#define ROWS (GROUP * ROUNDS / WIDTH)
#include "../prefix.h"

// Scans the runs in local memory, on a device without warps.
INLINED Sum scan_runs(local Prefix *prefix, Sum *sums, Sum identity) {
    FOR_EACH_ROUND prefix_put(prefix, round * GROUP + LOCAL_ID, sums[round]);
    prefix_scan(prefix, identity);
    FOR_EACH_ROUND sums[round] = prefix_before(prefix, round * GROUP + LOCAL_ID);
    Sum total = prefix_total(prefix);
    LOCAL_BARRIER();
    return total;
}

#endif
