// Each of these strays under some arguments, in a way that a plain test of each index would miss.

kernel void square(global int *x, int n, int side) {
    int area = side * (side / 2);
    if (side > 0 && area < n) x[area] = 1;
}

kernel void unset(global int *x, int flag, int count, float real) {
    int at;
    if (flag) at = 1;
    x[at] += 1;
    x[(int)real] += 2;
    x[(1u << count) / 16] += 4;
    switch (flag) {
        int skipped = 3;
    case 0:
        x[skipped] += 8;
    }
}

kernel void changing(global int *x, global int *at, int n) {
    if (*at >= 0 && *at < n) {
        at[get_global_id(0)] = 1000;
        x[*at] = 1;
    }
    x[atomic_inc(&at[1])] += 5;
}

void set(global int *to, int at) { at[to] = 1; }

kernel void alternate(global int *few, global int *many, int turns) {
    global int *now = many, *next = few;
    while (turns-- > 0) {
        set(now, 500);
        global int *was = now;
        now = next, next = was;
    }
}

kernel void wide(global uchar *bytes, int offset, ulong index) {
    global float4 *vectors = (global float4 *)&bytes[offset];
    vectors->x = vectors[index].y + vload3(2, (global float *)bytes).z;
    *vectors += 1;
}

kernel void guarded(global float4 *x, global const float4 *maybe, int n) {
    *x = n > 0 && maybe ? maybe[n - 1] : (float4)(sizeof maybe[99]);
}

kernel void peek(global int *x, global const int *in) { *x = *(global int *)in; }

kernel void meet(global int *x, global const int *at, local int *tile) {
    tile[at[get_local_id(0)]] = 7;
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = tile[0];
}

kernel void search(global int *x, global const int *text, uint n, uint from) {
    if (from >= n) {
        for (uint left = from; left; left += 2) {}
        if (from % 2) x[from] = 1;
    }
    int length = 0;
    while (text[length] != -1) length++;
    *x = length;
}

kernel void quotient(global int *x, int a, int b) {
    int result = a / b;
    x[a % 8] = result;
    if (!b) x[1000] = 1;
}

kernel void own(global int *x, int at) {
    struct { int values[2], index; } pair = { { 0 } };
    ((int *)&pair)[at] = 1000;
    int4 lanes = 1;
    x[pair.index] = lanes[at % 2 + 3];
}

kernel void heavy(global int *x, int at) {
    int table[1 << 13];
    table[at] = at;
    barrier(CLK_LOCAL_MEM_FENCE);
    *x = table[*x + at];
}

uint first(uint a, uint b) { return a; }
#undef min
#define min first

kernel void disguised(global int *x, uint at) { x[min(at, 3)] = 1; }

kernel void trigraph(global int *x, int at) { *x = "?\
?=?\
?="[at]; }

constant struct { long first[1]; long2 second; } GAPPED = { { 1 } };

kernel void padding(global int *x, long value) {
    struct { long first[1]; long2 second; } gapped = { { value }, (long2)(value) };
    x[gapped.first[1] | 1000] = x[GAPPED.first[1] | 1000];
}

kernel void fixed_field(global int *x, int at) {
    struct Fixed { const int values[1]; } copy = ((global struct Fixed *)x)[at];
    *x = copy.values[0] + 1;
}

typedef union { int whole; float real; } Bits;

kernel void punned(global int *x, int at) {
    x[0] = 0;
    ((global long *)x)[at] = 1;
    x[0] += 2;

    global Bits *bits = (global Bits *)x + 2;
    bits[0].whole = 0;
    bits[at].real = 2;
    x[3] = bits[0].whole;

    int own = 4;
    x[((short *)&own)[at]] = 5;
    x[vload2(at, (short *)&own).x + 1] = 6;
}

kernel void punned_union(global Bits *bits, global int *whole, int at) {
    bits[0].whole = 0;
    bits[at].real = 2;
    *whole = bits[0].whole;
}
