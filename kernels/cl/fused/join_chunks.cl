#include "tile.h"

#if HAS_VALUES
#define COUNT_OF(sum) (sum).count
#define VALUES global values_out_Element *restrict values_out, global const values_Element *restrict values,
#else
#define COUNT_OF(sum) (sum)
#define VALUES
#endif

// Packs together the results that `compact` has left at the start of each chunk. `sums` is the inclusive
// scan of the chunks' Sums. A chunk's first value is also combined with the values of the same run in
// earlier chunks.
kernel FIXED_GROUP_SIZE void join_chunks(
    global const Sum *restrict sums, global out_Element *restrict out, global const out_Element *restrict items,
    VALUES ulong n, ulong chunk INPUTS
) {
    START_KERNEL();
    size_t number = get_group_id(0), from = number * chunk;
    uint to = number > 0 ? COUNT_OF(sums[number - 1]) : 0, count = COUNT_OF(sums[number]) - to;
    #pragma unroll 4
    for (uint i = LOCAL_ID; i < count; i += GROUP) {
        (out + to)[i] = (items + from)[i];
#if HAS_VALUES
        values_Element value = (values + from)[i];
        if (i == 0 && number > 0) value = COMBINE_VALUES(sums[number - 1].value, value);
        (values_out + to)[i] = value;
#endif
    }
}
