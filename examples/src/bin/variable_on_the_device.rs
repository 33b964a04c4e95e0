//! How do I keep a variable on the device between launches? Put it in a `Var`.

#![forbid(unsafe_code)]

use clbind::{Queue, Result, Slice, Var, kernel};

#[kernel(src = "
// Takes each number one step along its Collatz sequence, and counts those that moved.
kernel void collatz(global uint *numbers, global uint *steps) {
    uint n = numbers[get_global_id(0)];
    if (n == 1) return;
    numbers[get_global_id(0)] = n % 2 ? 3 * n + 1 : n / 2;
    atomic_inc(steps);
}")]
#[grid(numbers.len())]
fn collatz(numbers: &mut Slice<u32>, steps: &mut Var<u32>);

fn main() -> Result<()> {
    let queue = Queue::new()?;
    let (mut numbers, mut steps) = (queue.upload(&[6, 7, 27])?, queue.var(0)?);
    for _ in 0..200 {
        collatz(&queue, &mut numbers, &mut steps)?; // nothing is copied, and nothing waits
    }
    assert_eq!(steps.get()?, 8 + 16 + 111);
    println!("all reached 1, in {} steps", steps.get()?);
    Ok(())
}
