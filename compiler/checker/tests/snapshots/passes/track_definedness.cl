kernel void k(global int *x, int n) {
    int value;
    if (n > 0) value = n;
    int copy = value;
    *x = copy + 1;
}
