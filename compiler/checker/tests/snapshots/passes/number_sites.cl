void clear(global int *p) { *p = 0; }

kernel void k(global int *x) {
    clear(x);
    clear(x + 1);
    x[2] = 1;
}
