//! Which objects each pointer and image may stand for, and what is done to them.
//!
//! One set serves a variable for the whole kernel. A pointer carries its own bounds when the kernel
//! runs, so these sets only decide what may be written, what is uniform, and what outlives what.

use crate::reach::Reach;
use crate::refusal::{Result, refuse};
use clbind_model::checks::{Channels, Use};
use clbind_model::{Space, Type};
use clbind_syntax::tree::{
    Callee, ExpressionId, ExpressionKind, FunctionId, Statement, StatementKind, Storage, Tree,
    VariableId,
};
use clbind_syntax::{Binary, Effect, Unary};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

/// The kernel's parameters, and variables whose address is taken.
pub type Set = BTreeSet<VariableId>;

/// What holds a pointer or an image.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Variable(VariableId),
    Result(FunctionId),
}

pub struct Origins<'a> {
    tree: &'a Tree,
    sets: HashMap<Holder, Set>,
    uses: HashMap<VariableId, Use>,
    /// The variables that are reached through pointers.
    pub addressed: HashSet<VariableId>,
    /// The greatest alignment of what is pointed to, for each [`Space`].
    alignments: [u64; 5],
}

fn is_held(ty: &Type) -> bool {
    matches!(ty, Type::Pointer(_) | Type::Image(_))
}

impl<'a> Origins<'a> {
    pub fn of(tree: &'a Tree, reach: &Reach) -> Result<Self> {
        let parameters = tree.function(reach.kernel).parameters.iter();
        let sets = parameters
            .map(|&id| (Holder::Variable(id), Set::from([id])))
            .collect();
        let mut origins = Self {
            tree,
            sets,
            uses: HashMap::new(),
            addressed: HashSet::new(),
            alignments: [1; 5],
        };
        let flows = Vec::from_iter(reach.functions.iter().rev().flat_map(|&id| flows(tree, id)));
        for round in 0.. {
            let mut is_settled = true;
            for &(holder, value) in &flows {
                let more = origins.pointed_to(value);
                let set = origins.sets.entry(holder).or_default();
                is_settled &= more.is_subset(set);
                set.extend(more);
            }
            if is_settled {
                break;
            } else if round == 100 {
                return refuse(
                    tree.function(reach.kernel).span,
                    "its pointers pass through too many variables",
                    "use indices",
                );
            }
        }
        for &id in &reach.functions {
            tree.function(id)
                .expressions
                .clone()
                .try_for_each(|id| origins.note_use(id))?;
            origins.check_lifetimes(id)?;
        }
        Ok(origins)
    }

    pub fn use_of(&self, id: VariableId) -> Use {
        self.uses.get(&id).cloned().unwrap_or_default()
    }

    pub fn is_written(&self, id: VariableId) -> bool {
        self.uses.get(&id).is_some_and(|it| it.written.is_some())
    }

    /// The alignment that a variable is given, for whatever the pointers that reach it point to.
    pub fn alignment(&self, id: VariableId) -> u64 {
        let spaces = [self.space(id).unwrap_or(Space::Generic), Space::Generic];
        let [own, generic] = spaces.map(|space| self.alignments[space as usize]);
        if self.addressed.contains(&id) {
            own.max(generic)
        } else {
            1
        }
    }

    /// For between backticks.
    pub fn names(&self, objects: Set) -> String {
        Vec::from_iter(objects.into_iter().map(|id| &*self.tree.variable(id).name)).join("` or `")
    }

    /// The address space of an object.
    pub fn space(&self, id: VariableId) -> Option<Space> {
        let ty = &self.tree.variable(id).ty;
        match &ty.bare {
            Type::Pointer(to) => to.qualifiers.space,
            _ => ty.qualifiers.space,
        }
    }

    /// What an expression that is a pointer or an image stands for.
    pub fn pointed_to(&self, id: ExpressionId) -> Set {
        let (tree, held) = (self.tree, |holder| {
            self.sets.get(&holder).cloned().unwrap_or_default()
        });
        match tree[id].kind {
            _ if !is_held(&tree[id].ty) => Set::new(),
            ExpressionKind::Variable(id) => held(Holder::Variable(id)),
            ExpressionKind::Call(Callee::Function(id), _) => held(Holder::Result(id)),
            ExpressionKind::Unary(Unary::Address, object) => self.objects(object),
            ExpressionKind::Convert(array) if matches!(tree[array].ty.bare, Type::Array(..)) => {
                self.objects(array)
            }
            ExpressionKind::Binary(Binary::Comma, _, last)
            | ExpressionKind::Assign(None, _, last) => self.pointed_to(last),
            ExpressionKind::Conditional(_, then, otherwise) => {
                &self.pointed_to(then) | &self.pointed_to(otherwise)
            }
            ref kind => {
                let mut set = Set::new();
                kind.for_each_operand(&mut |operand| set.extend(self.pointed_to(operand)));
                set
            }
        }
    }

