#[clbind::kernel(src = "
    typedef struct { int w; float gain; } Size;
    typedef union { int whole; char part; } Either;
    kernel void by_value(Size size) {}
    kernel void by_pointer(global const Size *size) {}
    kernel void either(Either size) {}")]
mod k {
    unsafe extern "OpenCL" {
        #[grid(size.width)]
        fn by_value(size: Size);
        #[link_name = "by_value"]
        #[grid(size.gain)]
        fn float(size: Size);
        #[grid(size.w)]
        fn by_pointer(size: &Slice<Size>);
        #[grid(size.whole)]
        unsafe fn either(size: Either);
    }
}

fn main() {}
