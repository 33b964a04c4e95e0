//! Each line that ends in `// error: ...` must get an error with those words, and no other line any.

use clbind::{Buffer, Function, Queue, Slice, Source, function, kernel};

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

#[function(expr = "x + y")] // error: nothing declares `y`
fn careless(x: i32) -> i32;

#[function(expr = "x * x")]
fn square<T: clbind::Scalar>(x: T) -> T;

#[derive(Clone, Copy, clbind::DeviceType)]
#[repr(C)]
struct Size {
    w: u32,
}

#[kernel(program = Loaded, named_arguments)]
extern "OpenCL" {
    #[grid(size.w * rows)]
    fn map<F: Function<(i32,), Output = i32>>(x: &mut Slice<i32>, size: Size, #[host] rows: usize);
    fn count(n: usize); // error: `usize` cannot cross
}

fn new_forms(queue: &Queue, x: &mut Slice<i32>, size: Size) -> clbind::Result<()> {
    let loaded = Loaded::load(queue, Source::text(""))?;
    loaded.map::<square>(queue, x, size, 1)?;
    map { x, size, rows: 1 }.launch::<careless>(&loaded, queue)
}

fn main() -> clbind::Result<()> {
    let queue = Queue::new()?;
    let (mut bytes, mut ints) = (queue.zeros::<u8>(4)?, queue.zeros::<i32>(1)?);
    unsafe { paint(&queue, 1, &mut bytes) }?;
    unsafe { inferred::paint(&queue, 1, &mut ints) }?;
    unsafe { inferred::paint(&queue, 1, &mut bytes) }?; // error: Slice<i32>
    good(&queue, &mut ints)?;
    good(&queue, &mut bytes) // error: Buffer<u8>
}
