// Packs together the items that KEEP chooses. With HAS_VALUES the last item is kept too, and each kept item
// gets the sum of the values since the previous kept one. A Sum is then a count of kept items, with the sum
// of the values after the last of them.
#include "runs.h"

#if HAS_NODES
#include "look_back.h"
#endif

#if HAS_VALUES
#define COUNT_OF(sum) (sum).count
#define TAKE(AT) items[k] = INPUT(AT), values[k] = VALUE(AT), kept |= (uint)KEEP(AT) << k
#define VALUES_OUT global values_out_Element *restrict values_out,
#else
#define COUNT_OF(sum) (sum)
#define TAKE(AT) items[k] = INPUT(AT), kept |= (uint)KEEP(AT) << k
#define VALUES_OUT
#endif

#define IS_KEPT(k) (kept >> (k) & 1)

// The kept items go through this local memory, so that neighbouring work-items store to neighbouring
// addresses.
typedef struct {
    out_Element items[TILE];
#if HAS_VALUES
    values_out_Element values[TILE];
#endif
} Staging;

// Packs the kept items of each chunk. With HAS_NODES, a chunk is one tile, its results go to their final
// places, and `sums[0]` gets the Sum of all chunks. Otherwise each chunk's results stay at the chunk's own start
// in `out`, and `sums` gets each chunk's Sum. With IS_SKIPPED, which may be a value in memory, nothing is kept.
kernel FIXED_GROUP_SIZE void compact(
    global sums_Element *sums, global out_Element *restrict out, VALUES_OUT ulong n, ulong chunk INPUTS
) {
    START_KERNEL();
    Sum identity = IDENTITY;
#if GROUP == 1
    // Every item is stored, even if the next overwrites it, since on a CPU that is quicker than a branch.
    ulong start = get_group_id(0) * chunk, end = min(n, start + chunk), place = start;
    Sum sum = identity;
    #pragma unroll 4
    for (ulong i = start; i < end; i++) {
        uint is_kept = KEEP(IN_MEMORY);
        out[place] = INPUT(IN_MEMORY);
#if HAS_VALUES
        values_out[place] = sum.value = COMBINE_VALUES(sum.value, VALUE(IN_MEMORY));
        is_kept |= i == n - 1;
        sum.value = is_kept ? identity.value : sum.value;
#endif
        place += is_kept;
    }
    COUNT_OF(sum) = place - start;
    sums[get_group_id(0)] = sum;
#else
    local Prefix prefix;
    local Staging staging;
#if HAS_NODES
    local LookBack shared;
    PREFETCH_TILE();
    uint number = take_chunk(NODES, &shared), first;
#else
    uint number = get_group_id(0), first = number * chunk;
#endif
    if (IS_SKIPPED) {
        if (LOCAL_ID == 0) sums[number] = identity;
        return;
    }
    Sum so_far = identity;
    FOR_EACH_TILE(number) {
        out_Element items[ITEMS];
        Sum runs[ROUNDS];
        uint kept = 0;
#if HAS_VALUES
        values_out_Element values[ITEMS];
        FOR_EACH_ITEM values[k] = identity.value;
#endif
        LOAD_TILE(TAKE)
#if HAS_VALUES
        if (n - start <= TILE) FOR_EACH_ITEM kept |= (uint)(FIRST_INDEX + STEP_TO(k) == n - 1) << k;
#endif
        FOR_EACH_ROUND {
            Sum sum = identity;
#if HAS_VALUES
            FOR_EACH_ITEM_OF_ROUND {
                sum.value = COMBINE_VALUES(sum.value, values[k]);
                sum.value = IS_KEPT(k) ? identity.value : sum.value;
            }
#endif
            COUNT_OF(sum) = popcount(kept >> round * RUN & (1u << RUN) - 1);
            runs[round] = sum;
        }
        Sum total = scan_runs(&prefix, runs, identity);
#if HAS_NODES
        publish_chunk(NODES, TAG, number, total);
#endif
        FOR_EACH_ROUND {
            uint place = COUNT_OF(runs[round]);
#if HAS_VALUES
            values_out_Element sum = COMBINE(so_far, runs[round]).value;
#endif
            FOR_EACH_ITEM_OF_ROUND {
                if (IS_KEPT(k)) staging.items[place] = items[k];
#if HAS_VALUES
                sum = COMBINE_VALUES(sum, values[k]);
                if (IS_KEPT(k)) staging.values[place] = sum;
                sum = IS_KEPT(k) ? identity.value : sum;
#endif
                place += IS_KEPT(k);
            }
        }
#if HAS_NODES
        look_back(NODES, TAG, number, identity, &shared);
        LOCAL_BARRIER();
        Sum before = sum_before(number, identity, &shared);
        first = COUNT_OF(before);
        if (LOCAL_ID == 0 && end == n) sums[0] = COMBINE(before, total);
#if HAS_VALUES
        // The tile's first run of keys may have begun in earlier tiles. The work-item that completes its value here
        // is also the one that stores it below.
        if (LOCAL_ID == 0 && total.count > 0) staging.values[0] = COMBINE_VALUES(before.value, staging.values[0]);
#endif
#else
        LOCAL_BARRIER();
        #pragma unroll 1
#endif
        for (uint j = LOCAL_ID; j < COUNT_OF(total); j += GROUP) {
            (out + first)[j] = staging.items[j];
#if HAS_VALUES
            (values_out + first)[j] = staging.values[j];
#endif
        }
        so_far = COMBINE(so_far, total);
        first += COUNT_OF(total);
        if (HAS_NODES) break;
    }
#if !HAS_NODES
    if (LOCAL_ID == 0) sums[number] = so_far;
#endif
#endif
}
