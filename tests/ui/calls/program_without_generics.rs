#[clbind::kernel(src = "kernel void fill(global TYPE *x) {}")]
mod m {
    unsafe extern "OpenCL" {
        pub unsafe fn fill<TYPE: Scalar>(x: &mut Slice<TYPE>);
    }
}

fn main() -> clbind::Result<()> {
    m::program(&clbind::Queue::new()?).map(drop)
}
