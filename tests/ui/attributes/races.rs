use clbind::kernel;

#[kernel(src = "kernel void k(global int *x) { *x = 1; }")]
unsafe extern "OpenCL" {
    #[races(deny)]
    unsafe fn k(x: &mut i32);

    #[races(forbid)]
    #[link_name = "k"]
    fn misspelt(x: &mut i32);

    #[races(deny)]
    #[races(allow)]
    #[link_name = "k"]
    fn twice(x: &mut i32);
}

#[kernel(src = "kernel void k(global int *x) { *x = 1; }", races(deny))]
mod unchecked {}

#[kernel(src = "kernel void k(global int *x) { *x = 1; }", checked, races = "deny")]
mod assigned {}

fn main() {}
