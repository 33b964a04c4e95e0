use clbind::{Slice, kernel};

#[kernel(src = "
kernel void k(global int *out, global const int *a, int n) { *out = *a; }
kernel void mixed(global int *out, global const float *a) { *out = *a; }
kernel void fixed(global int *out, constant int *a) { *out = *a; }")]
unsafe extern "OpenCL" {
    #[grid(1)]
    safe fn k(#[len(1)] out: &mut Slice<i32>, #[len(1)] #[same_as(out)] a: &Slice<i32>, n: i32);

    #[link_name = "k"]
    fn misspelt(out: &mut Slice<i32>, #[same_as(outt)] a: &Slice<i32>, n: i32);

    #[link_name = "k"]
    fn backwards(#[same_as(a)] out: &mut Slice<i32>, a: &Slice<i32>, n: i32);

    #[link_name = "k"]
    fn itself(out: &mut Slice<i32>, #[same_as(a)] a: &Slice<i32>, n: i32);

    #[link_name = "k"]
    fn number(out: &mut Slice<i32>, a: &Slice<i32>, #[same_as(out)] n: i32);

    #[link_name = "k"]
    fn malformed(out: &mut Slice<i32>, #[same_as = "out"] a: &Slice<i32>, n: i32);

    fn mixed(out: &mut Slice<i32>, #[same_as(out)] a: &Slice<f32>);

    fn fixed(out: &mut Slice<i32>, #[same_as(out)] a: &Slice<i32>);
}

fn main() {}
