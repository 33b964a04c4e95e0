//! Checked functions, beside the same kernels as `unsafe fn`.

use crate::Outcome;
use crate::measure::{compare, median, medians, print};
use crate::ordinary::common::{checked, plain};
use crate::ordinary::{Form, Launch, NAMES, TUNED_NAMES, prepare};
use clbind::{DeviceKind, Queue};
use std::cell::RefCell;
use std::time::Instant;

/// The argument that makes this program a process whose first launches are timed.
pub const CHILD: &str = "--first-launches";

/// The kernels that call a function such as `rsqrt`, whose scalar and vector versions may round differently.
const ROUNDED: [&str; 4] = ["n_body", "fft", "attention", "trace_rays"];

pub fn print_mean(ratios: &[f64]) {
    let mean = ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64;
    println!("\nthe geometric mean: {:.3}x", mean.exp());
}

/// The side of the square of numbers that the kernels work on.
pub fn side_for(queue: &Queue) -> usize {
    if queue.device().kind() == DeviceKind::Gpu {
        8192
    } else {
        1024
    }
}

/// Times and prints two forms of a kernel whose result has `len` elements. Returns the second time as a multiple of the first.
pub fn time_forms(
    queue: &Queue,
    name: &str,
    launch: &Launch,
    len: usize,
    forms: [Form; 2],
) -> Outcome<f64> {
    let is_gpu = queue.device().kind() == DeviceKind::Gpu;
    let (rounds, repeats) = if is_gpu { (21, 5) } else { (101, 1) };
    let out = RefCell::new(queue.zeros(len)?);
    let way = |form| -> Outcome {
        (0..repeats).try_for_each(|_| launch(queue, form, &mut out.borrow_mut()))?;
        Ok(queue.finish()?)
    };
    let times = medians(
        rounds,
        &mut [("", &mut || way(forms[0])), ("", &mut || way(forms[1]))],
    )?;
    let each = times.iter().map(|time| time / f64::from(repeats));
    print(name, forms.map(Form::name).into_iter().zip(each));
    Ok(times[1] / times[0])
}

pub fn run(queue: &Queue) -> Outcome {
    let mut ratios = Vec::new();
    for name in NAMES.into_iter().chain(TUNED_NAMES) {
        let (launch, len) = prepare(queue, name, side_for(queue))?;
        let [got, expected] = [Form::Checked, Form::Plain].map(|form| {
            let mut out = queue.zeros(len)?;
            launch(queue, form, &mut out).and_then(|()| out.to_vec())
        });
        let is_close = |(a, b): (f32, f32)| {
            a.to_bits() == b.to_bits()
                || ROUNDED.contains(&name) && (a - b).abs() <= 1e-4 * b.abs().max(1e3)
        };
        let is_same = got?.into_iter().zip(expected?).all(is_close);
        assert!(is_same, "`{name}` gives another result");
        ratios.push(time_forms(
            queue,
            name,
            &launch,
            len,
            [Form::Plain, Form::Checked],
        )?);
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

/// Prints the seconds of the named kernels' first launches. The first word names their form.
pub fn child(queue: &Queue, words: &[String]) -> Outcome {
    let form = Form::ALL.into_iter().find(|it| it.name() == words[0]);
    let form = form.ok_or("there is no such form")?;
    let mut seconds = 0.0;
    for name in &words[1..] {
        let (launch, len) = prepare(
            queue,
            name,
            if TUNED_NAMES.contains(&&**name) {
                512
            } else {
                64
            },
        )?;
        let (mut out, start) = (queue.zeros(len)?, Instant::now());
        launch(queue, form, &mut out)?;
        queue.finish()?;
        seconds += start.elapsed().as_secs_f64();
    }
    print!("{seconds}");
    Ok(())
}

/// Times and prints the first launches of some kernels in two forms, with empty caches, in this program's debug build. Returns the
/// second time as a multiple of the first.
pub fn time_first_launches(names: &[&str], forms: [Form; 2]) -> Outcome<f64> {
    let program = std::env::current_exe()?.with_file_name("../debug/clbind-benches");
    let once = |form: Form| -> Outcome<f64> {
        let (mut command, caches) = crate::child::with_empty_caches(&program);
        let printed = command
            .args([CHILD, form.name()])
            .args(names)
            .output()?
            .stdout;
        let _ = std::fs::remove_dir_all(caches);
        Ok(String::from_utf8(printed)?.parse()?)
    };
    let rounds = (0..3).map(|_| Ok([once(forms[0])?, once(forms[1])?]));
    let rounds = rounds.collect::<Outcome<Vec<_>>>()?;
    let times = [0, 1].map(|way| median(rounds.iter().map(|round| round[way]).collect()));
    let title = format!("the first launch of {}", names.join(", "));
    print(&title, forms.map(Form::name).into_iter().zip(times));
    Ok(times[1] / times[0])
}

pub fn first_launches(_: &Queue) -> Outcome {
    let ratio = |names: &[&str]| time_first_launches(names, [Form::Plain, Form::Checked]);
    print_mean(&NAMES.chunks(1).map(ratio).collect::<Outcome<Vec<_>>>()?);
    ratio(&NAMES).map(drop)
}
