//! Launches kernels whose barriers stand under uniform conditions, between accesses that only some
//! work-items may make. The memory, and what lies behind it, must be as the host computes it.
//!
//! A driver for the CPU cuts such a kernel at its barriers, and can lose a check as it does.

use clbind::{ErrorKind, Queue, Result, Slice, Source, kernel};
use fastrand::Rng;
use std::ops::{ControlFlow, Range};

const GROUP: usize = 8;
const ROWS: usize = 3;

#[kernel(program = Program)]
extern "OpenCL" {
    #[grid(GROUP, local(GROUP))]
    fn k(x: &mut Slice<u32>, bits: u32, n: u32);
}

/// Work-item `i` has column `i` of `x`, so none races with another.
enum Statement {
    Barrier,
    /// To this row, if `i < n` or without that test.
    Store(usize, bool),
    /// On a bit of `bits`.
    If(u32, Vec<Statement>, Vec<Statement>),
    /// For as many turns as two bits of `bits` say.
    For(u32, Vec<Statement>),
    /// For `i % 3` turns.
    ForEach(usize),
    /// If `i >= n`, or without that test.
    Jump(Jump, bool),
    /// Of a helper that has this body.
    Call(Vec<Statement>),
}

#[derive(Clone, Copy, Debug)]
enum Jump {
    Return,
    Break,
    Continue,
}

fn block(rng: &mut Rng, depth: u32, is_in_loop: bool) -> Vec<Statement> {
    let statement = |rng: &mut Rng| match rng.u8(..if depth == 0 { 6 } else { 11 }) {
        0..2 => Statement::Barrier,
        2..5 => Statement::Store(rng.usize(..ROWS), rng.bool()),
        5 => Statement::ForEach(rng.usize(..ROWS)),
        6..8 => Statement::For(rng.u32(..8), inner(rng, depth, true)),
        8 => Statement::Call(inner(rng, depth, false)),
        _ => {
            let otherwise = rng.bool().then(|| inner(rng, depth, is_in_loop));
            let then = inner(rng, depth, is_in_loop);
            Statement::If(rng.u32(..8), then, otherwise.unwrap_or_default())
        }
    };
    Vec::from_iter((0..rng.usize(2..4)).map(|_| statement(rng)))
}

/// A block that may end in a jump, or that some work-items may leave before its last statement.
fn inner(rng: &mut Rng, depth: u32, is_in_loop: bool) -> Vec<Statement> {
    let jumps = &[Jump::Return, Jump::Break, Jump::Continue][..if is_in_loop { 3 } else { 1 }];
    let mut statements = block(rng, depth - 1, is_in_loop);
    if let Some(&jump) = jumps.get(rng.usize(..5)) {
        let is_tested = rng.u8(..3) == 0;
        let index = statements.len() - usize::from(is_tested);
        statements.insert(index, Statement::Jump(jump, is_tested));
    }
    statements
}

const PARAMETERS: &str = "global uint *x, uint bits, uint n";

fn print(statements: &[Statement], helpers: &mut String) -> String {
    let store = |row: usize| format!("x[{row} * {GROUP} + i] = 3 * x[{row} * {GROUP} + i] + 1;");
    let mut one = |statement: &Statement| match statement {
        Statement::Barrier => "barrier(CLK_LOCAL_MEM_FENCE);".into(),
        Statement::Store(row, false) => store(*row),
        Statement::Store(row, true) => format!("if (i < n) {}", store(*row)),
        Statement::If(bit, then, otherwise) => {
            let (then, otherwise) = (print(then, helpers), print(otherwise, helpers));
            format!("if (bits >> {bit} & 1) {{\n{then}}} else {{\n{otherwise}}}")
        }
        Statement::For(bit, body) => {
            let body = print(body, helpers);
            format!("for (uint t = 0; t < (bits >> {bit} & 3); t++) {{\n{body}}}")
        }
        Statement::ForEach(row) => format!("for (uint t = 0; t < i % 3; t++) {}", store(*row)),
        Statement::Jump(jump, false) => format!("{jump:?};").to_lowercase(),
        Statement::Jump(jump, true) => format!("if (i >= n) {jump:?};").to_lowercase(),
        Statement::Call(body) => {
            let (body, name) = (print(body, helpers), helpers.len());
            *helpers += &format!("void f{name}({PARAMETERS}, uint i) {{\n{body}}}\n");
            format!("f{name}(x, bits, n, i);")
        }
    };
    statements.iter().map(|it| one(it) + "\n").collect()
}

