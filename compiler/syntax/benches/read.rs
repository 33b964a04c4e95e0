//! How long `read` takes, and how much memory: `cargo bench -p clbind-syntax --profile dev`.
//!
//! The dev profile is the one that counts, since that is how procedural macros are built.

use clbind_syntax::{Input, Request, read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

const HEADER: &str = "\
#define SQUARE(x) ((x) * (x))
#define CLAMP(x, low, high) min(max((x), (low)), (high))
#define INDEX(x, y) (CLAMP(y, 0, height - 1) * width + CLAMP(x, 0, width - 1))
typedef float real;
";

/// `@` stands for a number that makes the names differ.
const SECTION: &str = "
typedef struct { float4 tint; real weights[3][3]; uint rounds; } Filter@;

#define RADIUS_@ 1

static inline real falloff_@(real distance) { return exp(-SQUARE(distance) / 2.0f); }

/* Blends each pixel with its neighbours,
   and tints the result. */
kernel void blend_@(global real *out, global const real *in, constant Filter@ *filter,
                    int width, int height) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    real sum = 0.0f;
    for (int j = -RADIUS_@; j <= RADIUS_@; j++) {
        for (int i = -RADIUS_@; i <= RADIUS_@; i++) {
            // Edges repeat.
            sum += in[INDEX(x + i, y + j)] * filter->weights[j + 1][i + 1] * falloff_@(i);
        }
    }
#if CONDITION && RADIUS_@ > 0
    sum = (real)((double)sum * filter->tint.x);
#endif
    out[y * width + x] = sum;
}
";

/// A source with a conditional that the device decides is read once for each outcome.
const DEVICES: &str = "defined(cl_khr_fp64)";

fn main() {
    if let [_, flag, path] = &env::args().collect::<Vec<_>>()[..]
        && flag == "--measure"
    {
        return measure(Path::new(path));
    }
    let small = write_source(3_000, DEVICES);
    let ours = median(101, || read_file(&small));
    let clang = median(21, || check_with_clang(&small));
    let share = ours.as_secs_f64() / clang.as_secs_f64();
    let bytes = size(&small);
    println!("{bytes} bytes: read {ours:.2?}, clang -fsyntax-only {clang:.2?}, ratio {share:.3}");
    for condition in ["1", DEVICES] {
        println!("\n#if {condition}\n     bytes    seconds     s/MB  peak memory");
        for bytes in [100_000, 1_000_000, 10_000_000] {
            // A process for each size, since peak memory never goes down.
            let mut child = Command::new(env::current_exe().expect("the benchmark's own path"));
            let source = write_source(bytes, condition);
            let status = child.arg("--measure").arg(source).status();
            assert!(status.expect("the benchmark starts itself").success());
        }
    }
}

fn measure(path: &Path) {
    let seconds = median(3, || read_file(path)).as_secs_f64();
    let bytes = size(path);
    let rate = seconds / (bytes as f64 / 1e6);
    let peak = peak_kibibytes().map(|peak| format!("{:.1} MB", peak * 1024.0 / 1e6));
    let peak = peak.as_deref().unwrap_or("unknown");
    println!("{bytes:>10} {seconds:>10.3} {rate:>8.2} {peak:>12}");
}

/// Only Linux tells.
fn peak_kibibytes() -> Option<f64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))?;
    line.split_whitespace().next()?.parse().ok()
}

fn write_source(least_bytes: usize, condition: &str) -> PathBuf {
    let (mut text, section) = (HEADER.to_owned(), SECTION.replace("CONDITION", condition));
    while text.len() < least_bytes {
        text += &section.replace('@', &(text.len() / SECTION.len()).to_string());
    }
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("bench-{least_bytes}.cl"));
    fs::write(&path, text).expect("the target folder is writable");
    path
}

fn size(path: &Path) -> u64 {
    fs::metadata(path).expect("the source exists").len()
}

fn read_file(path: &Path) {
    let inputs = vec![Input::File(path.to_owned())];
    let unit = read(
        &Request {
            inputs,
            checks_bodies: true,
            ..Request::default()
        },
        &clbind_syntax::FileSystem::default(),
    )
    .expect("the source is valid");
    assert_eq!(unit.kernels.len(), unit.types.records.len());
    assert!(unit.body_errors.is_empty() && unit.kernels[0].ignores_groups);
}

fn check_with_clang(path: &Path) {
    let mut clang = Command::new("clang");
    clang
        .args(["-x", "cl", "-fsyntax-only"])
        .arg(path)
        .stdout(Stdio::null());
    assert!(clang.status().expect("clang is installed").success());
}

fn median(runs: usize, work: impl Fn()) -> Duration {
    let time = |_| {
        let start = Instant::now();
        work();
        start.elapsed()
    };
    let mut times: Vec<_> = (0..runs).map(time).collect();
    times.sort();
    times[runs / 2]
}
