kernel void k(global int *x, global const int *range) {
    int end = range[1];
    for (int i = range[0]; i < end; i++) x[i] = 0;
}
