kernel void k(global int *x, int n) {
    int i = get_local_id(0), kept = x[i];
    for (int round = 0; round < n; round++) {
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (kept == round) continue;
        for (int j = 0; j < n; j++) kept += x[j + i];
    }
    x[i] = kept;
}
