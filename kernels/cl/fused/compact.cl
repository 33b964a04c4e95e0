// Moves together the items that KEEP chooses. With HAS_VALUES the last item is kept too, and each gets the
// sum of the values since the one before it. A Sum is then a count, with the sum of the values after the last.
#include "runs.h"

#if LOOKS_BACK
typedef uint Carry;
#define ADD_CARRIES(a, b) ((a) + (b))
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

// What is kept goes through local memory, so that neighbouring work-items store side by side.
typedef struct {
    out_Element items[TILE];
#if HAS_VALUES
    values_out_Element values[TILE];
#endif
} Room;

// With LOOKS_BACK, `sums` are its states, and the last tile leaves the whole count in the upper half of the
// first. Without, each chunk's results stay at its own start, and `sums` gets its Sum.
kernel GROUPED void compact(
    global sums_Element *sums, global out_Element *restrict out, VALUES_OUT Sum identity, ulong n,
    ulong chunk INPUTS
) {
#if GROUP == 1
    // A CPU is quicker to store what will be overwritten than to branch.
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
    local Room room;
#if LOOKS_BACK
    local uint taken, found;
    uint number = take_tile(sums, &taken), first;
#else
    uint number = get_group_id(0), first = number * chunk;
#endif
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
        FOR_EACH_ROUND {
            uint place = COUNT_OF(runs[round]);
#if HAS_VALUES
            values_out_Element sum = COMBINE(so_far, runs[round]).value;
#endif
            FOR_EACH_ITEM_OF_ROUND {
                if (IS_KEPT(k)) room.items[place] = items[k];
#if HAS_VALUES
                sum = COMBINE_VALUES(sum, values[k]);
                if (IS_KEPT(k)) room.values[place] = sum;
                sum = IS_KEPT(k) ? identity.value : sum;
#endif
                place += IS_KEPT(k);
            }
        }
#if LOOKS_BACK
        look_back(sums, number, total, 0, &found);
        MEET();
        first = found;
        if (ITEM == 0 && end == n) ((global uint *)sums)[1] = first + total;
#else
        MEET();
        #pragma unroll 1
#endif
        for (uint j = ITEM; j < COUNT_OF(total); j += GROUP) {
            (out + first)[j] = room.items[j];
#if HAS_VALUES
            (values_out + first)[j] = room.values[j];
#endif
        }
        so_far = COMBINE(so_far, total);
        first += COUNT_OF(total);
        if (LOOKS_BACK) break;
    }
#if !LOOKS_BACK
    if (ITEM == 0) sums[number] = so_far;
#endif
#endif
}
