kernel void first(global float *out, constant float4 *x, local float *unused) {
    out[0] = x[0].y;
}
