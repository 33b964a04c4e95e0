// Sets each pixel to the mean of the square around it.
kernel void blur(write_only image2d_t to, read_only image2d_t from, sampler_t edges, int radius) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 sum = 0;
    for (int y = -radius; y <= radius; y++)
        for (int x = -radius; x <= radius; x++) sum += read_imagef(from, edges, at + (int2)(x, y));
    write_imagef(to, at, sum / ((2 * radius + 1) * (2 * radius + 1)));
}
