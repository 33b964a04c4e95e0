//! How do I pass one value in and read it back? Declare the pointer as a plain `&mut`.

#![forbid(unsafe_code)]

use clbind::{Queue, Result, kernel};

#[kernel(src = "kernel void add(global int *counter, int step) { *counter += step; }")]
#[grid(1)]
fn add(counter: &mut i32, step: i32);

fn main() -> Result<()> {
    let mut count = 41;
    add(&Queue::new()?, &mut count, 1)?; // copied in, and copied back before this returns
    assert_eq!(count, 42);
    println!("the count is {count}");
    Ok(())
}
