#define SQUARE(x) ((x) * (x))
constant float4 BIAS = (float4)(1.0f, 2.0f, 3.0f, 4.0f);
__attribute__((overloadable)) float total(float2 v) { return v.x + v.y; }
__attribute__((overloadable)) float total(float4 v) { return total(v.lo) + total(v.hi); }
int4 order(float4 a, float4 b, uchar4 small) {
    int4 mask = a < b;
    float4 low = mask ? a : b;
    low.xy = b.zw * 2.0f;
    low.s3 += 1;
    small = small + (uchar)1;
    mask = ~mask << 1;
    if (any(mask)) mask++;
    return select(mask, convert_int4(low), mask) | convert_int4(small);
}
float shade(float x, int n, global float *spill) {
    float whole;
    float part = fract(x, &whole);
    double wide = sqrt((double)x) + 0.5;
    vstore4(vload4(1, spill), 0, spill);
    n = clamp(n, 0, 7) % 3 + as_int(x);
    return mix(part, whole, 0.5f) + pown(x, n) + max(x, 1.0f) + wide;
}
kernel void tested(global float4 *out, local float *tile, global int *count) {
    local float sums[8];
    uint id = get_local_id(0);
    float4 v = out[id] + BIAS;
    tile[id] = SQUARE(total(v));
    sums[id & 7] = dot(v, v);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[id].wx = (float2)(tile[0], sums[1]);
    atomic_add(count, 1);
}
kernel void other(global float *out, global uint *count) {
    local float staged[4];
    local int seen;
    event_t event = async_work_group_copy(staged, out, 4, 0);
    wait_group_events(1, &event);
    atomic_inc(&seen);
    atomic_max(count, 3u);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    printf("%d\n", seen);
}
