// Kernels that are tuned with tiles in local memory and arrays in registers.

__attribute__((reqd_work_group_size(32, 4, 1)))
kernel void gemm_rows(global float *c, global const float *a, global const float *b, int n) {
    local float at[32][32], bt[32][33];
    int x = get_local_id(0), y = get_local_id(1), col = get_group_id(0) * 32, row = get_group_id(1) * 32;
    float acc[8] = {0};
    for (int k0 = 0; k0 < n; k0 += 32) {
        for (int w = 0; w < 8; w++) {
            int r = y + 4 * w;
            at[r][x] = a[(row + r) * n + k0 + x];
            bt[r][x] = b[(col + r) * n + k0 + x];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 32; k++) for (int w = 0; w < 8; w++) acc[w] += at[y + 4 * w][k] * bt[x][k];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int w = 0; w < 8; w++) c[(row + y + 4 * w) * n + col + x] = acc[w];
}

kernel void walk_tree(global uint *out, global const int2 *children, global const uint *weights) {
    int stack[32], top = 0;
    uint sum = 0, seed = get_global_id(0) * 2654435761u;
    stack[top++] = 0;
    while (top > 0) {
        int node = stack[--top];
        int2 next = children[node];
        sum += weights[node];
        seed = seed * 1664525u + 1013904223u;
        if (next.x > 0 && (seed >> 24) < 160) stack[top++] = next.x;
        if (next.y > 0 && (seed >> 16 & 255) < 160) stack[top++] = next.y;
    }
    out[get_global_id(0)] = sum;
}

__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void sort_tiles(global uint *out, global const uint *in) {
    local uint s[256];
    uint i = get_local_id(0);
    s[i] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = 2; k <= 256; k <<= 1)
        for (uint j = k >> 1; j > 0; j >>= 1) {
            uint other = i ^ j;
            if (other > i && (s[i] > s[other]) == ((i & k) == 0)) { uint t = s[i]; s[i] = s[other]; s[other] = t; }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    out[get_global_id(0)] = s[i];
}
