// The product of two square matrices of side `n`, which lie row by row.

kernel void naive_product(global float *c, global const float *a, global const float *b, int n) {
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

#ifdef SIDE
#define TILE (SIDE * BLOCK)
#define DEPTH 16

// A work-group of SIDE by SIDE work-items computes one tile of `c`, and each work-item BLOCK by BLOCK of its elements.
__attribute__((reqd_work_group_size(SIDE, SIDE, 1)))
kernel void tiled_product(global float *c, global const float *a, global const float *b, int n) {
    local float a_tile[DEPTH][TILE + 1], b_tile[DEPTH][TILE];
    int x = get_local_id(0), y = get_local_id(1);
    int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
    float sums[BLOCK][BLOCK] = {{0}};

    for (int start = 0; start < n; start += DEPTH) {
        for (int i = y * SIDE + x; i < DEPTH * TILE; i += SIDE * SIDE) {
            a_tile[i % DEPTH][i / DEPTH] = a[(top + i / DEPTH) * n + start + i % DEPTH];
            b_tile[i / TILE][i % TILE] = b[(start + i / TILE) * n + left + i % TILE];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < DEPTH; k++)
            for (int i = 0; i < BLOCK; i++)
                for (int j = 0; j < BLOCK; j++) sums[i][j] += a_tile[k][y + i * SIDE] * b_tile[k][x + j * SIDE];
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    for (int i = 0; i < BLOCK; i++)
        for (int j = 0; j < BLOCK; j++) c[(top + y + i * SIDE) * n + left + x + j * SIDE] = sums[i][j];
}
#endif
