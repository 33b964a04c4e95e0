//! Fences and timing.

use clbind::{Error, ErrorKind, Queue, Result, Slice, kernel};
use clbind_tests::{assert_error, is_simulated, queue};
use std::sync::{Arc, Mutex, mpsc};
use std::task::{Wake, Waker};
use std::time::{Duration, Instant};

#[kernel(src = "kernel void spin(global uint *x, uint rounds) {
    uint noise = 1;
    for (uint i = 0; i < rounds; i++) noise = noise * noise + 2 * i + 2;
    *x += noise != 0;
}")]
unsafe extern "OpenCL" {
    #[grid(1)]
    safe fn spin(#[len(1)] x: &mut Slice<u32>, rounds: u32);
}

fn rounds(queue: &Queue) -> u32 {
    if is_simulated(queue) { 1000 } else { 5_000_000 }
}

#[test]
fn a_fence_completes_after_the_work_before_it() -> Result<()> {
    let queue = queue();
    let mut x = queue.var(0)?;
    spin(&queue, &mut x, rounds(&queue))?;
    let fence = queue.fence()?;
    fence.wait()?;
    assert!(fence.is_complete()?);
    pollster::block_on(fence)?;
    pollster::block_on(async {
        for _ in 0..10 {
            spin(&queue, &mut x, rounds(&queue))?;
            let mut fence = queue.fence()?;
            (&mut fence).await?;
            fence.wait()?;
        }
        assert_eq!(x.get()?, 11);
        Ok(())
    })
}

#[test]
fn a_pending_fence_may_be_dropped() -> Result<()> {
    let queue = queue();
    let mut x = queue.var(0)?;
    spin(&queue, &mut x, rounds(&queue))?;
    let mut context = std::task::Context::from_waker(std::task::Waker::noop());
    let _ = std::pin::pin!(queue.fence()?).poll(&mut context);
    assert_eq!(x.get()?, 1);
    Ok(())
}

#[test]
fn timed_counts_the_devices_work_and_keeps_order() -> Result<()> {
    let queue = queue();
    let mut x = queue.var(0)?;
    spin(&queue, &mut x, rounds(&queue))?;
    assert_eq!(queue.timed(|| Ok(()))?, Duration::ZERO);
    let (start, mut inner) = (Instant::now(), Duration::ZERO);
    let outer = queue.timed(|| {
        spin(&queue, &mut x, rounds(&queue))?;
        inner = queue.timed(|| spin(&queue, &mut x, rounds(&queue)))?;
        assert_eq!(x.get()?, 3);
        Ok(())
    })?;
    assert!(Duration::ZERO < inner && inner < outer && outer < 2 * start.elapsed());
    let failed = queue.timed(|| Err(Error::new(ErrorKind::Limit, "stop")));
    assert_error(failed, ErrorKind::Limit, &["stop"]);
    Ok(())
}

#[test]
fn a_waker_may_drop_its_task_and_so_wait_for_the_queue() -> Result<()> {
    struct Task(Mutex<Option<clbind::Event>>, mpsc::Sender<()>);
    impl Wake for Task {
        fn wake(self: Arc<Self>) {
            drop(self.0.lock().unwrap().take());
            self.1.send(()).unwrap();
        }
    }

    let (queue, (sender, woken)) = (queue(), mpsc::channel());
    let mut x = queue.var(0)?;
    spin(&queue, &mut x, 10 * rounds(&queue))?;
    let task = Arc::new(Task(Mutex::new(Some(queue.fence()?)), sender));
    let (waker, mut slot) = (Waker::from(Arc::clone(&task)), task.0.lock().unwrap());
    let poll =
        std::pin::pin!(slot.as_mut().unwrap()).poll(&mut std::task::Context::from_waker(&waker));
    spin(&queue, &mut x, rounds(&queue))?;
    drop((x, queue, slot));
    assert!(poll.is_ready() || woken.recv_timeout(Duration::from_secs(120)).is_ok());
    Ok(())
}

#[kernel(src = "kernel void put(global int *x, int at) { x[at] = 1; }")]
#[grid(1)]
fn put(x: &mut Slice<i32>, at: i32);

#[test]
fn a_wait_with_a_timeout_ends_with_the_work_and_returns_its_fault() -> Result<()> {
    let queue = queue();
    let mut x = queue.zeros(1)?;
    put(&queue, &mut x, 0)?;
    let fence = queue.fence()?;
    assert!(fence.wait_timeout(Duration::MAX)?);
    assert!(fence.wait_timeout(Duration::ZERO)?);
    let outcome = put(&queue, &mut x, 1).and_then(|()| queue.fence()?.wait_timeout(Duration::MAX));
    assert_error(outcome, ErrorKind::Fault, &["`x[1]`"]);
    assert_eq!(x.to_vec()?, [1]);
    Ok(())
}
