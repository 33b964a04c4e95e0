kernel void k(global int *x, global const int *targets, global float4 *points) {
    x[targets[get_global_id(0)]] = points[1].y;
    points[0].x = 1;
}
