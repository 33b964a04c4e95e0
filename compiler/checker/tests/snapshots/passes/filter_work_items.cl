kernel void k(global int *x, int n) {
    int i = get_global_id(0);
    if (i < 1 || i >= n) return;
    x[i] = 0;
}
