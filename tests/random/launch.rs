//! Launches text that `#[kernel]` has not seen.

use clbind::__private as private;
use clbind::{DeviceType, Grid, Local, Queue, Result};
use private::{Argument, LocalMemory, Parameter, Passing, Pointer, Shape, Space};

const fn pointer(name: &'static str, space: Space, element: &'static Shape) -> Parameter<'static> {
    let passing = Passing::Pointer(private::DevicePointer {
        space,
        is_const: false,
        is_volatile: false,
        element,
    });
    Parameter { name, passing }
}

const fn value(name: &'static str, shape: &'static Shape) -> Parameter<'static> {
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

#[derive(Clone, Copy, Debug)]
pub struct Arguments {
    /// Of `x`, `bytes` and `tile`.
    pub lengths: [usize; 3],
    pub scalars: [i64; 3],
    pub grid: Grid,
}

/// What the launch leaves in its memory.
pub fn launch(
    queue: &Queue,
    seed: u64,
    text: &str,
    is_checked: bool,
    Arguments {
        lengths,
        scalars: [a, b, mut c],
        grid,
    }: Arguments,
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
        has_state: false,
    };
    let signatures = private::Signatures {
        generics: &[],
        launch_macros: &[],
        host_types: &[],
        exported: &[],
        kernels: &[KERNEL],
    };
    let instance = private::Instance::new(
        u128::from(seed) << 1 | u128::from(is_checked),
        &source,
        signatures,
    );
    let (mut a, mut b) = (a as i32, b as i32);
    let mut x = Vec::from_iter((-2..).take(lengths[0]));
    let mut bytes = Vec::from_iter((0..=255).cycle().take(lengths[1]));
    // SAFETY: the types are the kernel's, and a plain one runs on Oclgrind, which only reports
    // a stray access.
    unsafe {
        let arguments = &mut [
            x.as_mut_slice().into_argument(),
            bytes.as_mut_slice().into_argument(),
            Local::<i32>::len(lengths[2]).into_argument(),
            Argument::value(&mut a, i32::SHAPE),
            Argument::value(&mut b, i32::SHAPE),
            Argument::value(&mut c, i64::SHAPE),
        ];
        let grid = private::GridSource::Caller(grid);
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
