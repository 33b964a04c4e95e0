//! One job on two servers of PoCL-Remote, which `scripts/test-remote` has started. It then kills the second,
//! whose process id is its argument.

use clbind::{Device, ErrorKind, Queue, Result, Slice, kernel};
use clbind_kernels::algorithms::{Add, collect, indices, reduce};
use clbind_tests::assert_error;
use std::time::Duration;

#[kernel(src = "kernel void look_up(global uint *x, global const uint *table) {
    x[get_global_id(0)] = table[x[get_global_id(0)]];
}")]
#[grid(x.len())]
fn look_up(x: &mut Slice<u32>, table: &Slice<u32>);

fn main() -> Result<()> {
    let devices = Device::all()?;
    assert_eq!(devices.len(), 2);
    assert_ne!(devices[0].to_string(), devices[1].to_string());
    let queues = [Queue::on(&devices[0])?, Queue::on(&devices[1])?];
    let squares = queues[0].upload(&Vec::from_iter((0..1000).map(|i| i * i)))?;
    let all = collect(&queues[0], indices(1000))?;

    let mut parts = Vec::new();
    for (queue, half) in queues.iter().zip([0..500, 500..1000]) {
        let mut x = all.slice(half)?.to_buffer(queue)?;
        look_up(queue, &mut x, &squares.to_buffer(queue)?)?;
        queue.flush()?;
        parts.push(x);
    }
    let total = |i: usize| reduce(&queues[i], &parts[i], 0, Add);
    assert_eq!(total(0)? + total(1)?, 332_833_500);

    look_up(&queues[1], &mut parts[1], &queues[1].zeros(3)?)?;
    assert_error(
        parts[1].to_vec(),
        ErrorKind::Fault,
        &["`table` has 3 elements"],
    );
    println!("the job ran on {} and {}", devices[0], devices[1]);

    let server = std::env::args().nth(1).and_then(|id| id.parse().ok());
    let (lost, (sender, outcome)) = (queues[1].upload(&[1])?, std::sync::mpsc::channel());
    // SAFETY: it only sends a signal.
    let status = unsafe { libc::kill(server.expect("a process id"), libc::SIGKILL) };
    assert_eq!(status, 0);
    std::thread::sleep(Duration::from_millis(200));
    std::thread::spawn(move || sender.send(lost.to_vec()));
    assert_eq!(parts[0].get(7)?, 49);
    assert!(!matches!(
        outcome.recv_timeout(Duration::from_secs(1)),
        Ok(Ok(_))
    ));
    println!("the first server outlived the second");
    // The drop of the second queue would wait for its server.
    std::process::exit(0)
}
