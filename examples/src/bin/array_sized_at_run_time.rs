//! How do I size a kernel's array at run time, or give each work-item scratch memory?
//!
//! OpenCL C has no arrays of variable length, so there are three ways. Each here holds a window, to
//! find its median.

#![forbid(unsafe_code)]

use clbind::{Local, Queue, Result, Slice, kernel};

#[kernel(file = "kernels/median.cl")]
extern "OpenCL" {
    /// A private array is the fastest, but each distinct width is a build.
    #[grid(out.len())]
    fn in_private(out: &mut Slice<i32>, x: &Slice<i32>, #[define(WIDTH)] width: u32);

    /// Local memory needs one build, but a work-group has only some tens of kilobytes.
    #[grid(out.len())]
    fn in_local(out: &mut Slice<i32>, x: &Slice<i32>, width: u32, room: Local<i32>);

    /// Global memory is the slowest, and has any size.
    #[grid(out.len())]
    fn in_global(out: &mut Slice<i32>, x: &Slice<i32>, width: u32, room: &mut Slice<i32>);
}

fn main() -> Result<()> {
    let queue = Queue::new()?;
    let (x, width) = (queue.upload(&[1, 9, 2, 3, -8, 4])?, std::hint::black_box(3));
    let mut outs = [queue.zeros(4)?, queue.zeros(4)?, queue.zeros(4)?];
    in_private(&queue, &mut outs[0], &x, width)?;
    in_local(
        &queue,
        &mut outs[1],
        &x,
        width,
        Local::per_item(width as usize),
    )?;
    in_global(
        &queue,
        &mut outs[2],
        &x,
        width,
        &mut queue.scratch(4 * width as usize)?,
    )?;
    for out in outs {
        assert_eq!(out.to_vec()?, [2, 3, 2, 3]);
    }
    println!("all three ways give the same medians");
    Ok(())
}
