kernel void k(global int *x, global const int *unwritten, local int *tile) {
    *(global float *)x = *unwritten;
    x[1] = *tile + vload2(0, tile).y;
}
