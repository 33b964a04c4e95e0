kernel void k(int n) {
    for (int i = 0; i < n; i++) {}
    for (int i = 0; i != n; i += 2) barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_global_id(0); i != n; i += 2) {}
}
