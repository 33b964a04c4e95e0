//! clbind from end to end: one generic kernel for several types, then a picture.

#![forbid(unsafe_code)]

mod mandelbrot;
mod one_kernel_many_types;

fn main() -> clbind_examples::Outcome {
    let device = clbind::Device::best()?;
    println!(
        "device: {device} ({:?}, {})",
        device.kind(),
        device.platform()
    );
    one_kernel_many_types::main()?;
    mandelbrot::main()
}
