#[clbind::kernel(src = "kernel void k(void) {}")]
extern "OpenCL" {
    #[link_name = "k"]
    fn float(#[host] scale: f32);
    #[link_name = "k"]
    fn behind_an_alias(#[host] scale: Real);
    #[link_name = "k"]
    fn both(#[host] #[define(N)] n: u32);
    #[link_name = "k"]
    fn with_a_value(#[host(n)] n: u32);
}

type Real = f32;

fn main() {}
