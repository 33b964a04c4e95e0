//! The kernel and the launch of one seed, which can be run as a checked function or as a plain kernel.

use super::generator::clean_kernel;
use super::kernel::{Kernel, Shape};
use super::memory::{BYTES, ITEMS, OBJECTS, Object, QUAD, QUADS, Space, TILE, X, Y};
use super::mistakes::racy_kernel;
use super::model::simulate;
use super::print::print;
use super::print_access::Reader;
use clbind::{Buffer, DeviceType, Grid, Local, Queue, Result, Slice, Source, Uint4, kernel};
use fastrand::Rng;
use std::fmt;

#[derive(Clone, Copy, Default, DeviceType)]
#[repr(C)]
struct Item {
    key: u32,
    low: u16,
    tag: [u8; 2],
    next: u32,
}

#[kernel(program = Watched)]
extern "OpenCL" {
    #[races(deny)]
    fn k(
        out: &mut Slice<u32>,
        x: &mut Slice<u32>,
        y: &mut Slice<u32>,
        bytes: &mut Slice<u8>,
        quads: &mut Slice<Uint4>,
        items: &mut Slice<Item>,
        data: &Slice<i32>,
        a: i32,
        b: i32,
        c: u32,
        d: i64,
        tile: Local<u32>,
    );
}

#[kernel(program = WatchedWithoutTile)]
extern "OpenCL" {
    #[races(deny)]
    fn k(
        out: &mut Slice<u32>,
        x: &mut Slice<u32>,
        y: &mut Slice<u32>,
        bytes: &mut Slice<u8>,
        quads: &mut Slice<Uint4>,
        items: &mut Slice<Item>,
        data: &Slice<i32>,
        a: i32,
        b: i32,
        c: u32,
        d: i64,
    );
}

#[kernel(program = Plain)]
unsafe extern "OpenCL" {
    unsafe fn k(
        out: &mut Slice<u32>,
        x: &mut Slice<u32>,
        y: &mut Slice<u32>,
        bytes: &mut Slice<u8>,
        quads: &mut Slice<Uint4>,
        items: &mut Slice<Item>,
        data: &Slice<i32>,
        a: i32,
        b: i32,
        c: u32,
        d: i64,
        tile: Local<u32>,
    );
}

/// The buffers of one launch.
struct Buffers {
    out: Buffer<u32>,
    x: Buffer<u32>,
    y: Buffer<u32>,
    bytes: Buffer<u8>,
    quads: Buffer<Uint4>,
    items: Buffer<Item>,
    data: Buffer<i32>,
}

/// A kernel with everything that its launch needs.
pub struct Trial {
    kernel: Kernel,
    /// How many elements each object has.
    lengths: [usize; OBJECTS.len()],
    /// The mistake that makes the kernel race, which each odd seed has.
    pub mistake: Option<&'static str>,
    /// Whether some work-item returns before a barrier, which clbind allows and Oclgrind reports.
    pub leaves_barriers: bool,
}

