use clbind::kernel;

#[kernel(generic(const N: usize), export(GROUPS, SQUARE, real, NAME, ORIGIN, AREA, CHOSEN, ID, OPEN, GROUP), src = "
#define GROUP 64
#define SQUARE(x) ((x) * (x))
#define real float
#define NAME \"blur\"
constant int2 ORIGIN = 0;
#define AREA (N * N)
#if N > 4
#define CHOSEN 1
#else
#define CHOSEN 2
#endif
#define ID get_global_id(0)
#define OPEN (
kernel void k(global int *x) { *x = 1; }")]
mod header {}

#[kernel(export(GAIN), src = "#define GAIN 0.5f\nkernel void k(global int *x) { *x = 1; }")]
#[grid(GAIN)]
fn k(x: &mut i32);

#[kernel(program = Loaded, export(GROUP))]
extern "OpenCL" {
    fn k(x: &mut i32);
}

fn main() {}
