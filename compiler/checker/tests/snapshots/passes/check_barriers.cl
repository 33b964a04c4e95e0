kernel void k(global int *x, int n) {
    if (get_global_id(0) < n) barrier(CLK_GLOBAL_MEM_FENCE);
}
