const int PRIMES[3] = { 2, 3, 5 };
global int launches = 0;
static global float history[4];
int first(const int *items) { return items[0]; }
int remember(float value, generic int *slot) {
    static global int next = 1;
    history[next++ & 3] = value;
    global int *far = &launches;
    int *either = value > 0 ? far : slot;
    far = (global int *)either;
    return *either + ctz(next) + (far == slot);
}
kernel void tested(global int *out, global atomic_int *count) {
    int own[2] = { 1, PRIMES[2] };
    out[get_global_linear_id()] = first(own) + first(out);
    atomic_fetch_add_explicit(count, 1, memory_order_relaxed, memory_scope_device);
}
kernel void other(global int *out, global atomic_uint *count) {
    local int shared[2];
    atomic_store(count, 0u);
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    out[0] = remember(1.0f, shared) + atomic_load(count);
}
