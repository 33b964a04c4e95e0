kernel void k(local int *tile) {
    tile[get_local_id(0)] = 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    barrier(CLK_LOCAL_MEM_FENCE);
}
