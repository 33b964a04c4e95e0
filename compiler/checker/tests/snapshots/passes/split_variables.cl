kernel void k(global int *x, int n) {
    int i;
    i = get_global_id(0);
    if (n > 0) i = 0;
    x[i] = 1;
}
