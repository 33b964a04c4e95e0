#include "include/scale.h"
#ifdef NEVER_DEFINED
#include "prelude.cl"
#endif
#include "include/broken.h"

kernel void shrink(global TYPE *x) {
    *x = halve(*x) * missing_factor;
}
