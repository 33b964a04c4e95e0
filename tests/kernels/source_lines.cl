void clear(global int *x, int at) {
    x[at] = 0;
}

kernel void clear_two(global int *x, int first, int second, int own) {
    clear(x, first);
    clear(x, second);
    x[own] = 0;
}

kernel void shift(global int *x) {
    size_t i = get_global_id(0);
    int next = x[i + 1];
    x[i] = next + 1;
}
