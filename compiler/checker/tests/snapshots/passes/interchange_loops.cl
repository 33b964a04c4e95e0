kernel void k(global int *out, global const int *x, int n) {
    int i = get_global_id(0), down = 0, along = 0;
    for (int row = 0; row < n; row++) down += x[row * n + i];
    for (int column = 0; column < n; column++) along += x[i * n + column];
    out[i] = down - along;
}
