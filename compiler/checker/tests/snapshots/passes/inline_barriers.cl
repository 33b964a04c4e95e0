int meet(int value) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (value < 0) return 0;
    return value;
}
kernel void k(global int *x, int n) {
    n = meet(n);
    if (n == 1) return;
    x[0] = n;
}
