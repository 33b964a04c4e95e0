global int total = 5;
void add(int *to, private int *by) { *to += *by; }
kernel void k(global atomic_int *a, global int *x) {
    int own = work_group_reduce_add(*x);
    __attribute__((opencl_unroll_hint(2))) for (int i = 0; i < 4; i++) add(x + i, &own);
    total = atomic_fetch_add_explicit(a, ctz(own), memory_order_relaxed, memory_scope_device);
}
