// Kernels as people ordinarily write them, with no thought of a prover.

kernel void axpy(global float *y, global const float *x, float a, int n) {
    int i = get_global_id(0);
    if (i < n) y[i] += a * x[i];
}

kernel void scale(global float4 *y, global const float4 *x, float a, uint n) {
    for (uint i = get_global_id(0); i < n; i += get_global_size(0)) y[i] = a * x[i];
}

kernel void heat(global float *next, global const float *now, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1), i = y * width + x;
    if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
    next[i] = now[i] + 0.2f * (now[i - 1] + now[i + 1] + now[i - width] + now[i + width] - 4 * now[i]);
}

int cell(int x, int y, int z, int side) { return (z * side + y) * side + x; }

kernel void laplace(global float *out, global const float *in, int side) {
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2), last = side - 1;
    out[cell(x, y, z, side)] = in[cell(max(x - 1, 0), y, z, side)] + in[cell(min(x + 1, last), y, z, side)]
                             + in[cell(x, max(y - 1, 0), z, side)] + in[cell(x, min(y + 1, last), z, side)]
                             + in[cell(x, y, max(z - 1, 0), side)] + in[cell(x, y, min(z + 1, last), side)]
                             - 6 * in[cell(x, y, z, side)];
}

kernel void naive_product(global float *c, global const float *a, global const float *b, int n) {
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

#define TILE 16

kernel void tiled_product(global float *c, global const float *a, global const float *b, int n) {
    local float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        a_tile[y][x] = a[row * n + start + x];
        b_tile[y][x] = b[(start + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++) sum += a_tile[y][k] * b_tile[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = sum;
}

kernel void transpose(global float *out, global const float *in, int width, int height) {
    local float tile[TILE][TILE + 1];
    int x = get_global_id(0), y = get_global_id(1);
    if (x < width && y < height) tile[get_local_id(1)][get_local_id(0)] = in[y * width + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    x = get_group_id(1) * TILE + get_local_id(0);
    y = get_group_id(0) * TILE + get_local_id(1);
    if (x < height && y < width) out[y * height + x] = tile[get_local_id(0)][get_local_id(1)];
}

kernel void reduce(global float *sums, global const float *x, local float *partial, uint n) {
    uint i = get_local_id(0);
    partial[i] = get_global_id(0) < n ? x[get_global_id(0)] : 0;
    for (uint step = get_local_size(0) / 2; step > 0; step >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i < step) partial[i] += partial[i + step];
    }
    if (i == 0) sums[get_group_id(0)] = partial[0];
}

kernel void n_body(global float4 *pull, global const float4 *bodies, int n) {
    float4 own = bodies[get_global_id(0)];
    float3 sum = 0;
    for (int j = 0; j < n; j++) {
        float3 d = bodies[j].xyz - own.xyz;
        float inverse = rsqrt(dot(d, d) + 0.01f);
        sum += d * (bodies[j].w * inverse * inverse * inverse);
    }
    pull[get_global_id(0)] = (float4)(sum, 0);
}

kernel void convolve(global float *out, global const float *in, constant float *weights, int radius, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    float sum = 0;
    for (int dy = -radius; dy <= radius; dy++) {
        for (int dx = -radius; dx <= radius; dx++) {
            int at = clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1);
            sum += in[at] * weights[(dy + radius) * (2 * radius + 1) + dx + radius];
        }
    }
    out[y * width + x] = sum;
}

kernel void histogram(global uint *counts, global const int *values, int n) {
    int i = get_global_id(0);
    if (i < n) atomic_inc(&counts[values[i]]);
}

kernel void sparse_rows(global float *y, global const int *starts, global const int *columns,
                        global const float *values, global const float *x, int rows) {
    int row = get_global_id(0);
    if (row >= rows) return;
    float sum = 0;
    for (int k = starts[row]; k < starts[row + 1]; k++) sum += values[k] * x[columns[k]];
    y[row] = sum;
}

kernel void gather(global float *y, global const float *x, global const int *indices, int n) {
    int i = get_global_id(0);
    if (i < n) y[i] = x[indices[i]];
}
