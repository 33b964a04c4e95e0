//! Launches what the prover proves, with the shortest memory that it allows, in the full variant.
//! That must never find a fault.

use crate::dialect::Dialect;
use crate::launch::{Arguments, CheckedKernel};
use crate::provable::Generator;
use clbind::{Grid, Queue, Result};
use clbind_checker::{Proof, check};
use clbind_model::checks::{Known, Variant};
use clbind_syntax::{Input, NoFiles, Request, parse};
use fastrand::Rng;
use std::ops::Range;

/// Tried for each kernel.
const LAUNCHES: usize = 60;
const LONGEST: usize = 512;

#[derive(Clone, Copy)]
struct Numbers {
    lengths: [usize; 3],
    scalars: [i64; 3],
    global: [usize; 2],
    offset: [usize; 2],
    local: Option<[usize; 2]>,
}

impl Numbers {
    fn random(rng: &mut Rng) -> Self {
        const WRAPPING: [i64; 8] = [
            127,
            255,
            65535,
            1 << 30,
            0x7fff_ffff,
            -0x8000_0000,
            0xffff_ffff,
            i64::MAX,
        ];
        let far = WRAPPING[rng.usize(..WRAPPING.len())].wrapping_add(rng.i64(-2..3));
        let c = if rng.bool() { far } else { rng.i64(-2..9) };
        let local = [rng.usize(1..9), rng.usize(1..3)];
        Self {
            lengths: [LONGEST; 3],
            scalars: [rng.i64(-1..12), rng.i64(-3..8), c],
            global: local.map(|size| size * rng.usize(1..4)),
            offset: [(); 2].map(|()| rng.usize(..8).saturating_sub(4)),
            local: rng.bool().then_some(local),
        }
    }

    fn prove(&self, proof: &Proof) -> bool {
        let side = |sides: [usize; 2], d: usize| *sides.get(d).unwrap_or(&1) as i128;
        let value = |known| match known {
            Known::Integer { parameter, .. } => self.scalars[parameter - 3].into(),
            Known::Length(parameter) => (self.lengths[parameter] * [4, 1, 4][parameter]) as i128,
            Known::Dimensions => 2,
            Known::GlobalSize(d) => side(self.global, d),
            Known::GlobalOffset(d) => *self.offset.get(d).unwrap_or(&0) as i128,
            Known::LeastLocalSize(d) => side(self.local.unwrap_or([1; 2]), d),
            Known::MostLocalSize(d) => side(self.local.unwrap_or(self.global), d),
            Known::Side(..) | Known::Flags(_) => panic!("the kernels take no images"),
        };
        proof.unproved_classes(&Vec::from_iter(proof.known().map(value))) == 0
    }

    /// With each length at the edge of what is proved.
    fn shortest(mut self, proof: &Proof) -> Option<Arguments> {
        self.prove(proof).then_some(())?;
        for parameter in 0..3 {
            let mut too_short = 0;
            while self.lengths[parameter] - too_short > 1 {
                let mut shorter = self;
                shorter.lengths[parameter] = too_short.midpoint(self.lengths[parameter]);
                match shorter.prove(proof) {
                    true => self = shorter,
                    false => too_short = shorter.lengths[parameter],
                }
            }
        }
        let grid = Grid::new(self.global).offset(self.offset);
        Some(Arguments {
            lengths: self.lengths,
            scalars: self.scalars,
            grid: self.local.map_or(grid, |local| grid.local(local)),
        })
    }
}

/// The kernel's proof, if its lean variant has no check left.
fn whole_proof(text: &str, dialect: Dialect) -> Option<Proof> {
    let input = Input::Text {
        name: "k.cl".into(),
        text: text.into(),
        folder: ".".into(),
    };
    let request = Request {
        inputs: vec![input],
        ..Request::under(dialect.option)
    };
    let tree = parse(&request, &NoFiles).unwrap().tree;
    let checked = check(&tree, tree.kernel("k").unwrap(), Variant::Lean, None);
    let checked = checked.unwrap_or_else(|error| panic!("{}:\n{text}", error.message));
    checked.proof.filter(|_| checked.sites.is_empty())
}

pub fn run(seeds: Range<u64>) -> Result<()> {
    let queue = Queue::new()?;
    let (mut kernels, mut launches, mut tight) = (0, 0, 0);
    let dialects = Dialect::all_of(&queue);
    for seed in seeds {
        let dialect = Dialect::for_seed(&dialects, seed);
        let mut generator = Generator(Rng::with_seed(seed));
        let text = generator.source();
        let Some(proof) = whole_proof(&text, dialect) else {
            continue;
        };
        let kernel = CheckedKernel::load(&queue, &text, dialect.option)?;
        let proved =
            (0..LAUNCHES).filter_map(|_| Numbers::random(&mut generator.0).shortest(&proof));
        let before = launches;
        for mut arguments in proved {
            if let Err(error) = kernel.launch(&queue, arguments) {
                panic!("seed {seed} was proved for {arguments:?}, but {error}\n{text}");
            }
            launches += 1;
            arguments.lengths[0] -= 1;
            tight += usize::from(kernel.launch(&queue, arguments).is_err());
        }
        kernels += usize::from(launches > before);
    }
    println!(
        "{launches} proved launches of {kernels} kernels had no fault, and {tight} had one with an element less"
    );
    assert!(tight > 0);
    Ok(())
}
