//! How does a program on opencl3 adopt `#[kernel]` for one kernel? It converts its queue once, and lends its
//! buffers to each launch. Its context, its queue, its buffers and its other kernels stay as they are.

use clbind::opencl3::command_queue::CommandQueue;
use clbind::opencl3::context::Context;
use clbind::opencl3::device::Device;
use clbind::opencl3::kernel::{ExecuteKernel, Kernel};
use clbind::opencl3::memory::{Buffer, CL_MEM_READ_ONLY, CL_MEM_READ_WRITE};
use clbind::opencl3::program::Program;
use clbind::opencl3::types::CL_BLOCKING;
use clbind::{Queue, Slice, kernel};
use clbind_examples::Outcome;
use std::ptr::null_mut;

const RAMP: &str = "kernel void ramp(global float *y) { y[get_global_id(0)] = get_global_id(0); }";

#[kernel(
    src = "kernel void axpy(global float *y, global const float *x, float a) {
    y[get_global_id(0)] += a * x[get_global_id(0)];
}"
)]
#[grid(y.len())]
fn axpy(y: &mut Slice<f32>, x: &Slice<f32>, a: f32);

fn main() -> Outcome {
    // Any device of opencl3's will do. This one follows CLBIND_DEVICE, as in the other examples.
    let device = Device::from(&clbind::Device::best()?);
    let context = Context::from_device(&device)?;
    let commands = CommandQueue::create_default(&context, 0)?;
    let program = Program::create_and_build_from_source(&context, RAMP, "")?;
    let ramp = Kernel::create(&program, "ramp")?;

    // SAFETY: the buffer has no host memory.
    let mut x = unsafe { Buffer::<f32>::create(&context, CL_MEM_READ_ONLY, 4, null_mut()) }?;
    // SAFETY: the buffer has no host memory.
    let mut y = unsafe { Buffer::<f32>::create(&context, CL_MEM_READ_WRITE, 4, null_mut()) }?;
    // SAFETY: the write blocks. `ramp` takes one buffer of floats, which has an element for each work-item.
    unsafe {
        commands.enqueue_write_buffer(&mut x, CL_BLOCKING, 0, &[10.0, 20.0, 30.0, 40.0], &[])?;
        ExecuteKernel::new(&ramp)
            .set_arg(&y)
            .set_global_work_size(4)
            .enqueue_nd_range(&commands)?;
    }

    // This is all that is new. Both crates now feed one queue, so `axpy` runs after `ramp`.
    let queue = Queue::try_from(&commands)?;
    axpy(
        &queue,
        &mut queue.view_opencl3_mut(&mut y)?,
        &queue.view_opencl3(&x)?,
        2.0,
    )?;
    // An index out of bounds would be returned here. opencl3's read cannot tell of one.
    queue.finish()?;

    let mut result = [0.0; 4];
    // SAFETY: the read blocks.
    unsafe { commands.enqueue_read_buffer(&y, CL_BLOCKING, 0, &mut result, &[]) }?;
    assert_eq!(result, [20.0, 41.0, 62.0, 83.0]);
    println!("opencl3 read {result:?}");
    Ok(())
}
