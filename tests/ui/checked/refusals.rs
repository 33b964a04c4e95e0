use clbind::{Slice, kernel};

#[kernel(src = "
global int *writable(global const int *p) { return (global int *)p; }
kernel void through_const(global const int *x) { atomic_inc(writable(x)); }

kernel void only_first(global int *x) {
    if (get_local_id(0) == 0)
        barrier(CLK_LOCAL_MEM_FENCE);
}

int *own(void) { int value = 0; return &value; }
kernel void dangling(global int *x) { *x = *own(); }

kernel void from_integer(global int *x) { *(global int *)(ulong)*x = 1; }

int sum(int n) { return n ? n + sum(n - 1) : 0; }
kernel void recursive(global int *x) { *x = sum(*x); }

kernel void assembly(global int *x) { __asm__(\"nop\"); }

kernel void into_loop(global int *x) { goto inner; while (*x) { inner: --*x; } }

typedef struct { int all[1 << 20]; } Large;
kernel void large_copy(global int *x) { Large copy = ((global Large *)x)[1]; *x = copy.all[0]; }

kernel void widened(global int *x) { bool b = *x; int4 v = 5; v *= b; *x = v.x; }

kernel void shared_pointer(global int *x) {
    global int *local shared;
    shared = x;
}")]
extern "OpenCL" {
    fn through_const(x: &Slice<i32>);
    fn only_first(x: &mut Slice<i32>);
    fn dangling(x: &mut Slice<i32>);
    fn from_integer(x: &mut Slice<i32>);
    fn recursive(x: &mut Slice<i32>);
    fn assembly(x: &mut Slice<i32>);
    fn into_loop(x: &mut Slice<i32>);
    fn large_copy(x: &mut Slice<i32>);
    fn widened(x: &mut Slice<i32>);
    fn shared_pointer(x: &mut Slice<i32>);
}

fn main() {}
