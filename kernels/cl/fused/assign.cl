#include "tile.h"

#define TAKE(AT) items[k] = INPUT(AT)

// Stores each item of INPUT in the element of `out` at its index.
kernel FIXED_GROUP_SIZE void assign(global out_Element *restrict out, ulong n, ulong chunk INPUTS) {
    START_KERNEL();
    FOR_EACH_TILE(get_group_id(0)) {
        out_Element items[ITEMS];
        LOAD_TILE(TAKE)
        STORE_TILE(out, items)
    }
}
