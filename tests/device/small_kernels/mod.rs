//! Small kernels that each try one construct of C as a checked function.
//!
//! They are loaded as text and judged only by what a user can see, so they hold for any checker.

mod assembly;
mod divergence;
mod evaluation;
mod group_loops;
mod jumps;
mod limits;
mod pointers;
mod private_memory;
mod storage;
mod sub_groups;
mod work_groups;

use clbind::{ErrorKind, Grid, Queue, Result, Slice, Source, kernel};

#[kernel(program = Checked)]
extern "OpenCL" {
    fn k(x: &mut Slice<i32>, counting: &Slice<i32>, a: i32);
}

#[kernel(program = Plain)]
unsafe extern "OpenCL" {
    unsafe fn k(x: &mut Slice<i32>, counting: &Slice<i32>, a: i32);
}

/// The length of the argument `counting`, whose elements are their own indices.
const COUNTING_LEN: i32 = 1024;

/// How many elements follow `x` in its buffer. No kernel may change them.
const GUARD_LEN: usize = 4096;
const GUARD_VALUE: i32 = -1234;

/// A kernel and its arguments. By default, one work-item gets 16 zeros as `x`, and 0 as `a`.
#[derive(Clone)]
struct Launch {
    declarations: String,
    body: String,
    options: String,
    grid: Grid,
    len: usize,
    a: i32,
}

impl Launch {
    fn of(body: &str) -> Self {
        Self {
            declarations: String::new(),
            body: body.to_owned(),
            options: String::new(),
            grid: Grid::new(1),
            len: 16,
            a: 0,
        }
    }

    /// Sets the text that comes before the kernel.
    fn after(mut self, declarations: &str) -> Self {
        self.declarations = declarations.to_owned();
        self
    }

    fn options(mut self, options: &str) -> Self {
        self.options = options.to_owned();
        self
    }

    fn grid(mut self, grid: impl Into<Grid>) -> Self {
        self.grid = grid.into();
        self
    }

    fn len(mut self, len: usize) -> Self {
        self.len = len;
        self
    }

    fn a(mut self, a: i32) -> Self {
        self.a = a;
        self
    }

    fn source(&self) -> Source {
        let text = format!(
            "{}\nkernel void k(global int *x, global const int *counting, int a) {{\n{}\n}}",
            self.declarations, self.body
        );
        Source::text(text).options(&self.options)
    }

    /// Returns `x` after a checked launch.
    fn checked(&self) -> Result<Vec<i32>> {
        let (x, outcome) = self.checked_and_read()?;
        outcome.map(|()| x)
    }

    /// Returns `x` after a checked launch, beside the launch's outcome.
    fn checked_and_read(&self) -> Result<(Vec<i32>, Result<()>)> {
        let queue = clbind_tests::queue();
        let program = Checked::load(&queue, self.source())?;
        self.with_memory(&queue, |x, counting| {
            program.k(&queue, self.grid, x, counting, self.a)
        })
    }

    /// Returns `x` after a launch of the kernel as it is written.
    ///
    /// # Safety
    /// The launch must stay inside its memory, and have no race.
    unsafe fn plain(&self) -> Result<Vec<i32>> {
        let queue = clbind_tests::queue();
        let program = Plain::load(&queue, self.source())?;
        let (x, outcome) = self.with_memory(&queue, |x, counting| {
            // SAFETY: the caller promises that the launch is valid.
            unsafe { program.k(&queue, self.grid, x, counting, self.a) }
        })?;
        outcome.map(|()| x)
    }

    fn with_memory(
        &self,
        queue: &Queue,
        launch: impl FnOnce(&mut Slice<i32>, &Slice<i32>) -> Result<()>,
    ) -> Result<(Vec<i32>, Result<()>)> {
        let counting = queue.upload(&Vec::from_iter(0..COUNTING_LEN))?;
        let mut values = vec![0; self.len];
        values.resize(self.len + GUARD_LEN, GUARD_VALUE);
        let mut buffer = queue.upload(&values)?;
        let launched = launch(&mut buffer.slice_mut(..self.len)?, &counting);
        let finished = launched.and_then(|()| queue.finish());
        let mut values = buffer.to_vec()?;
        let guard = values.split_off(self.len);
        assert!(
            guard == [GUARD_VALUE; GUARD_LEN],
            "this wrote behind `x`: {}",
            self.body
        );
        Ok((values, finished))
    }

    /// Asserts that a checked launch leaves these values at the start of `x`.
    #[track_caller]
    fn assert_gives(&self, expected: &[i32]) {
        match self.checked() {
            Ok(x) => assert_eq!(x[..expected.len()], *expected, "{:.300}", self.body),
            Err(error) => panic!("{:.2000}", error.to_string()),
        }
    }

    /// Asserts that a checked launch gives the plain kernel's results, bit for bit.
    ///
    /// # Safety
    /// The launch must stay inside its memory, and have no race.
    #[track_caller]
    unsafe fn assert_matches_plain(&self) {
        // SAFETY: the caller promises that the launch is valid.
        let expected = unsafe { self.plain() };
        self.assert_gives(&expected.unwrap());
    }

    #[track_caller]
    fn assert_fails(&self, kind: ErrorKind, parts: &[&str]) {
        clbind_tests::assert_error(self.checked(), kind, parts);
    }
}
