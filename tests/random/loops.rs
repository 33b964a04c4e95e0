//! Launches kernels with loops of many shapes on Oclgrind, in the lean variant and in the full one.
//!
//! Only the lean variant's checks are widened, merged, hoisted and deferred. Both variants must give the same result or the
//! same fault, and Oclgrind must find no invalid access.

use crate::loop_shapes::{self, Parameters};
use clbind::{Buffer, DeviceType, ErrorKind, Int4, Queue, Result, Slice, Source, kernel};
use clbind_checker::check_and_observe;
use clbind_model::checks::Variant;
use clbind_syntax::{Input, NoFiles, Request, parse};
use fastrand::Rng;
use std::fmt::Debug;
use std::ops::Range;
use std::process::Command;

/// Tried for each kernel.
const LAUNCHES: usize = 12;

/// Each of these must change some kernel.
const PASSES: [&str; 7] = [
    "widen_checks",
    "merge_checks",
    "hoist_loads",
    "version_loops",
    "exit_at_faults",
    "unroll_checked_loops",
    "defer_faults",
];

/// The effects of the passes are counted in no more kernels than this.
const OBSERVED_KERNELS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
#[repr(C)]
struct Item {
    key: i32,
    low: i16,
    tag: [u8; 2],
    next: i32,
}

#[kernel(program = Loops)]
extern "OpenCL" {
    fn k(
        out: &mut Slice<i32>,
        x: &mut Slice<i32>,
        bytes: &mut Slice<u8>,
        items: &mut Slice<Item>,
        quads: &mut Slice<Int4>,
        p: &Slice<i32>,
        n: i32,
    );
}

/// A buffer of which a kernel is lent a part.
struct Lent<T: DeviceType> {
    buffer: Buffer<T>,
    initial: Vec<T>,
    range: Range<usize>,
}

impl<T: DeviceType + Debug + PartialEq> Lent<T> {
    /// Makes a buffer with `margin` elements on each side of the `length` that are lent.
    fn new(queue: &Queue, length: usize, margin: usize, make: impl FnMut() -> T) -> Result<Self> {
        let initial = Vec::from_iter(std::iter::repeat_with(make).take(length + 2 * margin));
        Ok(Self {
            buffer: queue.upload(&initial)?,
            initial,
            range: margin..margin + length,
        })
    }

    /// Returns what the lent part holds as text, and panics if the rest has changed.
    fn contents(&self) -> Result<String> {
        let all = self.buffer.to_vec()?;
        let Range { start, end } = self.range;
        assert!(
            all[..start] == self.initial[..start] && all[end..] == self.initial[end..],
            "the kernel wrote outside its view"
        );
        Ok(format!("{:?}", &all[start..end]))
    }
}

/// Launches a kernel with random memory, and returns its results or its fault as text.
fn launch(queue: &Queue, program: &Loops, rng: &mut Rng, margin: usize) -> Result<String> {
    let mut lengths = [(); 4].map(|()| rng.usize(12..48));
    match rng.u8(..12) {
        0 | 1 => lengths[rng.usize(..4)] = 0,
        2..5 => lengths[rng.usize(..4)] = rng.usize(4..12),
        _ => {}
    }
    let parameters = Parameters::random(rng);
    let p = queue.upload(&parameters.0)?;
    let mut out = queue.zeros(2)?;
    let mut x = Lent::new(queue, lengths[0], margin, || loop_shapes::index(rng))?;
    let mut bytes = Lent::new(queue, lengths[1], margin, || rng.u8(..8))?;
    let mut items = Lent::new(queue, lengths[2], margin, || Item {
        key: loop_shapes::index(rng),
        low: rng.i16(0..8),
        tag: [rng.u8(..8), rng.u8(..8)],
        next: loop_shapes::index(rng) - 1,
    })?;
    let mut quads = Lent::new(queue, lengths[3], margin, || {
        Int4::from([(); 4].map(|()| loop_shapes::index(rng)))
    })?;
    let launched = program.k(
        queue,
        1,
        &mut out,
        &mut x.buffer.slice_mut(x.range.clone())?,
        &mut bytes.buffer.slice_mut(bytes.range.clone())?,
        &mut items.buffer.slice_mut(items.range.clone())?,
        &mut quads.buffer.slice_mut(quads.range.clone())?,
        &p,
        4,
    );
    let finished = launched.and_then(|()| queue.finish());
    let memory = [
        x.contents()?,
        bytes.contents()?,
        items.contents()?,
        quads.contents()?,
    ];
    let outcome = match finished {
        Ok(()) => format!("@result {:?} {}", out.to_vec()?, memory.join(" ")),
        Err(error) if error.kind() == ErrorKind::Fault => format!("@fault {error}"),
        Err(error) => return Err(error),
    };
    Ok(format!("lengths {lengths:?}, {parameters:?}\n{outcome}"))
}

