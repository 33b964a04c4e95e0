kernel void k(global float4 *whole, global float4 *lanes, global int *bytes, int i) {
    global float4 *p = whole + i;
    *p = 0;
    lanes[i].y = 1;
    ((global char *)bytes)[i] = 2;
}
