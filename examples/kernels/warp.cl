// Each pixel shows the chequered plane at the point where LENS sends it. Its centre is (0, 0).
kernel void warp(global float2 *points, global uchar4 *picture, float4 k) {
    int x = get_global_id(0), y = get_global_id(1), side = get_global_size(0);
    float2 seen = LENS((float2)(x, y) * 2 / side - 1, k);
    int2 square = convert_int2(floor(seen * 5));
    points[y * side + x] = seen;
    picture[y * side + x] = (square.x + square.y) & 1 ? (uchar4)(30, 70, 140, 255) : (uchar4)(250, 240, 220, 255);
}
