//! One job on two servers of PoCL-Remote, which `scripts/test-remote` has started. With the second server's
//! process id as its argument, it then kills that one.

use clbind::{Device, ErrorKind, Queue, Result, Slice, kernel};
use clbind_kernels::algorithms::{Add, collect, indices, reduce};
use clbind_tests::assert_error;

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

    if let Some(server) = std::env::args().nth(1) {
        let lost = queues[1].upload(&[1])?;
        // SAFETY: it only sends a signal.
        assert_eq!(
            unsafe { libc::kill(server.parse().unwrap(), libc::SIGKILL) },
            0
        );
        let (sender, outcome) = std::sync::mpsc::channel();
        std::thread::spawn(move || sender.send(lost.to_vec().map(|it| it[0])));
        println!(
            "{:?}",
            outcome.recv_timeout(std::time::Duration::from_secs(15))
        );
        println!("{:?}", parts[0].get(7));
    }
    Ok(())
}
