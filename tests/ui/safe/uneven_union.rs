use clbind::kernel;

#[kernel(src = "union Any { uchar small; ulong large; }; kernel void k(union Any a) {}")]
mod m {
    unsafe extern "OpenCL" {
        #[grid(1)]
        safe fn k(a: Any);
    }
}

fn main() {}
