kernel void k(global int *x, int n) {
    if (n > 4) barrier(CLK_LOCAL_MEM_FENCE);
    else x[0] = 1;
    switch (n) {
    case 1: barrier(CLK_LOCAL_MEM_FENCE);
    case 2: x[1] = 1;
    }
}
