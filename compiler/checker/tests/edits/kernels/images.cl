#pragma OPENCL EXTENSION cl_khr_fp16 : enable
constant sampler_t NEAREST = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
float4 fetch(read_only image2d_t from, sampler_t sampler, int2 at) {
    int width = get_image_width(from);
    at.x = min(at.x, width - 1);
    return read_imagef(from, sampler, at);
}
half halve(global half *values, int at) {
    half value = values[at];
    half2 both = (half2)(value, value);
    return both.x + vload_half(at, values);
}
kernel void tested(read_only image2d_t from, write_only image2d_t to) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(to, at, read_imagef(from, NEAREST, at));
}
kernel void other(read_only image2d_t from, write_only image2d_t to, sampler_t sampler) {
    const sampler_t linear = CLK_FILTER_LINEAR;
    int2 at = get_image_dim(to);
    float4 color = fetch(from, sampler, at) + fetch(from, linear, at);
    write_imagef(to, at, color);
}
