kernel void k(global int *x, int n) {
    int i = 0;
    if (n > 1) for (i = 1; i < n; i++) x[i] = 1;
    x[0] = i;
}
