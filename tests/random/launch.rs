//! Loads and launches the random kernels, which all have the same parameters.

use clbind::{ErrorKind, Grid, Local, Queue, Result, Slice, Source, kernel};

#[kernel(program = Checked)]
extern "OpenCL" {
    fn k(x: &mut Slice<i32>, bytes: &mut Slice<u8>, tile: Local<i32>, a: i32, b: i32, c: i64);
}

#[kernel(program = CheckedWithoutTile)]
extern "OpenCL" {
    #[link_name = "k"]
    fn without_tile(x: &mut Slice<i32>, bytes: &mut Slice<u8>, a: i32, b: i32, c: i64);
}

#[kernel(program = Plain)]
unsafe extern "OpenCL" {
    unsafe fn k(
        x: &mut Slice<i32>,
        bytes: &mut Slice<u8>,
        tile: Local<i32>,
        a: i32,
        b: i32,
        c: i64,
    );
}

/// How many elements follow the memory that a checked kernel is lent. They must not change.
const GUARD_ELEMENTS: usize = 256;
const GUARD_VALUE: u8 = 0xa5;

#[derive(Clone, Copy, Debug)]
pub struct Arguments {
    /// The lengths of `x`, `bytes` and `tile`.
    pub lengths: [usize; 3],
    /// The values of `a`, `b` and `c`.
    pub scalars: [i64; 3],
    pub grid: Grid,
}

/// What a launch leaves in its global memory.
#[derive(Debug, PartialEq)]
pub struct Output {
    pub x: Vec<i32>,
    pub bytes: Vec<u8>,
}

impl Output {
    /// Describes the first element that is not as in `expected`.
    pub fn first_difference(&self, expected: &Self) -> String {
        let in_x = std::iter::zip(&self.x, &expected.x).position(|(a, b)| a != b);
        let in_bytes = std::iter::zip(&self.bytes, &expected.bytes).position(|(a, b)| a != b);
        match (in_x, in_bytes) {
            (Some(i), _) => format!("x[{i}] is {}, not {}", self.x[i], expected.x[i]),
            (_, Some(i)) => format!("bytes[{i}] is {}, not {}", self.bytes[i], expected.bytes[i]),
            _ => "nothing differs".to_owned(),
        }
    }
}

impl Arguments {
    fn initial_memory(&self) -> Output {
        Output {
            x: (-2..14).cycle().take(self.lengths[0]).collect(),
            bytes: (0..=255).cycle().take(self.lengths[1]).collect(),
        }
    }
}

/// A kernel that is loaded as a checked function.
pub struct CheckedKernel(Program);

enum Program {
    WithTile(Checked),
    /// With no `local` parameter, the kernel may be one that cannot observe its work-groups.
    WithoutTile(CheckedWithoutTile),
}

impl CheckedKernel {
    pub fn load(queue: &Queue, text: &str, options: &str) -> Result<Self> {
        Checked::load(queue, Source::text(text).options(options))
            .map(|it| Self(Program::WithTile(it)))
    }

    pub fn load_without_tile(queue: &Queue, text: &str, options: &str) -> Result<Self> {
        CheckedWithoutTile::load(queue, Source::text(text).options(options))
            .map(|it| Self(Program::WithoutTile(it)))
    }

    /// Launches the kernel on views, and panics if it writes behind them.
    pub fn launch(&self, queue: &Queue, arguments: Arguments) -> Result<Output> {
        let (output, outcome) = self.launch_and_read(queue, arguments)?;
        outcome.map(|()| output)
    }

    /// Does what [`Self::launch`] does, but returns the memory beside the launch's outcome.
    pub fn launch_and_read(
        &self,
        queue: &Queue,
        arguments: Arguments,
    ) -> Result<(Output, Result<()>)> {
        let [x_len, bytes_len, tile_len] = arguments.lengths;
        let [a, b, c] = arguments.scalars;
        let mut memory = arguments.initial_memory();
        memory.x.resize(x_len + GUARD_ELEMENTS, GUARD_VALUE.into());
        memory.bytes.resize(bytes_len + GUARD_ELEMENTS, GUARD_VALUE);
        let mut x = queue.upload(&memory.x)?;
        let mut bytes = queue.upload(&memory.bytes)?;
        let launched = {
            let x = &mut x.slice_mut(..x_len)?;
            let bytes = &mut bytes.slice_mut(..bytes_len)?;
            let grid = arguments.grid;
            match &self.0 {
                Program::WithTile(it) => it.k(
                    queue,
                    grid,
                    x,
                    bytes,
                    Local::len(tile_len),
                    a as i32,
                    b as i32,
                    c,
                ),
                Program::WithoutTile(it) => {
                    it.without_tile(queue, grid, x, bytes, a as i32, b as i32, c)
                }
            }
        };
        let finished = launched.and_then(|()| queue.finish());
        let mut output = Output {
            x: x.to_vec()?,
            bytes: bytes.to_vec()?,
        };
        assert!(
            output.x.split_off(x_len) == memory.x[x_len..]
                && output.bytes.split_off(bytes_len) == memory.bytes[bytes_len..],
            "the kernel wrote behind its memory, with {arguments:?}"
        );
        Ok((output, finished))
    }

    /// Launches the kernel only to see that it stays inside its memory. A fault is no error.
    pub fn launch_contained(&self, queue: &Queue, arguments: Arguments) -> Result<()> {
        match self.launch(queue, arguments) {
            Err(error) if error.kind() != ErrorKind::Fault => Err(error),
            _ => Ok(()),
        }
    }
}

/// A kernel that the driver gets as it is written, with the macro `PLAIN` defined.
pub struct PlainKernel(Plain);

impl PlainKernel {
    pub fn load(queue: &Queue, text: &str, options: &str) -> Result<Self> {
        let source = Source::text(format!("#define PLAIN\n{text}"));
        Plain::load(queue, source.options(options)).map(Self)
    }

    /// # Safety
    /// The launch must break no rule of OpenCL C, unless the device is Oclgrind, which only reports that.
    pub unsafe fn launch(&self, queue: &Queue, arguments: Arguments) -> Result<Output> {
        let [a, b, c] = arguments.scalars;
        let memory = arguments.initial_memory();
        let mut x = queue.upload(&memory.x)?;
        let mut bytes = queue.upload(&memory.bytes)?;
        let tile = Local::len(arguments.lengths[2]);
        // SAFETY: the caller promises that the launch is valid or simulated.
        unsafe {
            self.0.k(
                queue,
                arguments.grid,
                &mut x,
                &mut bytes,
                tile,
                a as i32,
                b as i32,
                c,
            )?;
        }
        Ok(Output {
            x: x.to_vec()?,
            bytes: bytes.to_vec()?,
        })
    }
}
