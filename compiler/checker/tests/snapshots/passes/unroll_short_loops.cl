kernel void k(global int *x, int n) {
    for (int i = 0; i < 4; i++) x[i] = 0;
    for (int i = 0; i < n; i++) x[i] = 1;
}
