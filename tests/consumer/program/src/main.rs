//! Runs a generic kernel of its own, a library's, and one of clbind-kernels. It also uses opencl3, on which it
//! does not depend itself.

use clbind::{Queue, Result, Scalar, Slice, kernel};
use library::{Sample, weights};

#[kernel(src = "kernel void square(global T *x) { x[get_global_id(0)] *= x[get_global_id(0)]; }")]
unsafe extern "OpenCL" {
    #[grid(x.len())]
    safe fn square<T: Scalar>(x: &mut Slice<T>);
}

fn total<T: Scalar>(queue: &Queue, factor: T) -> Result<T> {
    let samples = queue.upload(&[1, 2].map(|count| Sample { channel: 0, count }))?;
    let (mut x, mode) = (queue.zeros(2)?, weights::Mode::KEEP);
    weights::weigh(queue, &mut x, &samples, weights::Setting { factor, mode })?;
    // SAFETY: there is one work-item for each element.
    unsafe { weights::r#gen(queue, x.len(), &mut x) }?;
    square(queue, &mut x)?;
    clbind_kernels::sum(queue, &x)
}

fn square_with_opencl3(queue: &Queue) -> std::result::Result<[u32; 2], Box<dyn std::error::Error>> {
    use clbind::opencl3::command_queue::CommandQueue;
    use clbind::opencl3::types::CL_BLOCKING;

    let mut buffer = queue.upload(&[3, 4])?.into_opencl3()?;
    square(queue, &mut queue.view_opencl3_mut(&mut buffer)?)?;
    let commands = CommandQueue::try_from(queue)?;
    let mut squares = [0; 2];
    // SAFETY: the read blocks, and both sides have two elements.
    unsafe { commands.enqueue_read_buffer(&buffer, CL_BLOCKING, 0, &mut squares, &[]) }?;
    Ok(squares)
}

#[cfg(feature = "default")]
fn run_checked(queue: &Queue) -> Result<()> {
    use clbind_kernels::algorithms::{Max, reduce};

    #[kernel(src = "kernel void ramp(global int *x) { x[get_global_id(0)] = get_global_id(0); }")]
    fn ramp(x: &mut Slice<i32>);

    let mut x = queue.zeros(3)?;
    ramp(queue, 3, &mut x)?;
    assert_eq!(reduce(queue, &x, 0, Max)?, 2);
    ramp(queue, 4, &mut x)?;
    assert_eq!(x.to_vec().unwrap_err().kind(), clbind::ErrorKind::Fault);
    print!("with checks, ");
    Ok(())
}

fn main() -> Result<()> {
    let queue = Queue::new()?;
    assert_eq!((total(&queue, 3u32)?, total(&queue, 0.5f32)?), (65, 6.25));
    assert_eq!(square_with_opencl3(&queue).unwrap(), [9, 16]);
    #[cfg(feature = "default")]
    run_checked(&queue)?;
    println!("the kernels ran");
    Ok(())
}
