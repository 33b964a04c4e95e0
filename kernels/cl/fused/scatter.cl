#include "tile.h"

// The host has refused indices out of range. They are tested again, since one that is computed from a float
// may be rounded differently here.
#define TAKE(AT)             \
    ulong index = INDEX(AT); \
    if (index < length) out[index] = INPUT(AT)

// Stores each item of INPUT in `out`, at the matching item of INDEX.
kernel FIXED_GROUP_SIZE void scatter(global out_Element *restrict out, ulong length, ulong n, ulong chunk INPUTS) {
    START_KERNEL();
    FOR_EACH_TILE(get_group_id(0)) {
        LOAD_TILE(TAKE)
    }
}
