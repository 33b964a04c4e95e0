use clbind::kernel;

#[kernel(src = "kernel void k(global int *x) { *x = 1; }")]
extern "OpenCL" {
    #[grid(groups(4))]
    fn k(x: &mut i32);

    #[grid(groups(4), local(2), round_up)]
    #[link_name = "k"]
    fn rounded(x: &mut i32);

    #[grid(groups(4), 8, local(2, 2))]
    #[link_name = "k"]
    fn mixed(x: &mut i32);

    #[grid(groups(4, 4), local(2))]
    #[link_name = "k"]
    fn other_dimensions(x: &mut i32);
}

fn main() {}
