//! When is a `safe fn` or an `unsafe fn` still the right choice? Start with a bare `fn`, and change it if
//! clbind refuses the kernel, or if a profile shows that its checks cost too much.

use clbind::{Buffer, Error, ErrorKind, Queue, Result, Slice, kernel};

#[kernel(src = "
kernel void first_zeros(global uint *found, global const int *rows, uint width) {
    global const int *row = (global const int *)((size_t)rows + get_global_id(0) * width * sizeof(int));
    uint i = 0;
    while (i < width && row[i] != 0) i++;
    found[get_global_id(0)] = i;
}

kernel void pick(global float *out, global const float *x, global const uint *indices) {
    out[get_global_id(0)] = x[indices[get_global_id(0)]];
}")]
unsafe extern "OpenCL" {
    /// clbind does not check a kernel that makes a pointer of an integer. But lengths alone make this one safe,
    /// so its author promises that once, and each launch tests the lengths.
    #[grid(found.len())]
    safe fn first_zeros(
        found: &mut Slice<u32>,
        #[len(found.len() * width)] rows: &Slice<i32>,
        width: u32,
    );

    /// As a bare `fn`, it would check each index at each launch. No attribute can speak of what memory
    /// holds, so it cannot be a `safe fn` either.
    ///
    /// # Safety
    /// Each index is less than the length of `x`.
    #[grid(indices.len())]
    unsafe fn pick(
        #[len(indices.len())] out: &mut Slice<f32>,
        x: &Slice<f32>,
        indices: &Slice<u32>,
    );
}

/// Indices that were looked at once, on the host, and never change.
struct Selection {
    indices: Buffer<u32>,
    largest: Option<u32>,
}

impl Selection {
    fn new(queue: &Queue, indices: &[u32]) -> Result<Self> {
        Ok(Self {
            indices: queue.upload(indices)?,
            largest: indices.iter().copied().max(),
        })
    }

    fn apply(&self, queue: &Queue, out: &mut Slice<f32>, x: &Slice<f32>) -> Result<()> {
        if let Some(index) = self.largest.filter(|&index| index as usize >= x.len()) {
            let text = format!("the index {index} is past the {} elements of `x`", x.len());
            return Err(Error::new(ErrorKind::InvalidArgument, text));
        }
        // SAFETY: the largest index is less than the length of `x`.
        unsafe { pick(queue, out, x, &self.indices) }
    }
}

fn main() -> Result<()> {
    let queue = Queue::new()?;
    let (rows, mut found) = (queue.upload(&[5, 0, 7, 1, 2, 3])?, queue.zeros(2)?);
    first_zeros(&queue, &mut found, &rows, 3)?;
    assert_eq!(found.to_vec()?, [1, 3]);
    println!("{}", first_zeros(&queue, &mut found, &rows, 4).unwrap_err());

    let (x, mut out) = (queue.upload(&[0.5, 1.5, 2.5])?, queue.zeros(2)?);
    let selection = Selection::new(&queue, &[2, 0])?;
    selection.apply(&queue, &mut out, &x)?;
    assert_eq!(out.to_vec()?, [2.5, 0.5]);
    println!(
        "{}",
        selection
            .apply(&queue, &mut out, &x.slice(..2)?)
            .unwrap_err()
    );
    Ok(())
}
