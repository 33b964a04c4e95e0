//! Runs a generic kernel of its own, a library's, and one of clbind-kernels.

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
    #[cfg(feature = "default")]
    run_checked(&queue)?;
    println!("the kernels ran");
    Ok(())
}
