#include "tile.h"

// Estimates from a sample whether at least 30% of the items end a run of keys, as KEEP tells. The kernel runs as one
// work-group, and each work-item looks at one item.
kernel FIXED_GROUP_SIZE void sample_runs(global uint *runs_are_short, ulong n, ulong chunk INPUTS) {
    local uint ends;
    if (LOCAL_ID == 0) ends = 0;
    LOCAL_BARRIER();
    // Multiples of the golden ratio spread the sample evenly, and keep it out of step with runs of one length.
    ulong i = (LOCAL_ID * 0x9e3779b9u) * n >> 32;
    if (KEEP(IN_MEMORY)) atomic_inc(&ends);
    LOCAL_BARRIER();
    if (LOCAL_ID == 0) *runs_are_short = 10 * ends >= 3 * GROUP;
}
