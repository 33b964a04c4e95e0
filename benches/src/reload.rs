//! How long `reload` takes after an edit to one kernel, in a file that has only that one and in a file of 100.

use crate::Outcome;
use crate::measure::{median, print};
use clbind::{Queue, Result, Slice, Source, kernel};
use std::path::Path;
use std::time::{Instant, SystemTime};

macro_rules! program {
    ($program:ident: $($name:ident)+) => {
        #[kernel(program = $program)]
        extern "OpenCL" {
            $(fn $name(y: &mut Slice<f32>, x: &Slice<f32>, n: i32);)+
        }
    };
}

program!(One: k0);
program!(Hundred:
    k0 k1 k2 k3 k4 k5 k6 k7 k8 k9 k10 k11 k12 k13 k14 k15 k16 k17 k18 k19 k20 k21 k22 k23 k24 k25 k26 k27 k28
    k29 k30 k31 k32 k33 k34 k35 k36 k37 k38 k39 k40 k41 k42 k43 k44 k45 k46 k47 k48 k49 k50 k51 k52 k53 k54
    k55 k56 k57 k58 k59 k60 k61 k62 k63 k64 k65 k66 k67 k68 k69 k70 k71 k72 k73 k74 k75 k76 k77 k78 k79 k80
    k81 k82 k83 k84 k85 k86 k87 k88 k89 k90 k91 k92 k93 k94 k95 k96 k97 k98 k99
);

const ROUNDS: usize = 9;

pub fn run(queue: &Queue) -> Outcome {
    let path = std::env::temp_dir().join(format!("clbind-reload-{}.cl", std::process::id()));
    let one = time(&path, 1, |it| One::load(queue, it), One::reload)?;
    let hundred = time(&path, 100, |it| Hundred::load(queue, it), Hundred::reload)?;
    std::fs::remove_file(path)?;
    for (position, title) in ["`load`", "`reload` after an edit to one kernel"]
        .iter()
        .enumerate()
    {
        print(
            title,
            [
                ("1 kernel", one[position]),
                ("100 kernels", hundred[position]),
            ],
        );
    }
    Ok(())
}

/// Returns the seconds of a load of `count` kernels, and the median of those of some reloads.
fn time<P>(
    path: &Path,
    count: usize,
    load: impl Fn(Source) -> Result<P>,
    reload: impl Fn(&mut P) -> Result<bool>,
) -> Outcome<[f64; 2]> {
    // A constant that no earlier kernel has had keeps all caches from helping.
    let unique =
        || Ok::<_, std::time::SystemTimeError>(SystemTime::UNIX_EPOCH.elapsed()?.subsec_nanos());
    let kernel = |number: usize, constant: u32| {
        format!(
            "kernel void k{number}(global float *y, global const float *x, int n) {{
                int i = get_global_id(0);
                if (i < n) y[i] += {constant}.0f * x[i];
            }}\n"
        )
    };
    let constant = unique()?;
    let others = String::from_iter((1..count).map(|number| kernel(number, constant)));
    // Each edit also moves the lines of the other kernels.
    let edit = |lines: usize| -> Outcome {
        let text = "\n".repeat(lines) + &kernel(0, unique()?) + &others;
        Ok(std::fs::write(path, text)?)
    };
    edit(0)?;
    let start = Instant::now();
    let mut program = load(Source::file(path))?;
    let loading = start.elapsed().as_secs_f64();
    let mut times = Vec::new();
    for round in 1..=ROUNDS {
        edit(round)?;
        let start = Instant::now();
        assert!(reload(&mut program)?, "the edit was not noticed");
        times.push(start.elapsed().as_secs_f64());
    }
    Ok([loading, median(times)])
}
