//! This module parses a function's parameters and its body.

use super::Parser;
use super::attribute::Attributes;
use super::labels::Switch;
use super::redeclaration::Entity;
use super::scope::Meaning;
use super::specifiers::Specifiers;
use super::types::decayed;
use super::undeclared::NameUse;
use crate::error::{ErrorKind, Result};
use crate::lex::{Kind, Symbol, Token, symbol};
use crate::tree::{Function, FunctionId, Item, Statement, StatementKind, Storage, VariableId};
use clbind_model::{Qualified, Span, Type};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The parser's state while it reads a function's body.
#[derive(Default)]
pub(super) struct BodyState {
    pub returns: Option<Arc<Qualified>>,
    pub is_kernel: bool,
    pub labels: FxHashMap<Symbol, Span>,
    /// The label of each `goto` so far.
    pub gotos: Vec<Token>,
    /// The number of loops that enclose the current statement.
    pub loops: usize,
    /// The `switch` statements that enclose the current statement, outermost first.
    pub switches: Vec<Switch>,
    /// The number of errors that there were when a statement was first not understood. Later errors
    /// in the body are dropped, since they may be mere consequences of skipping that statement.
    pub trusted_errors: Option<usize>,
    /// Whether a statement was skipped or a generic names a label, so that a `goto` without a known
    /// label may still be valid.
    pub may_have_unseen_labels: bool,
}

