#[clbind::kernel(src = include_str!("kernels/blur.cl"))]
mod included {}

#[clbind::kernel(src = include_str!(concat!(env!("OUT_DIR"), "/made.cl")))]
mod made {}

#[clbind::kernel(file = ["a.cl", concat!(env!("CARGO_MANIFEST_DIR"), "/kernels/b.cl")])]
mod listed {}

#[clbind::kernel(file = std::env!("KERNEL_PATH"))]
mod from_the_environment {}

#[clbind::kernel(src = "", include = [env!("OUT_DIR")])]
mod folder {}

#[clbind::kernel(src = concat!("kernel void k(void) ", "{}"))]
mod joined {}

fn main() {}