/// Writes the outcome of each launch to stderr, after what Oclgrind writes there.
pub fn run(seeds: Range<u64>) -> Result<()> {
    let queue = Queue::new()?;
    assert!(clbind_tests::is_simulated(&queue));
    for seed in seeds {
        let rng = &mut Rng::with_seed(seed);
        let text = loop_shapes::source(rng);
        eprintln!("@kernel of seed {seed}:\n{text}");
        // Oclgrind runs some optimised code wrongly.
        let program = Loops::load(&queue, Source::text(text).options("-cl-opt-disable"))?;
        let margin = if rng.u8(..4) == 0 { 3 } else { 0 };
        for _ in 0..LAUNCHES {
            eprintln!("@launch");
            eprintln!("{}", launch(&queue, &program, rng, margin)?);
        }
    }
    Ok(())
}

/// Runs the launches in a process with this value of `CLBIND_DEBUG`, and returns its stderr.
fn report(debug: &str) -> String {
    let mut command = Command::new("oclgrind");
    command.arg(std::env::current_exe().unwrap());
    command.args(std::env::args().skip(1)).envs([
        (crate::CHILD, "1"),
        ("CLBIND_DEVICE", "oclgrind"),
        ("CLBIND_CACHE", "off"),
        ("CLBIND_DEBUG", debug),
    ]);
    let output = command.output().unwrap();
    let report = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success(),
        "{}",
        report.rsplit("@kernel").next().unwrap()
    );
    report.into_owned()
}

/// For each of [`PASSES`], counts the kernels that it changes.
fn count_changes(seeds: impl Iterator<Item = u64>) -> [usize; PASSES.len()] {
    let mut counts = [0; PASSES.len()];
    for seed in seeds {
        let input = Input::Text {
            name: "k.cl".into(),
            text: loop_shapes::source(&mut Rng::with_seed(seed)),
            folder: ".".into(),
        };
        let request = Request {
            inputs: vec![input],
            ..Request::under("")
        };
        let tree = parse(&request, &NoFiles).unwrap().tree;
        let mut before = String::new();
        let mut observe = |stage, module: &dyn std::fmt::Display| {
            let after = module.to_string();
            if let Some(position) = PASSES.iter().position(|&it| it == stage) {
                counts[position] += usize::from(after != before);
            }
            before = after;
        };
        let kernel = tree.kernel("k").unwrap();
        check_and_observe(&tree, kernel, Variant::Lean, None, &mut observe).unwrap();
    }
    counts
}

/// Whether the reports of a launch in both variants have the same outcome, and no complaint by Oclgrind ahead of it.
fn agree(lean: &str, full: &str) -> bool {
    let [lean, full] = [lean, full].map(|it| it.split_once('@').unwrap());
    let complains = |text: &str| text.contains("Invalid ") || text.contains("FATAL");
    lean.1 == full.1 && !complains(lean.0) && !complains(full.0)
}

pub fn judge(seeds: Range<u64>) {
    let (lean, full) = std::thread::scope(|scope| {
        let full = scope.spawn(|| report("bounds"));
        (report(""), full.join().unwrap())
    });
    let mut failures = 0;
    for (lean, full) in lean.split("@kernel").zip(full.split("@kernel")) {
        let mut launches = lean.split("@launch").zip(full.split("@launch"));
        let (text, _) = launches.next().unwrap();
        if let Some((lean, full)) = launches.find(|&(lean, full)| !agree(lean, full)) {
            println!("The kernel{text}gave in the lean variant{lean}and in the full one{full}");
            failures += 1;
        }
    }
    let results = lean.matches("@result").count();
    let faults = lean.matches("@fault").count();
    println!("{results} launches had a result, and {faults} had a fault");
    assert_eq!(failures, 0);
    assert!(results > 0 && faults > 0);

    let observed = seeds.take(OBSERVED_KERNELS);
    for (pass, count) in PASSES.into_iter().zip(count_changes(observed.clone())) {
        println!("{pass} changed {count} of {}", observed.clone().count());
        assert!(count > 0);
    }
}