impl Parser<'_> {
    /// Declares a function whose parameter list opens at the token index `open`, and reads its body
    /// if one follows.
    pub(super) fn function(
        &mut self,
        name: Token,
        returns: Arc<Qualified>,
        open: usize,
        specifiers: &Specifiers,
        attributes: Attributes,
    ) {
        let end = self.cursor;
        let errors = self.checker.errors.len();
        let first = self.checker.tree.variables.len() as VariableId;
        let read = self.scoped(|parser| parser.parameter_list(name, open));
        self.cursor = end;
        let has_body = self.next() == symbol::OPEN_BRACE && self.scope_depth == 0;
        let parameters = match read {
            Ok(parameters) => parameters,
            Err(error) => {
                self.cursor = if has_body { self.end_of(end) + 1 } else { end };
                self.recover_from(&error, open, errors);
                self.possibly_declared.insert(name.symbol);
                self.declarations.names.push(name.symbol);
                return self.checker.tree.items.push(Item::Unknown(error));
            }
        };
        let mut function = Function {
            name: self.text(name).into(),
            span: name.into(),
            returns,
            parameters: parameters.iter().map(|parameter| parameter.1).collect(),
            is_kernel: self.declared_kernels.contains(&name.symbol)
                && self.sources.request.helper.is_none(),
            attributes: attributes.others,
            body: None,
            expressions: 0..0,
            variables: first..first,
        };
        self.check_function(name, &function, specifiers, has_body);
        self.check_name_is_free(name, Entity::Function);
        self.redeclare_block_functions(name);
        let earlier = self.earlier_declaration(name, &function);
        if let Some(id) = earlier {
            self.check_repeated_function(name, &function, id, specifiers, has_body);
        }
        let is_defined = |id: &FunctionId| self.checker.tree.function(*id).body.is_some();
        let id = match earlier.filter(|id| !(has_body && is_defined(id))) {
            Some(id) if !has_body => {
                self.compare_prototype(name, &function, id);
                return self.checker.tree.functions[id as usize]
                    .attributes
                    .append(&mut function.attributes);
            }
            Some(id) => {
                let earlier = &mut self.checker.tree.functions[id as usize];
                function.attributes.append(&mut earlier.attributes);
                *earlier = function;
                id
            }
            None => self.add_function(name, function),
        };
        self.note_linkage(id, specifiers);
        // The body is read before the function's item is added, so that prototypes inside it come
        // first.
        let item = if has_body {
            self.note_definition(name, id);
            self.body(id, &parameters);
            Item::Function(id)
        } else {
            Item::Prototype(id)
        };
        self.checker.tree.items.push(item);
    }

    /// Returns the function that `function` declares again, if there is one.
    fn earlier_declaration(&mut self, name: Token, function: &Function) -> Option<FunctionId> {
        let Meaning::Functions(functions) = self.meaning(name) else {
            return None;
        };
        let checker = &self.checker;
        let types = function
            .parameters
            .iter()
            .map(|&id| checker.tree.variable(id).ty.clone());
        let types = Vec::from_iter(types);
        let is_overloadable = function.is_overloadable();
        functions.iter().copied().find(|&id| {
            !(is_overloadable || checker.tree.function(id).is_overloadable())
                || checker.has_same_parameters(id, &types)
        })
    }

    /// Adds a new function to the tree, and to the overloads of its name.
    fn add_function(&mut self, name: Token, function: Function) -> FunctionId {
        let id = self.checker.tree.functions.len() as FunctionId;
        self.checker.tree.functions.push(function);
        let overloads = match self.meaning(name) {
            Meaning::Functions(others) if others.len() < crate::limits::OVERLOADS => {
                [&others, &[id][..]].concat()
            }
            Meaning::Functions(_) => {
                self.possibly_declared.insert(name.symbol);
                self.declare(name, Meaning::Undeclared);
                return id;
            }
            // What looks like a function may be a call of a macro that is not defined.
            Meaning::Type(_) if self.scope_depth == 0 => return id,
            _ if self.possibly_declared.contains(&name.symbol) => return id,
            _ => vec![id],
        };
        let overloads = Arc::<[_]>::from(overloads);
        if self.scope_depth > 0 {
            self.block_functions.insert(name.symbol, overloads.clone());
        }
        self.declare(name, Meaning::Functions(overloads));
        id
    }

    /// Reads and declares the parameters in the list that opens at `open`. Returns each one's name
    /// and variable.
    fn parameter_list(&mut self, function: Token, open: usize) -> Result<Vec<(Token, VariableId)>> {
        let close = self.end_of(open);
        let mut parameters = Vec::new();
        let tokens = &self.tokens[open + 1..close];
        let is_bare_name = |parameter: &[Token]| matches!(*parameter, [token] if token.kind == Kind::Name && matches!(self.meaning(token), Meaning::Undeclared));
        if tokens
            .split(|it| it.symbol == symbol::COMMA)
            .all(is_bare_name)
        {
            // A list of bare names is valid in a K&R definition, or if a device has a macro of the
            // function's name.
            let is_prototype = self.token(close + 1).symbol == symbol::SEMICOLON;
            let kind = match is_prototype && !self.may_be_declared(function, NameUse::Function) {
                true => ErrorKind::Invalid,
                false => ErrorKind::Unsupported,
            };
            let message = "these parameters have no types";
            return Err(kind.at(self.token(open), message, "give each a type"));
        }
        if self.token(close - 1).symbol == symbol::ELLIPSIS {
            let at = self.token(close - 1);
            let message = "only `printf` can take any number of arguments";
            let help = "remove `...`";
            if self.text(function) != "printf" && !self.text(function).starts_with("__") {
                self.checker
                    .probe("void @(int first, ...);", at, message, help);
            }
            return Err(ErrorKind::Unsupported.at(at, message, help));
        }
        self.cursor = open + 1;
        while self.cursor < close {
            if !parameters.is_empty() && !self.eat(symbol::COMMA) {
                return self.unexpected("`,` or `)`");
            }
            let first = self.peek();
            self.is_in_parameters = true;
            let read = self.specifiers().and_then(|mut specifiers| {
                self.forbid_storage_words(&specifiers, "a parameter");
                Ok((
                    self.declarator(specifiers.ty, &mut specifiers.attributes)?,
                    specifiers.attributes,
                ))
            });
            self.is_in_parameters = false;
            let (declarator, attributes) = read?;
            let is_bare_void = declarator.ty == Type::Void.into() && declarator.name.is_none();
            if is_bare_void && self.cursor == close && parameters.is_empty() {
                break;
            }
            let name = declarator.name.map_or(
                Token {
                    symbol: symbol::EMPTY,
                    ..first
                },
                |index| self.token(index),
            );
            let is_private_array = matches!(declarator.ty.bare, Type::Array(..))
                && declarator.ty.qualifiers.space.is_none();
            let ty = decayed(declarator.ty, first);
            self.check_parameter(name, &ty);
            self.check_name_is_free(name, Entity::Unique);
            let id = self.add_variable(name, ty, attributes, Storage::Parameter);
            if is_private_array {
                self.checker.private_arrays.insert(id);
            }
            self.declare(name, Meaning::Variable(id, None));
            parameters.push((name, id));
        }
        Ok(parameters)
    }

    /// Reads the body of the function `id`, with its parameters in scope.
    fn body(&mut self, id: FunctionId, parameters: &[(Token, VariableId)]) {
        let open = self.cursor;
        let errors = self.checker.errors.len();
        let first = self.checker.tree.expressions.len() as u32;
        let address_space_errors = self.checker.address_space_errors.len();
        let probes = self.checker.probes.count();
        self.body = BodyState {
            is_kernel: self.checker.tree.function(id).is_kernel,
            returns: Some(self.checker.tree.function(id).returns.clone()),
            ..BodyState::default()
        };
        let read = self.scoped(|parser| {
            for &(name, id) in parameters {
                parser.declare(name, Meaning::Variable(id, None));
            }
            parser.statements()
        });
        self.cursor = self.end_of(open) + 1;
        self.nesting = 0;
        self.checker.too_deep = None;
        let body = std::mem::take(&mut self.body);
        for label in body.gotos.iter().filter(|label| {
            !body.may_have_unseen_labels && read.is_ok() && !body.labels.contains_key(&label.symbol)
        }) {
            let message = format!("this function has no label `{}`", self.text(*label));
            self.checker.report(ErrorKind::Invalid.at(
                *label,
                message,
                "add the label, or fix its name",
            ));
        }
        if let Some(trusted) = body.trusted_errors.or(read.is_err().then_some(errors)) {
            self.declarations.has_unread_parts = true;
            self.checker.probes.truncate(probes);
            self.checker.errors.truncate(trusted);
            self.checker
                .address_space_errors
                .truncate(address_space_errors);
        }
        let tree = &mut self.checker.tree;
        let function = &mut tree.functions[id as usize];
        // A body that exceeds a limit is not a fatal error. It becomes one unknown statement, so
        // that the rest of the source is still read.
        function.body = Some(read.unwrap_or_else(|error| {
            vec![Statement {
                span: error.span,
                kind: StatementKind::Unknown(error),
            }]
        }));
        function.expressions = first..tree.expressions.len() as u32;
        function.variables.end = tree.variables.len() as VariableId;
    }
}
