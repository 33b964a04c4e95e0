//! Follows a kernel through all of its paths and calls, and turns its integers into terms and its
//! checks into claims.
//!
//! The terms say what the printed program computes, which leaves nothing undefined. What is not
//! followed, such as memory and floats, is any value of its type.

mod builtin;
mod expression;
mod grid;
mod iteration;
mod place;
mod statement;
mod values;

use crate::claims::{Check, Claim, Claims, Goal};
use crate::loops::Loops;
use crate::origins::Origins;
use crate::reach::Reach;
use crate::terms::{Id, ONE, Term, Terms, ZERO};
use clbind_model::checks::Known;
use clbind_model::{Scalar, Span};
use clbind_syntax::tree::{Tree, VariableId};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::rc::Rc;
use values::{Layout, Value};

const MAX_STEPS: usize = 1_000_000;
const MAX_TERMS: usize = 100_000;

/// `None` gives up on the whole kernel.
type Outcome<T = ()> = Option<T>;

/// A point on some of the paths.
#[derive(Clone)]
struct State {
    /// It holds on those paths, and perhaps on others.
    guard: Id,
    variables: Rc<BTreeMap<VariableId, Value>>,
}

/// The paths that have left the innermost loop, `switch` and function.
#[derive(Default)]
struct Jumps {
    breaks: Vec<State>,
    continues: Vec<State>,
    returns: Vec<(State, Value)>,
}

struct Follower<'a> {
    tree: &'a Tree,
    origins: &'a Origins<'a>,
    loops: &'a Loops,
    terms: Terms,
    claims: Vec<Claim>,
    known: Vec<Known>,
    state: State,
    jumps: Jumps,
    within: Option<usize>,
    /// The private variables that may change in ways that are not followed.
    unfollowed: FxHashSet<VariableId>,
    layouts: FxHashMap<usize, Layout>,
    addresses: FxHashMap<VariableId, Id>,
    grid: grid::Grid,
    steps: usize,
}

/// `None` if the kernel is too large, or jumps out of an expression.
pub fn claims(tree: &Tree, reach: &Reach, origins: &Origins<'_>, loops: &Loops) -> Option<Claims> {
    let mut terms = Terms::new();
    let start = terms.unique(Term::Same(ONE));
    let mut follower = Follower {
        tree,
        origins,
        loops,
        terms,
        claims: Vec::new(),
        known: Vec::new(),
        state: State {
            guard: start,
            variables: Rc::default(),
        },
        jumps: Jumps::default(),
        within: None,
        unfollowed: place::unfollowed(tree, reach, origins),
        layouts: FxHashMap::default(),
        addresses: FxHashMap::default(),
        grid: grid::Grid::default(),
        steps: 0,
    };
    let parameters = tree.function(reach.kernel).parameters.iter().enumerate();
    let arguments = parameters
        .map(|(index, &id)| follower.argument(index, id))
        .collect();
    follower.call(reach.kernel, arguments)?;
    let relations = follower.relations_of_ids();
    follower.terms.replace(start, Term::Same(relations));
    Some(Claims {
        terms: follower.terms,
        list: follower.claims,
        known: follower.known,
    })
}

impl Follower<'_> {
    fn spend(&mut self, steps: usize) -> Outcome {
        self.steps += steps;
        (self.steps < MAX_STEPS && self.terms.len() < MAX_TERMS).then_some(())
    }

    fn make(&mut self, term: Term) -> Id {
        self.terms.make(term)
    }

    fn known(&mut self, known: Known, scalar: Scalar) -> Id {
        let index = self
            .known
            .iter()
            .position(|&it| it == known)
            .unwrap_or_else(|| {
                self.known.push(known);
                self.known.len() - 1
            });
        self.make(Term::Known(index, scalar))
    }

    fn claim(&mut self, check: Check, span: Span, goal: Goal) -> &mut Claim {
        let (guard, within, index) = (self.state.guard, self.within, self.claims.len());
        self.claims.push(Claim {
            check,
            span,
            guard,
            goal,
            within,
            object: (String::new(), 1),
        });
        &mut self.claims[index]
    }

    fn claim_within(&mut self, check: Check, span: Span, value: Id, (least, most): (i128, i128)) {
        let (least, most) = (self.terms.constant(least), self.terms.constant(most));
        self.claim(check, span, Goal::Within { value, least, most });
    }

    /// Goes on where a condition holds, and gives the state in which it does not.
    fn split(&mut self, condition: Id) -> State {
        let (guard, negation) = (self.state.guard, self.make(Term::Not(condition)));
        self.state.guard = self.make(Term::And(guard, condition));
        State {
            guard: self.make(Term::And(guard, negation)),
            ..self.state.clone()
        }
    }

    /// Ends the present path, and gives its state.
    fn leave(&mut self) -> State {
        let state = self.state.clone();
        self.state.guard = ZERO;
        state
    }

    /// Goes on where paths meet, on all of which `common` holds.
    fn join(&mut self, common: Id, mut states: Vec<State>) -> Outcome {
        states.retain(|state| state.guard != ZERO);
        let [first, others @ ..] = &states[..] else {
            self.state.guard = ZERO;
            return Some(());
        };
        self.state = first.clone();
        if others.is_empty() {
            return Some(());
        }
        let any = others
            .iter()
            .fold(first.guard, |any, it| self.make(Term::Or(any, it.guard)));
        self.state.guard = self.make(Term::And(common, any));
        if others
            .iter()
            .all(|it| Rc::ptr_eq(&it.variables, &first.variables))
        {
            return Some(());
        }
        self.spend(states.len() * first.variables.len())?;
        let mut variables = BTreeMap::new();
        for &id in first.variables.keys() {
            let arms = states
                .iter()
                .map(|it| Some((it.guard, it.variables.get(&id)?.clone())));
            if let Some(arms) = arms.collect::<Option<Vec<_>>>() {
                variables.insert(id, self.choose(&self.tree.variable(id).ty, &arms));
            }
        }
        self.state.variables = Rc::new(variables);
        Some(())
    }

    fn set(&mut self, id: VariableId, value: Value) {
        if !value.is_empty() && !self.unfollowed.contains(&id) {
            if Rc::strong_count(&self.state.variables) > 1 {
                self.steps += self.state.variables.len();
            }
            Rc::make_mut(&mut self.state.variables).insert(id, value);
        }
    }
}
