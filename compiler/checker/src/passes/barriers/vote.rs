//! A vote of a work-group, which takes one barrier and works in OpenCL C 1.2.
//!
//! The votes are numbered. A work-item says yes by writing the number to local memory, and all read it after the
//! barrier. So nothing needs to be cleared. Even and odd votes use different words, since a work-item may write for the next
//! vote while another still reads.

use crate::ir::{
    Builder, BuiltinKind, ExpressionId, ExpressionKind, LOCAL_FENCE, Numeric, Storage, Type,
    VariableId,
};
use clbind_syntax::Binary;

/// How many questions one vote can ask.
const QUESTIONS: u64 = 2;

const WORD: Numeric = Numeric::ULONG;

#[derive(Clone, Copy)]
pub(super) struct Votes {
    words: VariableId,
    /// The number of the latest vote, from 1.
    number: ExpressionId,
}

impl Votes {
    /// Adds the statements that prepare for votes.
    pub(super) fn prepare(builder: &mut Builder<'_>) -> Self {
        let ty = builder.module.array_type(WORD.into(), 2 * QUESTIONS);
        let words = builder.temporary(ty);
        builder.module.variables[words].storage = Storage::Local;
        let zero = builder.number(0, WORD);
        let start = builder.address_of(words);
        for position in 0..2 * QUESTIONS {
            let word = builder.offset_by(start, position * WORD.size());
            builder.store(word, zero);
        }
        add_barrier(builder, 0);
        let number = builder.copy(zero);
        Self { words, number }
    }

    /// Adds a vote, and returns for each of up to two tests whether it holds for any work-item. The vote's barrier also has
    /// these `fences`.
    pub(super) fn any(
        self,
        builder: &mut Builder<'_>,
        tests: &[ExpressionId],
        fences: u8,
    ) -> Vec<ExpressionId> {
        let next = builder.with_constant(Binary::Add, self.number, 1);
        builder.assign(self.number, next);
        let parity = builder.with_constant(Binary::BitAnd, self.number, 1);
        let parity = builder.convert(parity, Numeric::UINT);
        let start = builder.address_of(self.words);
        let first = builder.offset(start, parity, QUESTIONS * WORD.size(), false);
        let mut words = Vec::new();
        for (position, &test) in (0..QUESTIONS).zip(tests) {
            let word = builder.offset_by(first, position * WORD.size());
            builder.when(test, |builder| builder.store(word, self.number));
            words.push(word);
        }
        add_barrier(builder, fences);
        let outcome = |word| {
            let written = builder.load(word, WORD.into(), false);
            builder.binary(Binary::Equal, written, self.number)
        };
        words.into_iter().map(outcome).collect()
    }
}

fn add_barrier(builder: &mut Builder<'_>, fences: u8) {
    let flags = builder.expression(ExpressionKind::Fences(fences | LOCAL_FENCE), Numeric::UINT);
    builder.synchronize("barrier", BuiltinKind::Barrier, &[flags], Type::Void);
}
