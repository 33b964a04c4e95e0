#define MOST(a, b) ({ __typeof__(a) p = (a), q = (b); p > q ? p : q; })
enum Step { ONE = 1, TWO, MINUS = -3 };
int later(int);
__attribute__((reqd_work_group_size(2 * 4, 1, 1)))
kernel void k(global int *restrict x, int n) {
    typedef int index;
    local int tile[8];
    #pragma unroll 2
    for (index i = 0, *p = &i; *p < n; i++) { if (x[i] < 0) continue; else if (x[i] > 9) break; else x[i] = - -n; }
    { float index = 2; x[1] *= index; }
    do n -= MINUS; while (n < 100);
    switch (n & 7) { case ONE: case TWO: x[2]++; default: --x[3]; break; case 4 ... 6: goto end; }
    while (n--) tile[n & 7] = MOST(x[n] + 1, later(n));
    barrier(CLK_LOCAL_MEM_FENCE);
    if (n) if (x[4]) x[5] = 3[tile]; else x[6] = (n, n - (x[0] - 1) << 1) ? (n ? 1 : 2) : 'a';
end:
    x[7] = sizeof(enum Step) + (n + 1) * (n / (x[1] % 5));
}
int later(int n) { return n * n; }
