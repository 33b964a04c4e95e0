//! Each line that ends in `// error: ...` must get an error with those words, and no other line any.

use clbind::{Buffer, Queue, Slice, kernel};

#[kernel(src = "kernel void paint(global int *image) { *image = 255; }")]
unsafe fn paint(image: &mut Buffer<u8>); // error: but `u8` is 1 byte

#[kernel(src = "kernel void paint(global int *image) { *image = 255; }")]
mod inferred {}

#[kernel(src = "kernel void good(global int *x) {} kernel void bad(int n) {}")]
unsafe extern "OpenCL" {
    unsafe fn bad(n: f32); // error: `n` is `int` on the device
    #[grid(x.len())]
    safe fn good(x: &mut Slice<i32>);
}

#[kernel(src = "kernel void typo(global int *x) { *x = y; }")] // error: nothing declares `y`
mod misspelt {}

fn main() -> clbind::Result<()> {
    let queue = Queue::new()?;
    let (mut bytes, mut ints) = (queue.zeros::<u8>(4)?, queue.zeros::<i32>(1)?);
    unsafe { paint(&queue, 1, &mut bytes) }?;
    unsafe { inferred::paint(&queue, 1, &mut ints) }?;
    unsafe { inferred::paint(&queue, 1, &mut bytes) }?; // error: Slice<i32>
    good(&queue, &mut ints)?;
    good(&queue, &mut bytes) // error: Buffer<u8>
}
