kernel void k(global int *x) {
    x[get_global_id(0)] = 0;
    barrier(CLK_GLOBAL_MEM_FENCE);
    int own[2] = { 1, 2 };
    x[get_global_id(0)] = own[get_global_id(0) & 1];
}
