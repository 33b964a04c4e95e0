//! Launches random kernels with hostile arguments on Oclgrind, plain and checked.
//!
//! `random_kernels FIRST COUNT` tries that many seeds. Oclgrind must find no invalid access in a
//! checked launch, and where it finds one in the plain launch, the checked one must have a fault.

mod generator;

use clbind::__private as private;
use clbind::{DeviceType, ErrorKind, Grid, Local, Queue, Result};
use generator::Generator;
use private::{Argument, LocalMemory, Parameter, Passing, Pointer, Shape, Space};
use std::process::Command;

const fn pointer(name: &'static str, space: Space, element: &'static Shape) -> Parameter {
    let passing = Passing::Pointer(private::DevicePointer {
        space,
        is_const: false,
        is_volatile: false,
        element,
    });
    Parameter { name, passing }
}

const fn value(name: &'static str, shape: &'static Shape) -> Parameter {
    Parameter {
        name,
        passing: Passing::Value(shape),
    }
}

/// What `#[kernel]` would write, had it seen the source.
const KERNEL: private::Kernel = private::Kernel {
    name: "k",
    ignores_groups: false,
    parameters: &[
        pointer("x", Space::Global, i32::SHAPE),
        pointer("bytes", Space::Global, u8::SHAPE),
        pointer("tile", Space::Local, i32::SHAPE),
        value("a", i32::SHAPE),
        value("b", i32::SHAPE),
        value("c", i64::SHAPE),
    ],
};

/// What the launch leaves in its memory.
fn launch(
    queue: &Queue,
    seed: u64,
    text: &str,
    is_checked: bool,
    (mut a, mut b, mut c): (i32, i32, i64),
) -> Result<(Vec<i32>, Vec<u8>)> {
    // An optimiser could give the plain kernel's overflows any meaning.
    let options = if is_checked { "" } else { "-cl-opt-disable -w" };
    let source = private::Source {
        text,
        file_names: &[],
        runs: &[],
        inline: ("", &[]),
        options,
        macro_names: "",
        declared_names: "",
    };
    let signatures = private::Signatures {
        generics: &[],
        launch_macros: &[],
        host_types: &[],
        kernels: &[KERNEL],
    };
    let instance = private::Instance::new(
        u128::from(seed) << 1 | u128::from(is_checked),
        &source,
        signatures,
    );
    let (mut x, mut bytes) = (Vec::from_iter(-2..14), Vec::from_iter(0..42));
    // SAFETY: the types are the kernel's, and on Oclgrind a stray access is only reported.
    unsafe {
        let arguments = &mut [
            x.as_mut_slice().into_argument(),
            bytes.as_mut_slice().into_argument(),
            Local::<i32>::len(4).into_argument(),
            Argument::value(&mut a, i32::SHAPE),
            Argument::value(&mut b, i32::SHAPE),
            Argument::value(&mut c, i64::SHAPE),
        ];
        let grid = private::GridSource::Caller(Grid::new(1));
        private::launch(
            queue,
            &instance,
            &private::Function::plain(0, is_checked),
            grid,
            arguments,
        )?;
    }
    Ok((x, bytes))
}

/// Marks each launch on stderr, between what Oclgrind writes there.
fn run_on_oclgrind(seeds: std::ops::Range<u64>) -> Result<()> {
    const HOSTILE: [i64; 10] = [
        0,
        1,
        2,
        -1,
        5,
        65536,
        0x7fff_ffff,
        -0x8000_0000,
        1 << 62,
        i64::MIN,
    ];
    let queue = Queue::new()?;
    assert!(clbind_tests::is_simulated(&queue));
    for seed in seeds {
        let mut generator = Generator(fastrand::Rng::with_seed(seed));
        let text = generator.source() + "\n";
        for reach in [3, 5, 10, 10] {
            let [a, b, c] = [(); 3].map(|()| HOSTILE[generator.0.usize(..reach)]);
            eprintln!("@launch seed {seed}, arguments {a}, {b}, {c}:\n{text}");
            let plain = launch(&queue, seed, &text, false, (a as i32, b as i32, c))?;
            eprintln!("@checked");
            match launch(&queue, seed, &text, true, (a as i32, b as i32, c)) {
                Ok(checked) => eprintln!("@{}", if checked == plain { "same" } else { "differs" }),
                Err(error) if error.kind() == ErrorKind::Fault => eprintln!("@fault"),
                Err(error) => return Err(error),
            }
        }
    }
    Ok(())
}

fn main() -> Result<()> {
    let numbers = Vec::from_iter(
        std::env::args()
            .skip(1)
            .map(|it| it.parse::<u64>().unwrap()),
    );
    let [first, count] = numbers[..] else {
        panic!("give the first seed and the count");
    };
    if std::env::var_os("CLBIND_ON_OCLGRIND").is_some() {
        return run_on_oclgrind(first..first + count);
    }
    let mut command = Command::new("oclgrind");
    command
        .args(["--max-errors", "1000000000"])
        .arg(std::env::current_exe().unwrap());
    command.args(std::env::args().skip(1)).envs([
        ("CLBIND_ON_OCLGRIND", "1"),
        ("CLBIND_DEVICE", "oclgrind"),
        ("CLBIND_CACHE", "off"),
    ]);
    let output = command.output().unwrap();
    let report = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success(),
        "{}",
        report.rsplit("@launch").next().unwrap()
    );
    let (mut strays, mut same) = (0, 0);
    for launch in report.split("@launch").skip(1) {
        let (plain, checked) = launch.split_once("@checked").unwrap();
        let is_invalid = |text: &str| text.contains("\nInvalid ");
        assert!(!is_invalid(checked), "a stray access: {launch}");
        assert!(
            !is_invalid(plain) || checked.contains("@fault"),
            "no fault: {launch}"
        );
        assert!(!checked.contains("@differs"), "another result: {launch}");
        strays += usize::from(is_invalid(plain));
        same += usize::from(checked.contains("@same"));
    }
    println!(
        "{count} kernels: {strays} plain launches strayed, and {same} gave the checked result"
    );
    assert!(strays > 0 && same > 0);
    Ok(())
}
