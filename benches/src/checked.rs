//! Checked functions, beside the same kernels as `unsafe fn`.

use crate::Outcome;
use crate::measure::{compare, median, medians, print};
use crate::ordinary::{NAMES, TUNED_NAMES, checked, plain, prepare};
use clbind::{DeviceKind, Queue};
use std::cell::RefCell;
use std::time::Instant;

/// The argument that makes this program a process whose first launches are timed.
pub const CHILD: &str = "--first-launches";

/// The kernels that call a function such as `rsqrt`, whose scalar and vector versions may round differently.
const ROUNDED: [&str; 4] = ["n_body", "fft", "attention", "trace_rays"];

fn print_mean(ratios: &[f64]) {
    let mean = ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64;
    println!("\nthe geometric mean: {:.3}x", mean.exp());
}

pub fn run(queue: &Queue) -> Outcome {
    let is_gpu = queue.device().kind() == DeviceKind::Gpu;
    let (side, repeats) = if is_gpu { (8192, 5) } else { (1024, 1) };
    let mut ratios = Vec::new();
    for name in NAMES.into_iter().chain(TUNED_NAMES) {
        let (launch, len) = prepare(queue, name, side)?;
        let [got, expected] = [true, false].map(|is_checked| {
            let mut out = queue.zeros(len)?;
            launch(queue, is_checked, &mut out).and_then(|()| out.to_vec())
        });
        let is_close = |(a, b): (f32, f32)| {
            a.to_bits() == b.to_bits()
                || ROUNDED.contains(&name) && (a - b).abs() <= 1e-4 * b.abs().max(1e3)
        };
        let is_same = got?.into_iter().zip(expected?).all(is_close);
        assert!(is_same, "`{name}` gives another result");
        let out = RefCell::new(queue.zeros(len)?);
        let way = |is_checked| -> Outcome {
            (0..repeats).try_for_each(|_| launch(queue, is_checked, &mut out.borrow_mut()))?;
            Ok(queue.finish()?)
        };
        let rounds = if is_gpu { 21 } else { 101 };
        let times = medians(
            rounds,
            &mut [("", &mut || way(false)), ("", &mut || way(true))],
        )?;
        let each = times.iter().map(|time| time / f64::from(repeats));
        print(name, ["unsafe fn", "checked"].into_iter().zip(each));
        ratios.push(times[1] / times[0]);
    }
    print_mean(&ratios);
    new_lengths(queue)
}

/// No verdict is in the cache, since no length comes twice.
fn new_lengths(queue: &Queue) -> Outcome {
    const ITEMS: usize = 64;
    const BATCH: i32 = 1000;
    let (x, y) = (queue.zeros(ITEMS)?, RefCell::new(queue.zeros(ITEMS)?));
    let way = |is_checked, mut n, by| {
        let (x, y) = (&x, &y);
        move || -> Outcome {
            let y = &mut y.borrow_mut();
            for _ in 0..BATCH {
                n += by;
                match is_checked {
                    true => checked::axpy(queue, ITEMS, y, x, 0.5, n),
                    // SAFETY: there is an element for each work-item.
                    false => unsafe { plain::axpy(queue, ITEMS, y, x, 0.5, n) },
                }?;
            }
            Ok(queue.finish()?)
        }
    };
    compare(
        "a launch of `axpy`",
        51,
        BATCH as usize,
        &mut [
            ("unsafe fn", &mut way(false, 0, 1)),
            ("checked, the same length", &mut way(true, 64, 0)),
            ("checked, a new length each time", &mut way(true, 0, 1)),
        ],
    )
}

/// Prints the seconds of the named kernels' first launches. The first word says which way.
pub fn child(queue: &Queue, words: &[String]) -> Outcome {
    let mut seconds = 0.0;
    for name in &words[1..] {
        let (launch, len) = prepare(queue, name, 64)?;
        let (mut out, start) = (queue.zeros(len)?, Instant::now());
        launch(queue, words[0] == "checked", &mut out)?;
        queue.finish()?;
        seconds += start.elapsed().as_secs_f64();
    }
    print!("{seconds}");
    Ok(())
}

/// With empty caches, in this program's debug build.
pub fn first_launches(_: &Queue) -> Outcome {
    let program = std::env::current_exe()?.with_file_name("../debug/clbind-benches");
    let once = |way, names: &[&str]| -> Outcome<f64> {
        let (mut command, caches) = crate::child::with_empty_caches(&program);
        let printed = command.args([CHILD, way]).args(names).output()?.stdout;
        let _ = std::fs::remove_dir_all(caches);
        Ok(String::from_utf8(printed)?.parse()?)
    };
    let ratio = |names: &[&str]| -> Outcome<f64> {
        let rounds = (0..3).map(|_| Ok([once("plain", names)?, once("checked", names)?]));
        let rounds = rounds.collect::<Outcome<Vec<_>>>()?;
        let times = [0, 1].map(|way| median(rounds.iter().map(|round| round[way]).collect()));
        let title = format!("the first launch of {}", names.join(", "));
        print(&title, ["unsafe fn", "checked"].into_iter().zip(times));
        Ok(times[1] / times[0])
    };
    print_mean(&NAMES.chunks(1).map(ratio).collect::<Outcome<Vec<_>>>()?);
    ratio(&NAMES).map(drop)
}
