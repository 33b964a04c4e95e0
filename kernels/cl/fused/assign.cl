#include "tile.h"

#define TAKE(AT) items[k] = INPUT(AT)

kernel GROUPED void assign(global out_Element *restrict out, ulong n, ulong chunk INPUTS) {
    FOR_EACH_TILE(get_group_id(0)) {
        out_Element items[ITEMS];
        LOAD_TILE(TAKE)
        STORE_TILE(out, items)
    }
}
