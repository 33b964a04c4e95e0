//! How do I write one kernel for many types? Leave a macro open, and make it a Rust generic.

#![forbid(unsafe_code)]

use clbind::{Queue, Result, Scalar, kernel};

#[kernel(file = "kernels/blas.cl", generic(TYPE: Scalar), checked)]
mod blas {}

fn axpy<T: Scalar + From<u16>>(queue: &Queue) -> Result<()> {
    let (x, a): (Vec<T>, T) = ((0..1000).map(T::from).collect(), T::from(3));
    let mut y = queue.upload(&x)?;
    blas::axpy(queue, x.len(), &mut y, &queue.upload(&x)?, a, 1000)?;

    let expected: Vec<T> = x.iter().map(|&x| x + a * x).collect();
    assert_eq!(y.to_vec()?, expected);
    println!(
        "axpy::<{}> agrees with the host",
        std::any::type_name::<T>()
    );
    Ok(())
}

pub(crate) fn main() -> Result<()> {
    let queue = Queue::new()?;
    axpy::<f32>(&queue)?;
    axpy::<u32>(&queue)
}
