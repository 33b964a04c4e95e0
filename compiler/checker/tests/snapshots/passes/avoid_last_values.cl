kernel void k(global float *x, global const float *y) {
    x[0] = sin(y[get_global_id(0)]);
}