impl Trial {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let (kernel, mistake) = if seed.is_multiple_of(2) {
            (clean_kernel(&mut rng), None)
        } else {
            let (kernel, mistake) = racy_kernel(&mut rng);
            (kernel, Some(mistake))
        };
        let behaviour = simulate(&kernel).unwrap();
        let spare = if rng.bool() { 0 } else { rng.usize(..64) };
        let length = |object: Object| {
            let mut bytes = behaviour.extents[object.number].max(1);
            if object.space == Space::Global {
                // An access to one lane needs its whole vector to lie inside the buffer.
                bytes = bytes.next_multiple_of(QUAD.size);
            }
            bytes.div_ceil(object.element.size) + spare
        };
        Self {
            kernel,
            lengths: OBJECTS.map(length),
            mistake,
            leaves_barriers: behaviour.leaves_barriers,
        }
    }

    fn source(&self, reader: Reader) -> String {
        print(&self.kernel, &self.lengths, reader)
    }

    fn scalars(&self) -> [i64; 4] {
        [0, 1, 2, 3].map(|position| self.kernel.scalars.get(position).copied().unwrap_or(0))
    }

    fn buffers(&self, queue: &Queue) -> Result<Buffers> {
        let length = |object: Object| self.lengths[object.number];
        Ok(Buffers {
            out: queue.upload(&vec![0; self.kernel.shape.items() + OBJECTS.len()])?,
            x: queue.upload(&vec![1; length(X)])?,
            y: queue.upload(&vec![2; length(Y)])?,
            bytes: queue.upload(&vec![3; length(BYTES)])?,
            quads: queue.upload(&vec![Uint4::default(); length(QUADS)])?,
            items: queue.upload(&vec![Item::default(); length(ITEMS)])?,
            data: queue.upload(&self.kernel.data)?,
        })
    }

    /// Launches the checked function with `#[races(deny)]`, and waits for it.
    pub fn launch_watched(&self, queue: &Queue) -> Result<()> {
        // Oclgrind lacks some of the integer types and intrinsics that LLVM's optimiser makes.
        let options = match clbind_tests::is_simulated(queue) {
            true => "-cl-opt-disable -w",
            false => "-w",
        };
        let source = Source::text(self.source(Reader::Clbind)).options(options);
        let Buffers {
            out,
            x,
            y,
            bytes,
            quads,
            items,
            data,
        } = &mut self.buffers(queue)?;
        let [a, b, c, d] = self.scalars();
        let grid = grid(&self.kernel.shape);
        if self.kernel.shape.has_local_size {
            let tile = Local::len(self.lengths[TILE.number]);
            let program = Watched::load(queue, source)?;
            program.k(
                queue, grid, out, x, y, bytes, quads, items, data, a as i32, b as i32, c as u32, d,
                tile,
            )?;
        } else {
            let program = WatchedWithoutTile::load(queue, source)?;
            program.k(
                queue, grid, out, x, y, bytes, quads, items, data, a as i32, b as i32, c as u32, d,
            )?;
        }
        queue.finish()
    }

    /// Launches the plain kernel on Oclgrind. Returns each object's number there, or 0 if the kernel does not use it.
    pub fn launch_plain(&self, queue: &Queue) -> Result<Vec<u32>> {
        assert!(clbind_tests::is_simulated(queue));
        // An optimiser could remove the accesses that race.
        let source = Source::text(self.source(Reader::Oclgrind)).options("-cl-opt-disable -w");
        let program = Plain::load(queue, source)?;
        let Buffers {
            out,
            x,
            y,
            bytes,
            quads,
            items,
            data,
        } = &mut self.buffers(queue)?;
        let [a, b, c, d] = self.scalars();
        let shape = &self.kernel.shape;
        let grid = Grid::new(shape.items()).local(shape.group_size());
        let tile = Local::len(self.lengths[TILE.number]);
        // SAFETY: the device is Oclgrind, which only reports what a kernel does wrong.
        unsafe {
            program.k(
                queue, grid, out, x, y, bytes, quads, items, data, a as i32, b as i32, c as u32, d,
                tile,
            )?;
        }
        Ok(out.to_vec()?.split_off(shape.items()))
    }
}

fn grid(shape: &Shape) -> Grid {
    let sides = |[x, y, z]: [usize; 3]| match shape.dimensions {
        1 => Grid::new(x),
        2 => Grid::new([x, y]),
        _ => Grid::new([x, y, z]),
    };
    let grid = sides(shape.global()).offset(sides(shape.offset));
    match shape.has_local_size {
        true => grid.local(sides(shape.local)),
        false => grid,
    }
}

impl fmt::Display for Trial {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let kernel = &self.kernel;
        let lengths =
            OBJECTS.map(|object| format!("{} {}", object.name, self.lengths[object.number]));
        writeln!(f, "mistake: {}", self.mistake.unwrap_or("none"))?;
        writeln!(f, "grid: {:?}", kernel.shape)?;
        writeln!(f, "a, b, c, d: {:?}", self.scalars())?;
        writeln!(f, "lengths: {}", lengths[..=TILE.number].join(", "))?;
        writeln!(
            f,
            "data starts with: {:?}",
            &kernel.data[..kernel.shape.items()]
        )?;
        f.write_str(&self.source(Reader::Clbind))
    }
}
