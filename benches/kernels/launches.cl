// Next to no work, so that the launch is all that is measured.

kernel void few(global uint *out, global const uint *in0, uint a0, uint a1) {
    out[get_global_id(0)] += in0[get_global_id(0)] + a0 + a1;
}

kernel void many(
    global uint *out, global const uint *in0, global const uint *in1, global const uint *in2,
    global const uint *in3, global const uint *in4, global const uint *in5, global const uint *in6,
    uint a0, uint a1, uint a2, uint a3, uint a4, uint a5, uint a6, uint a7,
    uint a8, uint a9, uint a10, uint a11, uint a12, uint a13, uint a14, uint a15
) {
    out[get_global_id(0)] += in6[get_global_id(0)] + a0 + a15;
}
