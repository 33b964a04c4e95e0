use clbind::{Slice, kernel};

#[kernel(src = "
global int *writable(global const int *p) { return (global int *)p; }
kernel void through_const(global const int *x) { atomic_inc(writable(x)); }

kernel void early_return(global int *x) {
    if (get_global_id(0) > 5) return;
    barrier(CLK_LOCAL_MEM_FENCE);
}

int *own(void) { int value = 0; return &value; }
kernel void dangling(global int *x) { *x = *own(); }

kernel void from_integer(global int *x) { *(global int *)(ulong)*x = 1; }

int sum(int n) { return n ? n + sum(n - 1) : 0; }
kernel void recursive(global int *x) { *x = sum(*x); }

kernel void assembly(global int *x) { __asm__(\"nop\"); }

kernel void uneven(global int *x) { union { char c; int i; } u = { 1 }; *x = u.i; }

typedef struct { int all[1 << 20]; } Large;
kernel void large_copy(global int *x) { Large copy = ((global Large *)x)[1]; *x = copy.all[0]; }

kernel void widened(global int *x) { bool b = *x; int4 v = 5; v *= b; *x = v.x; }

kernel void changed_target(global int *x) {
    int n = 0;
    if (n += ({ n = get_local_id(0); 0; })) barrier(CLK_LOCAL_MEM_FENCE);
}")]
extern "OpenCL" {
    fn through_const(x: &Slice<i32>);
    fn early_return(x: &mut Slice<i32>);
    fn dangling(x: &mut Slice<i32>);
    fn from_integer(x: &mut Slice<i32>);
    fn recursive(x: &mut Slice<i32>);
    fn assembly(x: &mut Slice<i32>);
    fn uneven(x: &mut Slice<i32>);
    fn large_copy(x: &mut Slice<i32>);
    fn widened(x: &mut Slice<i32>);
    fn changed_target(x: &mut Slice<i32>);
}

fn main() {}
