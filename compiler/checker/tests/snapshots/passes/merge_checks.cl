kernel void k(global int *x, global const int *indices) {
    int i = indices[0];
    if (x[i] > 0) x[i] = 0;
    i++;
    x[i] = 1;
}
