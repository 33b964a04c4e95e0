//! Ordinary and tuned kernels with their data, each as an `unsafe fn` and as a checked function.

use crate::scene::{self, Node};
use clbind::{Buffer, DeviceType, Float2, Float4, Grid, Int2, Local, Queue, Result, kernel};

#[kernel(file = "kernels/ordinary.cl")]
pub mod plain {}

#[kernel(file = "kernels/ordinary.cl", checked)]
pub mod checked {}

#[kernel(file = "kernels/tuned.cl", types(Node))]
pub mod tuned_plain {}

#[kernel(file = "kernels/tuned.cl", types(Node), checked)]
pub mod tuned_checked {}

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

/// Launches the checked function or the plain one, whose result is in the buffer.
pub type Launch = Box<dyn Fn(&Queue, bool, &mut Buffer<f32>) -> Result<()>>;

fn random<T: DeviceType>(queue: &Queue, len: usize, item: impl Fn() -> T) -> Result<Buffer<T>> {
    queue.upload(&Vec::from_iter((0..len).map(|_| item())))
}

/// A kernel's launch on `side * side` numbers, and the length of its result. `side` is a power of 2.
#[rustfmt::skip]
pub fn prepare(queue: &Queue, name: &str, side: usize) -> Result<(Launch, usize)> {
    macro_rules! both {
        ($len:expr, |$out:ident| $kernel:ident($($argument:expr),+)) => {
            both!(checked, plain, $len, |$out| $kernel($($argument),+))
        };
        ($checked:ident, $plain:ident, $len:expr, |$out:ident| $kernel:ident($($argument:expr),+)) => {{
            let launch: Launch = Box::new(move |queue, is_checked, $out| match is_checked {
                true => $checked::$kernel(queue, $($argument),+),
                // SAFETY: the checked function has no fault with the same arguments.
                false => unsafe { $plain::$kernel(queue, $($argument),+) },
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
        "axpy" => both!(n, |y| axpy(n, y, &x, 0.5, count)),
        "scale" => both!(n, |y| scale(n / 16, &mut y.cast_mut::<Float4>()?, &x.cast::<Float4>()?, 0.5, n as u32 / 4)),
        "heat" => both!(n, |next| heat([side, side], next, &x, width, width)),
        "laplace" => both!(n, |out| laplace([edge; 3], out, &x, edge as i32)),
        "naive_product" => both!(n, |c| naive_product(tiles(order), c, &x, &x, order as i32)),
        "tiled_product" => both!(n, |c| tiled_product(tiles(order), c, &x, &x, order as i32)),
        "transpose" => both!(n, |out| transpose(tiles(side), out, &x, width, width)),
        "reduce" => both!(n, |sums| reduce(Grid::new(n).local(256), sums, &x, Local::len(256), n as u32)),
        "n_body" => both!(n, |pull| n_body(4 * side, &mut pull.cast_mut::<Float4>()?, &x.cast::<Float4>()?, 4 * width)),
        "convolve" => {
            let weights = random(queue, 49, fastrand::f32)?;
            both!(n, |out| convolve([side, side], out, &x, &weights, 3, width, width))
        }
        "histogram" => {
            let values = indices(4096)?;
            both!(4096, |counts| histogram(n, &mut counts.cast_mut::<u32>()?, &values, count))
        }
        "sparse_rows" => {
            let (rows, columns) = (n / 16, indices(n / 16)?);
            let starts = queue.upload(&Vec::from_iter((0..=count).step_by(16)))?;
            both!(rows, |y| sparse_rows(rows, y, &starts, &columns, &x, &x, rows as i32))
        }
        "gemm_rows" => both!(tuned_checked, tuned_plain, n, |c| gemm_rows([order, order / 8], c, &x, &x, order as i32)),
        "walk_tree" => {
            // The tree is complete, and has 14 levels.
            const NODES: i32 = (1 << 14) - 1;
            let child = |node| if node < NODES { node } else { 0 };
            let children = (0..NODES).flat_map(|node| [child(2 * node + 1), child(2 * node + 2)]);
            let children = queue.upload(&Vec::from_iter(children))?;
            let weights = random(queue, NODES as usize, || fastrand::u32(..256))?;
            both!(tuned_checked, tuned_plain, n / 64, |out| walk_tree(n / 64, &mut out.cast_mut::<u32>()?, &children.cast::<Int2>()?, &weights))
        }
        "sort_tiles" => both!(tuned_checked, tuned_plain, n, |out| sort_tiles(n / 4, &mut out.cast_mut::<u32>()?, &x.cast::<u32>()?)),
        "gemm_blocks" => both!(tuned_checked, tuned_plain, n, |c| gemm_blocks([order / 8; 2], c, &x, &x, order as i32)),
        "fft" => both!(tuned_checked, tuned_plain, n, |out| fft(n / 8, &mut out.cast_mut::<Float2>()?, &x.cast::<Float2>()?)),
        "attention" => both!(tuned_checked, tuned_plain, n, |out| attention([side / 8, side / 128], out, &x, &x, &x, width / 8)),
        "scan_tiles" => both!(tuned_checked, tuned_plain, n, |out| scan_tiles(n / 8, &mut out.cast_mut::<u32>()?, &x.cast::<u32>()?)),
        "hash" => both!(tuned_checked, tuned_plain, n / 16, |out| hash(n / 16, &mut out.cast_mut::<u32>()?, &x.cast::<u32>()?, 40)),
        "trace_rays" => {
            let (nodes, spheres) = scene::random(1 << 16);
            let nodes = queue.upload(&nodes)?;
            let spheres = queue.upload(spheres.as_flattened())?;
            both!(tuned_checked, tuned_plain, order * order, |depths| trace_rays([order; 2], depths, &nodes, &spheres.cast::<Float4>()?))
        }
        _ => {
            let indices = indices(n)?;
            both!(n, |y| gather(n, y, &x, &indices, count))
        }
    })
}