/// A work-item on the host.
struct WorkItem<'a> {
    x: &'a mut [u32],
    bits: u32,
    n: u32,
    i: usize,
    has_fault: bool,
}

impl WorkItem<'_> {
    fn store(&mut self, row: usize) {
        match self.x.get_mut(row * GROUP + self.i) {
            Some(it) => *it = it.wrapping_mul(3).wrapping_add(1),
            None => self.has_fault = true,
        }
    }

    fn run(&mut self, statements: &[Statement]) -> ControlFlow<Jump> {
        for statement in statements {
            match *statement {
                Statement::Barrier => {}
                Statement::Store(_, true) if self.i >= self.n as usize => {}
                Statement::Store(row, _) => self.store(row),
                Statement::If(bit, ref then, _) if self.bits >> bit & 1 == 1 => self.run(then)?,
                Statement::If(_, _, ref otherwise) => self.run(otherwise)?,
                Statement::For(bit, ref body) => {
                    for _ in 0..self.bits >> bit & 3 {
                        match self.run(body) {
                            ControlFlow::Break(Jump::Break) => break,
                            ControlFlow::Break(Jump::Continue) => {}
                            flow => flow?,
                        }
                    }
                }
                Statement::ForEach(row) => (0..self.i % 3).for_each(|_| self.store(row)),
                Statement::Jump(_, true) if self.i < self.n as usize => {}
                Statement::Jump(jump, _) => return ControlFlow::Break(jump),
                Statement::Call(ref body) => _ = self.run(body),
            }
        }
        ControlFlow::Continue(())
    }
}

pub fn run(seeds: Range<u64>) -> Result<()> {
    let queue = Queue::new()?;
    let (mut launches, mut faults) = (0, 0);
    for seed in seeds {
        let mut rng = Rng::with_seed(seed);
        let body = block(&mut rng, 2, false);
        let mut text = String::new();
        let printed = print(&body, &mut text);
        text += &format!(
            "kernel void k({PARAMETERS}) {{
uint i = get_local_id(0);
{printed}}}"
        );
        let program = match Program::load(&queue, Source::text(&text)) {
            Err(error) if error.to_string().contains("only some work-items of a") => continue,
            program => program?,
        };
        for _ in 0..40 {
            let (bits, n) = (rng.u32(..), rng.u32(..=GROUP as u32));
            let len = rng.usize(1..2 * ROWS * GROUP).min(ROWS * GROUP);
            let (mut expected, mut has_fault) = ([0; ROWS * GROUP], false);
            for i in 0..GROUP {
                let mut item = WorkItem {
                    x: &mut expected[..len],
                    bits,
                    n,
                    i,
                    has_fault,
                };
                let _ = item.run(&body);
                has_fault = item.has_fault;
            }
            let mut all = queue.zeros(ROWS * GROUP)?;
            let launched = program.k(&queue, &mut all.slice_mut(..len)?, bits, n);
            let kind = launched.and_then(|()| queue.finish()).err();
            assert_eq!(
                (all.to_vec()?, kind.map(|error| error.kind())),
                (expected.to_vec(), has_fault.then_some(ErrorKind::Fault)),
                "seed {seed}, with {len} elements, bits {bits:#x} and n {n}:\n{text}"
            );
            launches += 1;
            faults += usize::from(has_fault);
        }
    }
    println!("{launches} launches with barriers were right, {faults} of them with a fault");
    Ok(())
}
