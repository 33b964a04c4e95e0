kernel void k(global int *restrict x) { *x = 1; }
