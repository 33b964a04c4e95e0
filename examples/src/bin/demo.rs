//! clbind from end to end: one generic kernel for two types, then a picture.

use clbind::{Float2, Grid, Queue, Scalar, kernel};
use clbind_examples::{Outcome, save_png};

#[kernel(file = "kernels/blas.cl", generic(TYPE: Scalar))]
mod blas {}

#[kernel(file = "kernels/mandelbrot.cl", define(MAX_STEPS = 400))]
mod fractal {}

fn axpy<T: Scalar + From<u16>>(queue: &Queue) -> Outcome {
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

fn mandelbrot(queue: &Queue, path: &str) -> Outcome {
    let size @ [width, height] = [900, 600];
    let mut rgba = queue.zeros::<u8>(4 * width * height)?;
    let (grid, centre) = (Grid::new(size).round_up(), Float2::new(-0.6, 0.0));
    // SAFETY: there are four bytes for each pixel, and the kernel ignores the extra items.
    unsafe {
        fractal::mandelbrot(
            queue,
            grid,
            &mut rgba,
            width as u32,
            height as u32,
            centre,
            3.6,
        )
    }?;

    // The set's area is about 1.51, and the picture's 3.6 by 2.4.
    let rgba = rgba.to_vec()?;
    let black = rgba
        .chunks(4)
        .filter(|pixel| *pixel == [0, 0, 0, 255])
        .count();
    let area = 3.6 * 2.4 * black as f64 / (width * height) as f64;
    assert!((area - 1.51).abs() < 0.03, "{area}");
    save_png(path, size, &rgba)?;
    println!("drew the Mandelbrot set, of area {area:.2}, in {path}");
    Ok(())
}

fn main() -> Outcome {
    let queue = Queue::new()?;
    let device = queue.device();
    println!(
        "device: {device} ({:?}, {})",
        device.kind(),
        device.platform()
    );
    axpy::<f32>(&queue)?;
    axpy::<u32>(&queue)?;
    mandelbrot(
        &queue,
        &std::env::args().nth(1).unwrap_or("mandelbrot.png".into()),
    )
}
