//! How do I write one kernel for many types? Leave a macro open, and make it a Rust generic.

use clbind::{Queue, Result, Scalar, kernel};

#[kernel(file = "kernels/blas.cl", generic(TYPE: Scalar))]
mod blas {}

fn axpy<T: Scalar + From<u16>>(queue: &Queue) -> Result<()> {
    let (x, a): (Vec<T>, T) = ((0..1000).map(T::from).collect(), T::from(3));
    let mut y = queue.upload(&x)?;
    // SAFETY: both buffers have `n` elements.
    unsafe { blas::axpy(queue, x.len(), &mut y, &queue.upload(&x)?, a, 1000) }?;

    let expected: Vec<T> = x.iter().map(|&x| x + a * x).collect();
    assert_eq!(y.to_vec()?, expected);
    let (name, program) = (std::any::type_name::<T>(), blas::program::<T>(queue)?);
    println!(
        "axpy::<{name}> was built with `{}`, and agrees with the host",
        program.options()
    );
    Ok(())
}

pub(crate) fn main() -> Result<()> {
    let queue = Queue::new()?;
    axpy::<f32>(&queue)?;
    axpy::<u32>(&queue)
}
