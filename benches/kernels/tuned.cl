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

// Each work-group computes 128 by 128 results, of which each work-item keeps 8 by 8 in registers.
__attribute__((reqd_work_group_size(16, 16, 1)))
kernel void gemm_blocks(global float *restrict c, global const float *restrict a, global const float *restrict b, int n) {
    local float a_tile[8][128], b_tile[8][128];
    int x = get_local_id(0), y = get_local_id(1), item = 16 * y + x;
    int first_column = 128 * get_group_id(0), first_row = 128 * get_group_id(1);
    float sums[8][8] = {{0}};
    for (int start = 0; start < n; start += 8) {
        #pragma unroll
        for (int i = item; i < 8 * 128; i += 256) {
            a_tile[i / 128][i % 128] = a[(start + i / 128) * n + first_row + i % 128];
            b_tile[i / 128][i % 128] = b[(start + i / 128) * n + first_column + i % 128];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        #pragma unroll
        for (int k = 0; k < 8; k++) {
            float left[8], right[8];
            #pragma unroll
            for (int i = 0; i < 8; i++) {
                left[i] = a_tile[k][y + 16 * i];
                right[i] = b_tile[k][x + 16 * i];
            }
            #pragma unroll
            for (int i = 0; i < 64; i++) sums[i / 8][i % 8] += left[i / 8] * right[i % 8];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    #pragma unroll
    for (int i = 0; i < 64; i++) c[(first_row + y + 16 * (i / 8)) * n + first_column + x + 16 * (i % 8)] = sums[i / 8][i % 8];
}

float2 rotated(float2 value, float angle) {
    float cosine = native_cos(angle), sine = native_sin(angle);
    return (float2)(value.x * cosine - value.y * sine, value.x * sine + value.y * cosine);
}

// Each work-group transforms 1,024 points, in five of Stockham's passes of radix 4.
__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void fft(global float2 *out, global const float2 *in) {
    local float2 points[1024];
    int item = get_local_id(0), first = 1024 * get_group_id(0);
    float2 v[4];
    for (int r = 0; r < 4; r++) v[r] = in[first + item + 256 * r];
    for (int span = 1; span < 1024; span *= 4) {
        int k = item & (span - 1);
        for (int r = 1; r < 4; r++) v[r] = rotated(v[r], -M_PI_2_F * k * r / span);
        float2 even_sum = v[0] + v[2], even_difference = v[0] - v[2], odd_sum = v[1] + v[3];
        float2 odd_difference = (float2)(v[1].y - v[3].y, v[3].x - v[1].x);
        int target = 4 * (item - k) + k;
        points[target] = even_sum + odd_sum;
        points[target + span] = even_difference + odd_difference;
        points[target + 2 * span] = even_sum - odd_sum;
        points[target + 3 * span] = even_difference - odd_difference;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int r = 0; r < 4; r++) v[r] = points[item + 256 * r];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int r = 0; r < 4; r++) out[first + item + 256 * r] = v[r];
}

#define HEAD 32
#define KEYS 32

// Each work-item has one query. The softmax is computed on the way, as the keys and values pass through local memory.
__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void attention(global float *out, global const float *queries, global const float *keys, global const float *values, int length) {
    local float key_tile[KEYS * HEAD], value_tile[KEYS * HEAD];
    int first = get_global_id(1) * length * HEAD, own = first + get_global_id(0) * HEAD;
    float query[HEAD], sum[HEAD], greatest = -INFINITY, total = 0;
    for (int d = 0; d < HEAD; d++) {
        query[d] = queries[own + d];
        sum[d] = 0;
    }
    for (int start = 0; start < length; start += KEYS) {
        for (int i = get_local_id(0); i < KEYS * HEAD; i += 64) {
            key_tile[i] = keys[first + start * HEAD + i];
            value_tile[i] = values[first + start * HEAD + i];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < KEYS; j++) {
            float score = 0;
            for (int d = 0; d < HEAD; d++) score += query[d] * key_tile[j * HEAD + d];
            float next = fmax(greatest, score), fading = native_exp(greatest - next), weight = native_exp(score - next);
            total = total * fading + weight;
            for (int d = 0; d < HEAD; d++) sum[d] = sum[d] * fading + weight * value_tile[j * HEAD + d];
            greatest = next;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int d = 0; d < HEAD; d++) out[own + d] = sum[d] / total;
}

// One spare element after each 32 keeps the work-items in different banks.
#define PADDED(i) ((i) + ((i) >> 5))

// Each work-group scans 2,048 numbers, of which each work-item sums up 8.
__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void scan_tiles(global uint *out, global const uint *in) {
    local uint tile[PADDED(2048)], totals[256];
    uint item = get_local_id(0), first = 2048 * get_group_id(0), own[8], sum = 0;
    for (uint i = item; i < 2048; i += 256) tile[PADDED(i)] = in[first + i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = 0; i < 8; i++) own[i] = sum += tile[PADDED(8 * item + i)];
    totals[item] = sum;
    for (uint distance = 1; distance < 256; distance *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item >= distance) sum += totals[item - distance];
        barrier(CLK_LOCAL_MEM_FENCE);
        totals[item] = sum;
    }
    for (uint i = 0; i < 8; i++) tile[PADDED(8 * item + i)] = sum - own[7] + own[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = item; i < 2048; i += 256) out[first + i] = tile[PADDED(i)];
}

void mix_four(uint *state, int a, int b, int c, int d) {
    state[a] += state[b]; state[d] = rotate(state[d] ^ state[a], 16u);
    state[c] += state[d]; state[b] = rotate(state[b] ^ state[c], 12u);
    state[a] += state[b]; state[d] = rotate(state[d] ^ state[a], 8u);
    state[c] += state[d]; state[b] = rotate(state[b] ^ state[c], 7u);
}

// Each work-item hashes 16 words with the rounds of the ChaCha cipher.
kernel void hash(global uint *out, global const uint *in, int rounds) {
    uint state[16], digest = 0;
    for (int i = 0; i < 16; i++) state[i] = in[i * get_global_size(0) + get_global_id(0)];
    for (int round = 0; round < rounds; round++) {
        for (int i = 0; i < 4; i++) mix_four(state, i, 4 + i, 8 + i, 12 + i);
        for (int i = 0; i < 4; i++) mix_four(state, i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4);
    }
    for (int i = 0; i < 16; i++) digest ^= state[i];
    out[get_global_id(0)] = digest;
}

// Finds how far each pixel's ray goes until it meets a sphere.
kernel void trace_rays(global float *depths, global const Node *nodes, global const float4 *spheres) {
    float2 pixel = (float2)(get_global_id(0) + 0.5f, get_global_id(1) + 0.5f) / get_global_size(0);
    float3 origin = (float3)(0.5f, 0.5f, -1), direction = normalize((float3)(pixel, 0) - origin), inverse = 1 / direction;
    float nearest = 100;
    int stack[32], top = 0;
    stack[top++] = 0;
    while (top > 0) {
        global const Node *node = &nodes[stack[--top]];
        float3 to_low = ((float3)(node->low[0], node->low[1], node->low[2]) - origin) * inverse;
        float3 to_high = ((float3)(node->high[0], node->high[1], node->high[2]) - origin) * inverse;
        float3 entries = fmin(to_low, to_high), exits = fmax(to_low, to_high);
        if (fmax(entries.x, fmax(entries.y, entries.z)) > fmin(fmin(exits.x, exits.y), fmin(exits.z, nearest))) continue;
        if (node->count == 0) {
            stack[top++] = node->first + 1;
            stack[top++] = node->first;
        }
        for (int i = 0; i < node->count; i++) {
            float4 sphere = spheres[node->first + i];
            float3 offset = sphere.xyz - origin;
            float along = dot(offset, direction), square = sphere.w * sphere.w - dot(offset, offset) + along * along;
            if (square > 0) nearest = fmin(nearest, along - sqrt(square));
        }
    }
    depths[get_global_id(1) * get_global_size(0) + get_global_id(0)] = nearest;
}
