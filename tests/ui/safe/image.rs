use clbind::{Image2d, kernel};

#[kernel(src = "kernel void k(image2d_t picture) {}")]
unsafe extern "OpenCL" {
    #[grid(1)]
    safe fn k(picture: &Image2d);
}

fn main() {}
