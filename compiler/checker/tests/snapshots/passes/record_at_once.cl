kernel void k(global int *x) {
    x[x[0]] = 0;
}
