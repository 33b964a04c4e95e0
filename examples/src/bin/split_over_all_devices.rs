//! How do I split one job over all devices? Give each a queue and a part, and read only afterwards.

#![forbid(unsafe_code)]

use clbind::{Device, Queue, Result, Slice, kernel};

const LIMIT: u32 = 100_000;

#[kernel(src = "kernel void mark_primes(global uint *is_prime, uint first) {
    uint n = first + get_global_id(0), divisor = 2;
    while (divisor <= n / divisor && n % divisor != 0) divisor++;
    is_prime[get_global_id(0)] = n >= 2 && divisor > n / divisor;
}")]
#[grid(is_prime.len())]
fn mark_primes(is_prime: &mut Slice<u32>, first: u32);

fn main() -> Result<()> {
    let devices = Device::all()?;
    let boundary = |index: usize| LIMIT * index as u32 / devices.len() as u32;
    let mut parts = Vec::new();
    for (index, device) in devices.iter().enumerate() {
        let (queue, first) = (Queue::on(device)?, boundary(index));
        let mut marks = queue.zeros((boundary(index + 1) - first) as usize)?;
        mark_primes(&queue, &mut marks, first)?;
        queue.flush()?; // a driver may otherwise hold the work back until the read
        parts.push((queue, marks));
    }

    let mut total = 0;
    for (queue, marks) in parts {
        let primes = clbind_kernels::sum(&queue, &marks)?;
        println!("{} found {primes} primes", queue.device());
        total += primes;
    }
    assert_eq!(total, 9592);
    Ok(())
}
