// Draws the Mandelbrot set, as red, green, blue and alpha bytes. The set itself is black.
kernel void mandelbrot(global uchar *rgba, uint width, uint height, float2 centre, float span) {
    uint x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;

    float2 c = centre + (float2)(x - width / 2.0f, y - height / 2.0f) * (span / width);
    float2 z = 0;
    int steps = 0;
    for (; steps < MAX_STEPS && dot(z, z) < 256; steps++)
        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;

    float3 colour = 0;
    if (steps < MAX_STEPS) {
        // The fraction of a step removes the bands between whole counts.
        float escape = steps + 1 - log2(log2(dot(z, z)) / 2);
        colour = 0.5f + 0.5f * cos(0.75f * sqrt(fmax(escape, 0)) + (float3)(2.6f, 3.2f, 3.7f));
    }
    vstore4(convert_uchar4_sat((float4)(colour, 1) * 255), (size_t)y * width + x, rgba);
}
