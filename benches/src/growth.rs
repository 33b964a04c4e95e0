//! How the time of a checked kernel's first launch grows with its loops and its barriers.

use crate::Outcome;
use crate::measure::{median, print};
use clbind::{Queue, Slice, Source, kernel};
use std::time::{Instant, SystemTime};

#[kernel(program = Program)]
extern "OpenCL" {
    #[grid(64, local(64))]
    fn k(x: &mut Slice<i32>, n: i32);
}

/// Each kind of kernel has a name, and the code that it repeats. `#` stands for the number of the repetition.
const KINDS: [(&str, &str); 3] = [
    (
        "loops after a barrier",
        "for (int j = 0; j < n; j++) sum += tile[(i + j + #) & 63];",
    ),
    (
        "barriers",
        "sum += tile[(i + #) & 63]; BARRIER; tile[i] = sum; BARRIER;",
    ),
    (
        "barriers under conditions",
        "if (n > #) { sum += tile[(i + #) & 63]; BARRIER; tile[i] = sum; BARRIER; }",
    ),
];

pub fn run(queue: &Queue) -> Outcome {
    for (name, code) in KINDS {
        let mut times = Vec::new();
        for count in [4, 40] {
            let rounds = (0..3).map(|_| first_launch(queue, code, count));
            times.push(median(rounds.collect::<Outcome<_>>()?));
        }
        print(
            &format!("a first launch with {name}"),
            ["4", "40"].into_iter().zip(times),
        );
    }
    Ok(())
}

/// Returns the seconds that a new kernel takes from its text to its result.
fn first_launch(queue: &Queue, code: &str, count: usize) -> Outcome<f64> {
    let repeated = String::from_iter((0..count).map(|it| code.replace('#', &it.to_string())));
    // A constant that no earlier kernel has had keeps all caches from helping.
    let unique = SystemTime::UNIX_EPOCH.elapsed()?.subsec_nanos();
    let text = format!(
        "#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
        kernel void k(global int *x, int n) {{
            local int tile[64];
            int i = get_local_id(0), sum = {unique};
            tile[i] = x[i];
            BARRIER;
            {repeated}
            x[i] = sum;
        }}"
    );
    let mut x = queue.zeros(64)?;
    let start = Instant::now();
    Program::load(queue, Source::text(text))?.k(queue, &mut x, 3)?;
    queue.finish()?;
    Ok(start.elapsed().as_secs_f64())
}
