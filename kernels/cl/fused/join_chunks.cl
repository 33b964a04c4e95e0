#include "tile.h"

#if HAS_VALUES
#define COUNT_OF(sum) (sum).count
#define VALUES global values_out_Element *restrict values_out, global const values_Element *restrict values,
#else
#define COUNT_OF(sum) (sum)
#define VALUES
#endif

// Moves together what `compact` has left at the start of each chunk. `sums` is the inclusive scan of the
// chunks' own. A chunk's first value also gets those that came before the chunk.
kernel GROUPED void join_chunks(
    global const Sum *restrict sums, global out_Element *restrict out, global const out_Element *restrict items,
    VALUES ulong n, ulong chunk INPUTS
) {
    size_t number = get_group_id(0), from = number * chunk;
    uint to = number > 0 ? COUNT_OF(sums[number - 1]) : 0, count = COUNT_OF(sums[number]) - to;
    #pragma unroll 4
    for (uint i = ITEM; i < count; i += GROUP) {
        (out + to)[i] = (items + from)[i];
#if HAS_VALUES
        values_Element value = (values + from)[i];
        if (i == 0 && number > 0) value = COMBINE_VALUES(sums[number - 1].value, value);
        (values_out + to)[i] = value;
#endif
    }
}
