kernel void add(global uint *y, global const uint *x, uint a) {
    y[get_global_id(0)] += a * x[get_global_id(0)];
}
