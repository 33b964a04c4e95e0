#pragma OPENCL FP_CONTRACT OFF
typedef struct __attribute__((packed)) { char tag; float2 at; union { int i; float f; }; } Tight;
typedef struct Node { int a[2]; struct { short x, y; } in; global struct Node *next; } Node;
constant sampler_t NEAR = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
__attribute__((overloadable)) float f(float a) { return a + 1; }
__attribute__((overloadable)) float f(int4 a) { return a.w; }
kernel void k(global Tight *t, global Node *nodes, global float3 (*rows)[2], image2d_t image, int n) {
    Node node = { n, 2, .in.y = 4 }, *p = &node;
    float4 v = (float4)(t->at, (float2)(n)).wzyx, w = { 1, v.xy, t->f };
    int4 mask = v > w || !v;
    v.lo += rows[1][1].odd.xx * (mask.s0 ? 2 : 0.5f) + 1;
    rows[0][1] = (mask ? v : 0).xyz + f(mask) + f(n) + ((int[]){ 3, [2] = n })[n & 1];
    nodes->next->a[1] = p->in.y + p->a[0] + as_int(t[1].f) + "text"[2];
    vstore4(read_imagef(image, NEAR, (int2)(n, 0)) * M_PI_F, 1, (global float *)rows);
}
