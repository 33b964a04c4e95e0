#include <scale.h>
#include "include/scale.h"

#ifdef __OPENCL_VERSION__
kernel void scale(global real *to, global real *from) {
    to[get_global_id(0)] = SCALE * from[get_global_id(0)];
}
#endif