    /// The objects that an lvalue may be a part of.
    pub fn objects(&self, id: ExpressionId) -> Set {
        match root(self.tree, id) {
            Root::Variable(id) => Set::from([id]),
            Root::Pointer(pointer) => self.pointed_to(pointer),
            Root::Value => Set::new(),
        }
    }

    fn note_use(&mut self, id: ExpressionId) -> Result<()> {
        let (tree, span) = (self.tree, self.tree[id].span);
        if let Type::Pointer(to) = &tree[id].ty.bare {
            let most = &mut self.alignments[to.qualifiers.space.unwrap_or(Space::Generic) as usize];
            *most = tree.size_and_align(to).map_or(1, |it| it.1).max(*most);
        }
        let mut written = Set::new();
        match &tree[id].kind {
            &ExpressionKind::Unary(Unary::Address, object) => self.note_address(object),
            &ExpressionKind::Convert(array) if matches!(tree[array].ty.bare, Type::Array(..)) => {
                self.note_address(array)
            }
            &ExpressionKind::Index(vector, _)
                if matches!(tree[vector].ty.bare, Type::Vector(..)) =>
            {
                self.note_address(vector)
            }
            ExpressionKind::Call(Callee::Builtin(builtin, name), arguments) => {
                let pointers = arguments
                    .iter()
                    .filter(|&&argument| is_held(&tree[argument].ty));
                let count = match builtin.effect {
                    Effect::Output | Effect::Store | Effect::AsyncCopy | Effect::ImageWrite => 1,
                    Effect::Atomic if !name.starts_with("atomic_load") => 2,
                    _ => 0,
                };
                written.extend(
                    pointers
                        .take(count)
                        .flat_map(|&pointer| self.pointed_to(pointer)),
                );
                if let (Effect::ImageRead | Effect::ImageWrite, [image, ..]) =
                    (builtin.effect, &arguments[..])
                {
                    self.note_channels(*image, name);
                }
            }
            kind => {
                if let Some(Root::Pointer(pointer)) =
                    assigned(kind).map(|target| root(tree, target))
                {
                    written = self.pointed_to(pointer);
                }
            }
        }
        for object in written {
            let variable = tree.variable(object);
            if self.space(object) == Some(Space::Constant)
                || !matches!(variable.storage, Storage::Parameter | Storage::Automatic)
            {
                return refuse(
                    span,
                    format!("this may write `{}`, which is constant", variable.name),
                    "write to a `global` buffer",
                );
            }
            self.uses
                .entry(object)
                .or_default()
                .written
                .get_or_insert(span);
        }
        Ok(())
    }

    fn note_address(&mut self, object: ExpressionId) {
        if let Root::Variable(id) = root(self.tree, object) {
            self.addressed.insert(id);
        }
    }

    fn note_channels(&mut self, image: ExpressionId, function: &str) {
        let channels = match function.rsplit("image").next() {
            Some("i") => Channels::Signed,
            Some("ui") => Channels::Unsigned,
            _ => Channels::Float,
        };
        for image in self.pointed_to(image) {
            let known = &mut self.uses.entry(image).or_default().channels;
            known.extend(
                known
                    .iter()
                    .all(|it| it.0 != channels)
                    .then(|| (channels, function.to_owned())),
            );
        }
    }

    /// No pointer may last longer than the private variable that it points to.
    fn check_lifetimes(&self, id: FunctionId) -> Result<()> {
        let (tree, function) = (self.tree, self.tree.function(id));
        let is_private = |&object: &VariableId| {
            function.variables.contains(&object)
                && !is_held(&tree.variable(object).ty)
                && self.space(object) == Some(Space::Private)
        };
        let escape = |span, object: VariableId| {
            let message = format!("this pointer may outlive `{}`", tree.variable(object).name);
            refuse(
                span,
                message,
                "declare that variable further out, or return its value",
            )
        };
        if let Some(object) = self
            .sets
            .get(&Holder::Result(id))
            .and_then(|set| set.iter().copied().find(is_private))
        {
            return escape(function.span, object);
        }
        // Variables are numbered in the order of the text, so a scope is a range of them.
        let mut scopes = HashMap::new();
        tree.for_each_statement(function, &mut |statement| match &statement.kind {
            StatementKind::Loop(it) => {
                note_scope(tree, &it.start, &it.body, &mut scopes);
                note_scope(tree, &it.body, &[], &mut scopes);
            }
            _ => statement.for_each_block(&mut |block| note_scope(tree, block, &[], &mut scopes)),
        });
        for expression in tree.expressions_of(function) {
            if let ExpressionKind::Block(statements, last) = &expression.kind {
                note_scope(tree, statements, &[], &mut scopes);
                let objects = last.map(|last| self.pointed_to(last)).unwrap_or_default();
                let own = declared(tree, statements);
                if let Some(object) = objects
                    .into_iter()
                    .filter(is_private)
                    .find(|object| own.contains(object))
                {
                    return escape(expression.span, object);
                }
            }
        }
        for holder in function.variables.clone() {
            let objects = self
                .sets
                .get(&Holder::Variable(holder))
                .into_iter()
                .flatten()
                .copied();
            let is_shorter = |object: &VariableId| {
                scopes
                    .get(object)
                    .is_some_and(|scope: &Range<_>| !scope.contains(&holder))
            };
            if let Some(object) = objects.filter(is_private).find(is_shorter) {
                return escape(tree.variable(holder).span, object);
            }
        }
        Ok(())
    }
}

