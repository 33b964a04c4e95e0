#include "tile.h"

// The host has refused indices out of range. A float's rounding may still differ here.
#define TAKE(AT)                \
    ulong index = INDEX(AT);    \
    if (index < length) out[index] = INPUT(AT)

kernel GROUPED void scatter(global out_Element *restrict out, ulong length, ulong n, ulong chunk INPUTS) {
    FOR_EACH_TILE(get_group_id(0)) {
        LOAD_TILE(TAKE)
    }
}
