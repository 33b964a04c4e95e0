// Adds a times x to y.
kernel void axpy(global TYPE *y, global const TYPE *x, TYPE a, uint n) {
    size_t i = get_global_id(0);
    if (i < n) y[i] += a * x[i];
}