/// The variables that statements declare, at any depth.
fn declared(tree: &Tree, statements: &[Statement]) -> Range<VariableId> {
    let (mut first, mut end) = (VariableId::MAX, 0);
    tree.walk(
        statements,
        &mut |statement| {
            if let StatementKind::Declaration(id) = statement.kind {
                (first, end) = (first.min(id), end.max(id + 1));
            }
        },
        &mut |_| {},
    );
    first..end
}

fn note_scope(
    tree: &Tree,
    block: &[Statement],
    inner: &[Statement],
    scopes: &mut HashMap<VariableId, Range<VariableId>>,
) {
    let own = block.iter().filter_map(|statement| match statement.kind {
        StatementKind::Declaration(id) => Some(id),
        _ => None,
    });
    if own.clone().next().is_some() {
        let (outer, inner) = (declared(tree, block), declared(tree, inner));
        scopes.extend(own.map(|id| (id, outer.start..outer.end.max(inner.end))));
    }
}

/// What an lvalue is a part of.
pub enum Root {
    Variable(VariableId),
    /// What this points to.
    Pointer(ExpressionId),
    /// No object, but a value.
    Value,
}

pub fn root(tree: &Tree, mut id: ExpressionId) -> Root {
    loop {
        id = match tree[id].kind {
            ExpressionKind::Variable(id) => return Root::Variable(id),
            ExpressionKind::Unary(Unary::Dereference, pointer) => return Root::Pointer(pointer),
            ExpressionKind::Index(pointer, _) if is_held(&tree[pointer].ty) => {
                return Root::Pointer(pointer);
            }
            ExpressionKind::Index(base, _)
            | ExpressionKind::Member(base, _)
            | ExpressionKind::Swizzle(base, _) => base,
            _ => return Root::Value,
        }
    }
}

/// The lvalue that an expression assigns to.
pub fn assigned(kind: &ExpressionKind) -> Option<ExpressionId> {
    match *kind {
        ExpressionKind::Assign(_, target, _) => Some(target),
        ExpressionKind::Unary(operator, target) if operator.step().is_some() => Some(target),
        _ => None,
    }
}

/// The variable that an expression assigns to by its name, in whole or in part.
pub fn assigned_variable(tree: &Tree, id: ExpressionId) -> Option<VariableId> {
    match root(tree, assigned(&tree[id].kind)?) {
        Root::Variable(variable) => Some(variable),
        Root::Pointer(_) | Root::Value => None,
    }
}

/// The pointers and images that a function puts in variables, passes or returns.
fn flows(tree: &Tree, id: FunctionId) -> Vec<(Holder, ExpressionId)> {
    let (function, mut flows) = (tree.function(id), Vec::new());
    for id in function.variables.clone() {
        flows.extend(
            tree.variable(id)
                .initializer
                .map(|value| (Holder::Variable(id), value)),
        );
    }
    for expression in tree.expressions_of(function) {
        match &expression.kind {
            &ExpressionKind::Assign(None, target, value) => {
                if let ExpressionKind::Variable(id) = tree[target].kind {
                    flows.push((Holder::Variable(id), value));
                }
            }
            ExpressionKind::Call(Callee::Function(callee), arguments) => {
                let parameters = tree.function(*callee).parameters.iter();
                flows.extend(
                    parameters
                        .map(|&id| Holder::Variable(id))
                        .zip(arguments.iter().copied()),
                );
            }
            _ => {}
        }
    }
    tree.for_each_statement(function, &mut |statement| {
        if let StatementKind::Return(Some(value)) = statement.kind {
            flows.push((Holder::Result(id), value));
        }
    });
    flows.retain(|&(_, value)| is_held(&tree[value].ty));
    flows.sort_by_key(|&(_, value)| value);
    flows
}
