//! Ordinary and tuned kernels with their data, each as an `unsafe fn` and as checked functions.

use crate::scene::{self, Node};
use clbind::{Buffer, DeviceType, Float2, Float4, Grid, Int2, Local, Queue, Result};
use std::cell::{RefCell, RefMut};

/// How a kernel is declared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Plain,
    Checked,
    /// The function is checked, with `races(allow)`.
    Allowing,
    /// The function is checked, with `races(deny)`.
    Denying,
}

impl Form {
    pub const ALL: [Self; 4] = [Self::Plain, Self::Checked, Self::Allowing, Self::Denying];

    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "unsafe fn",
            Self::Checked => "checked",
            Self::Allowing => "races(allow)",
            Self::Denying => "races(deny)",
        }
    }
}

/// Declares a module that has one module for each [`Form`] of a source.
macro_rules! in_each_form {
    ($name:ident, $($options:tt)+) => {
        pub mod $name {
            #[allow(unused_imports, reason = "only some sources name a type")]
            use super::Node;

            #[clbind::kernel($($options)+)]
            pub mod plain {}

            #[clbind::kernel($($options)+, checked)]
            pub mod checked {}

            #[clbind::kernel($($options)+, checked, races(allow))]
            pub mod allowing {}

            #[clbind::kernel($($options)+, checked, races(deny))]
            pub mod denying {}
        }
    };
}

in_each_form!(common, file = "kernels/ordinary.cl");
in_each_form!(tuned, file = "kernels/tuned.cl", types(Node));
in_each_form!(scattering, file = "kernels/scattering.cl");

/// The kernels whose written indices come from data.
pub const SCATTERING_NAMES: [&str; 6] = [
    "scatter",
    "update_rows",
    "compact",
    "place_in_buckets",
    "fill_runs",
    "shuffle_tiles",
];

pub const TUNED_NAMES: [&str; 9] = [
    "gemm_rows",
    "gemm_blocks",
    "sort_tiles",
    "fft",
    "attention",
    "scan_tiles",
    "hash",
    "walk_tree",
    "trace_rays",
];

pub const NAMES: [&str; 13] = [
    "axpy",
    "scale",
    "heat",
    "laplace",
    "naive_product",
    "tiled_product",
    "transpose",
    "reduce",
    "n_body",
    "convolve",
    "histogram",
    "sparse_rows",
    "gather",
];

/// Launches one form of a kernel, whose result is in the buffer.
pub type Launch = Box<dyn Fn(&Queue, Form, &mut Buffer<f32>) -> Result<()>>;

fn random<T: DeviceType>(queue: &Queue, len: usize, item: impl Fn() -> T) -> Result<Buffer<T>> {
    queue.upload(&Vec::from_iter((0..len).map(|_| item())))
}

/// Returns `len` indices, of which each run of `run` is a random permutation of `0..run`.
fn permutation(queue: &Queue, len: usize, run: usize) -> Result<Buffer<i32>> {
    let mut indices = Vec::from_iter((0..run as i32).cycle().take(len));
    indices.chunks_mut(run).for_each(fastrand::shuffle);
    queue.upload(&indices)
}

/// Counters that a kernel advances, with the values that each launch must find in them.
struct Counters {
    first: Buffer<i32>,
    present: RefCell<Buffer<i32>>,
}

impl Counters {
    fn new(queue: &Queue, values: &[i32]) -> Result<Self> {
        Ok(Self {
            first: queue.upload(values)?,
            present: RefCell::new(queue.upload(values)?),
        })
    }

    fn reset(&self) -> Result<RefMut<'_, Buffer<i32>>> {
        let mut present = self.present.borrow_mut();
        present.copy_from(&self.first)?;
        Ok(present)
    }
}

