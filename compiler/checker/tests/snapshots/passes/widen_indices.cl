kernel void k(global int *x, int width) {
    int at = (int)get_global_id(1) * width + (int)get_global_id(0);
    x[at + 1] = 0;
}
