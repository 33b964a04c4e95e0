//! What is `uint4` on the host? `Uint4`, with the device's size and alignment.

#![forbid(unsafe_code)]

use clbind::{Queue, Result, Slice, Uint4, kernel};

#[kernel(
    src = "kernel void reverse_and_add(global uint4 *vectors, uint4 offset) {
    vectors[get_global_id(0)] = vectors[get_global_id(0)].wzyx + offset;
}"
)]
#[grid(vectors.len())]
fn reverse_and_add(vectors: &mut Slice<Uint4>, offset: Uint4);

fn main() -> Result<()> {
    let queue = Queue::new()?;
    let mut vectors = queue.upload(&[Uint4::new(1, 2, 3, 4), [5, 6, 7, 8].into()])?;
    reverse_and_add(&queue, &mut vectors, Uint4::splat(10))?;
    let first = vectors.to_vec()?[0];
    assert_eq!(
        (first.x, first[3], first * 2),
        (14, 11, Uint4::new(28, 26, 24, 22))
    );

    // Plain numbers pass as vectors through a cast, which checks that they come in fours.
    let mut numbers = queue.upload(&[1u32, 2, 3, 4])?;
    reverse_and_add(&queue, &mut numbers.cast_mut()?, Uint4::default())?;
    assert_eq!(numbers.to_vec()?, [4, 3, 2, 1]);
    println!("the first vector is {first:?}");
    Ok(())
}