/// A kernel's launch on `side * side` numbers, and the length of its result. `side` is a power of 2.
#[rustfmt::skip]
pub fn prepare(queue: &Queue, name: &str, side: usize) -> Result<(Launch, usize)> {
    macro_rules! forms {
        ($len:expr, |$out:ident| $kernel:ident($($argument:expr),+)) => {
            forms!(common, $len, |$out| $kernel($($argument),+))
        };
        ($source:ident, $len:expr, |$out:ident| $kernel:ident($($argument:expr),+)) => {{
            let launch: Launch = Box::new(move |queue, form, $out| match form {
                Form::Checked => $source::checked::$kernel(queue, $($argument),+),
                Form::Allowing => $source::allowing::$kernel(queue, $($argument),+),
                Form::Denying => $source::denying::$kernel(queue, $($argument),+),
                // SAFETY: the checked function has no fault with the same arguments.
                Form::Plain => unsafe { $source::plain::$kernel(queue, $($argument),+) },
            });
            (launch, $len)
        }};
    }
    fastrand::seed(1);
    let (n, edge, order) = (side * side, 1 << (2 * side.ilog2() / 3), side / 4);
    let (count, width) = (n as i32, side as i32);
    let x = random(queue, n, fastrand::f32)?;
    let indices = |below: usize| random(queue, n, || fastrand::i32(0..below as i32));
    let tiles = |side| Grid::new([side, side]).local([16, 16]);
    Ok(match name {
        "axpy" => forms!(n, |y| axpy(n, y, &x, 0.5, count)),
        "scale" => forms!(n, |y| scale(n / 16, &mut y.cast_mut::<Float4>()?, &x.cast::<Float4>()?, 0.5, n as u32 / 4)),
        "heat" => forms!(n, |next| heat([side, side], next, &x, width, width)),
        "laplace" => forms!(n, |out| laplace([edge; 3], out, &x, edge as i32)),
        "naive_product" => forms!(n, |c| naive_product(tiles(order), c, &x, &x, order as i32)),
        "tiled_product" => forms!(n, |c| tiled_product(tiles(order), c, &x, &x, order as i32)),
        "transpose" => forms!(n, |out| transpose(tiles(side), out, &x, width, width)),
        "reduce" => forms!(n, |sums| reduce(Grid::new(n).local(256), sums, &x, Local::len(256), n as u32)),
        "n_body" => forms!(n, |pull| n_body(4 * side, &mut pull.cast_mut::<Float4>()?, &x.cast::<Float4>()?, 4 * width)),
        "convolve" => {
            let weights = random(queue, 49, fastrand::f32)?;
            forms!(n, |out| convolve([side, side], out, &x, &weights, 3, width, width))
        }
        "histogram" => {
            let values = indices(4096)?;
            forms!(4096, |counts| histogram(n, &mut counts.cast_mut::<u32>()?, &values, count))
        }
        "sparse_rows" => {
            let (rows, columns) = (n / 16, indices(n / 16)?);
            let starts = queue.upload(&Vec::from_iter((0..=count).step_by(16)))?;
            forms!(rows, |y| sparse_rows(rows, y, &starts, &columns, &x, &x, rows as i32))
        }
        "gemm_rows" => forms!(tuned, n, |c| gemm_rows([order, order / 8], c, &x, &x, order as i32)),
        "walk_tree" => {
            // The tree is complete, and has 14 levels.
            const NODES: i32 = (1 << 14) - 1;
            let child = |node| if node < NODES { node } else { 0 };
            let children = (0..NODES).flat_map(|node| [child(2 * node + 1), child(2 * node + 2)]);
            let children = queue.upload(&Vec::from_iter(children))?;
            let weights = random(queue, NODES as usize, || fastrand::u32(..256))?;
            forms!(tuned, n / 64, |out| walk_tree(n / 64, &mut out.cast_mut::<u32>()?, &children.cast::<Int2>()?, &weights))
        }
        "sort_tiles" => forms!(tuned, n, |out| sort_tiles(n / 4, &mut out.cast_mut::<u32>()?, &x.cast::<u32>()?)),
        "gemm_blocks" => forms!(tuned, n, |c| gemm_blocks([order / 8; 2], c, &x, &x, order as i32)),
        "fft" => forms!(tuned, n, |out| fft(n / 8, &mut out.cast_mut::<Float2>()?, &x.cast::<Float2>()?)),
        "attention" => forms!(tuned, n, |out| attention([side / 8, side / 128], out, &x, &x, &x, width / 8)),
        "scan_tiles" => forms!(tuned, n, |out| scan_tiles(n / 8, &mut out.cast_mut::<u32>()?, &x.cast::<u32>()?)),
        "hash" => forms!(tuned, n / 16, |out| hash(n / 16, &mut out.cast_mut::<u32>()?, &x.cast::<u32>()?, 40)),
        "trace_rays" => {
            let (nodes, spheres) = scene::random(1 << 16);
            let nodes = queue.upload(&nodes)?;
            let spheres = queue.upload(spheres.as_flattened())?;
            forms!(tuned, order * order, |depths| trace_rays([order; 2], depths, &nodes, &spheres.cast::<Float4>()?))
        }
        "scatter" => {
            let targets = permutation(queue, n, n)?;
            forms!(scattering, n, |y| scatter(n, y, &x, &targets))
        }
        "update_rows" => {
            let rows = permutation(queue, n / 64, n / 64)?;
            forms!(scattering, n, |table| update_rows([64, n / 64], table, &x, &rows, 0.5))
        }
        "compact" => {
            let count = Counters::new(queue, &[0])?;
            forms!(scattering, n, |kept| compact(n, kept, &mut *count.reset()?, &x, 0.25))
        }
        "place_in_buckets" => {
            let buckets = Vec::from_iter((0..n).map(|i| (i.wrapping_mul(2_654_435_761) % (n / 64)) as i32));
            let buckets = queue.upload(&buckets)?;
            let cursors = Counters::new(queue, &Vec::from_iter((0..count).step_by(64)))?;
            forms!(scattering, n, |sorted| place_in_buckets(n, sorted, &mut *cursors.reset()?, &x, &buckets))
        }
        "fill_runs" => {
            let starts = queue.upload(&Vec::from_iter((0..=count).step_by(8)))?;
            forms!(scattering, n, |out| fill_runs(n / 8, out, &x, &starts))
        }
        "shuffle_tiles" => {
            let targets = permutation(queue, n, 256)?;
            forms!(scattering, n, |out| shuffle_tiles(Grid::new(n).local(256), out, &x, &targets))
        }
        _ => {
            let indices = indices(n)?;
            forms!(n, |y| gather(n, y, &x, &indices, count))
        }
    })
}
