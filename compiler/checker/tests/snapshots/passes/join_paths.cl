kernel void k(global int *x, int n) {
    if (n > 0) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) > 2) return;
    }
    *x = 1;
}
