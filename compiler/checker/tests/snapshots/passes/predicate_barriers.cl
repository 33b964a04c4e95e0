kernel void k(int n) {
    int i = get_local_id(0);
    while (i < n) {
        barrier(CLK_GLOBAL_MEM_FENCE);
        i += 4;
    }
}
