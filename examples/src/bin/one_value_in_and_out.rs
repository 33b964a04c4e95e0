//! How do I pass one value in and read it back? Declare the pointer as a plain `&mut`.

use clbind::{Queue, Result, kernel};

#[kernel(src = "kernel void add(global int *counter, int step) { *counter += step; }")]
unsafe extern "OpenCL" {
    #[grid(1)]
    safe fn add(#[len(1)] counter: &mut i32, step: i32);
}

fn main() -> Result<()> {
    let mut count = 41;
    add(&Queue::new()?, &mut count, 1)?; // copied in, and copied back before this returns
    assert_eq!(count, 42);
    println!("the count is {count}");
    Ok(())
}
