kernel void filter(global uchar4 *out, global const uchar4 *in, int width) {
    int i = get_global_id(1) * width + get_global_id(0);
    uchar4 pixel = in[i];
    out[i] = (uchar4)(pixel.xyz, 255);
}
