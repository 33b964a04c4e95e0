//! Resident memory over long runs.

#![cfg(target_os = "linux")]

use clbind::{ChannelOrder::Rgba, ChannelType::Float, Result, Slice, kernel};
use clbind_tests::{assert_error, in_child, queue};

#[kernel(src = "kernel void add(global uint *x, global const uint *y) { *x += *y; }")]
unsafe extern "OpenCL" {
    #[grid(1)]
    safe fn add(#[len(1)] x: &mut Slice<u32>, #[len(1)] y: &Slice<u32>);
}

fn kib(label: &str) -> i64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(label));
    line.unwrap().trim_end_matches("kB").trim().parse().unwrap()
}

/// Judges the median of five parts of the run. A leak shows in all of them, whereas the pools of the
/// driver and the allocator grow in a few steps.
fn assert_flat(rounds: u32, mut round: impl FnMut(u32) -> Result<()>) {
    let mut growth = [(); 5].map(|()| {
        let before = kib("VmRSS:");
        (0..rounds / 5).try_for_each(&mut round).unwrap();
        kib("VmRSS:") - before
    });
    println!("resident memory grew by {growth:?} KiB over {rounds} rounds");
    growth.sort_unstable();
    assert!(growth[2] < 1024 / 5);
}

#[test]
fn a_million_launches() {
    in_child(&[], || {
        let queue = queue();
        let (mut x, one) = (queue.var(0).unwrap(), queue.var(1).unwrap());
        assert_flat(1_000_000, |round| {
            add(&queue, &mut x, &one)?;
            if round % 100 == 0 {
                queue.finish()
            } else {
                Ok(())
            }
        });
        assert_eq!(x.get().unwrap(), 1_000_000);
    });
}

#[test]
fn ten_thousand_queues_and_buffers() {
    in_child(&[], || {
        let shared = queue().var(1).unwrap();
        assert_flat(10_000, |round| {
            let queue = queue();
            let mut x = queue.upload(&[round; 256])?;
            add(&queue, &mut x.slice_mut(..1)?, &shared)?;
            assert_eq!(x.to_vec()?[0], round + 1);
            Ok(())
        });
    });
}

#[kernel(src = "kernel void count(global uint *x) { x[get_global_id(0)] += 1; }")]
unsafe extern "OpenCL" {
    #[grid(x.len())]
    safe fn count(x: &mut Slice<u32>);
}

/// Lets the process take this much more address space, and no more.
fn allow_mib(more: u64) {
    let bytes = (kib("VmSize:") as u64 + (more << 10)) << 10;
    let limit = libc::rlimit {
        rlim_cur: bytes,
        rlim_max: libc::RLIM_INFINITY,
    };
    // SAFETY: it is given a whole `rlimit`.
    let status = unsafe { libc::setrlimit(libc::RLIMIT_AS, &raw const limit) };
    assert_eq!(status, 0);
}

#[test]
fn copies_and_temporaries_do_not_pile_up() {
    in_child(&[], || {
        let (queue, len) = (queue(), 4 << 20);
        let mut x = queue.zeros(len + 1).unwrap();
        count(&queue, &mut x.slice_mut(1..).unwrap()).unwrap();
        queue.finish().unwrap();
        let before = kib("VmPeak:");
        for _ in 0..100 {
            count(&queue, &mut x.slice_mut(1..).unwrap()).unwrap();
        }
        for _ in 0..100 {
            count(&queue, &mut queue.zeros(len).unwrap()).unwrap();
        }
        assert_eq!(x.slice(..2).unwrap().to_vec().unwrap(), [0, 101]);
        // Over 3 GiB were dropped.
        assert!(kib("VmPeak:") - before < 1 << 20);
    });
}

/// Memory that the host cannot give is an error.
#[test]
fn aborts_without_host_memory() {
    in_child(&[("CLBIND_DEVICE", &"cpu")], || {
        let (queue, host) = (queue(), vec![0u8; 200 << 20]);
        allow_mib(100);
        let image = clbind::Image2d::new(&queue, 4096, 4096, Rgba, Float);
        for outcome in [
            queue.zeros::<u8>(host.len()).map(drop),
            queue.upload(&host).map(drop),
            queue.scratch::<u8>(host.len()).map(drop),
            queue.pinned::<u8>(host.len()).map(drop),
            image.map(drop),
        ] {
            assert_error(
                outcome,
                clbind::ErrorKind::Limit,
                &["the host, which cannot give"],
            );
        }
        assert_eq!(queue.zeros::<u8>(2).unwrap().to_vec().unwrap(), [0; 2]);
    });
}

#[kernel(program = Counter)]
extern "OpenCL" {
    #[grid(1)]
    fn set(x: &mut u32);
}

#[test]
fn three_hundred_reloads() {
    in_child(&[("CLBIND_CACHE", &"off")], || {
        let (queue, file) = (
            queue(),
            std::env::temp_dir().join(format!("clbind-reloads-{}.cl", std::process::id())),
        );
        // A checked program has no comments, so the driver builds only two and the test stays short.
        let edit = |round: u32| {
            let text = format!(
                "/* {round}{} */ kernel void set(global uint *x) {{ *x = {}; }}",
                " ".repeat(20_000),
                round % 2
            );
            std::fs::write(&file, text).unwrap();
        };
        edit(999);
        let (mut counter, mut x) = (
            Counter::load(&queue, clbind::Source::file(&file)).unwrap(),
            0,
        );
        assert_flat(300, |round| {
            edit(round);
            assert!(counter.reload()?);
            counter.set(&queue, &mut x)?;
            assert_eq!(x, round % 2);
            Ok(())
        });
        std::fs::remove_file(file).unwrap();
    });
}
