kernel void k(global int *x, global const int *indices, int n) {
    int i = get_global_id(0);
    for (int j = i; j < n; j += 2) x[indices[j + 1]] = j / n;
}
