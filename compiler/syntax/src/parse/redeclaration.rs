//! This module checks repeated declarations of a name, which must agree with the first and may not
//! define it again.

use super::Parser;
use super::scope::Meaning;
use super::specifiers::Specifiers;
use crate::error::{Error, ErrorKind};
use crate::keyword::builtin_type;
use crate::lex::{Symbol, Token};
use crate::tree::{Function, FunctionId, Storage, VariableId};
use crate::{Standard, builtin};
use clbind_model::{Access, Length, Qualified, Scalar, Space, Span, Type};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// The advice for a name that is defined twice.
const RENAME: &str = "remove or rename one of the two";

/// What earlier declarations have said of the variables and functions that have linkage.
#[derive(Default)]
pub(super) struct Linkage {
    /// For each variable, its definition, or else its last declaration.
    variables: FxHashMap<Symbol, VariableId>,
    static_variables: FxHashSet<Symbol>,
    static_functions: FxHashSet<FunctionId>,
}

/// The kind of thing that a declaration introduces, which decides whether it may be declared again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Entity {
    /// A typedef name.
    Type,
    /// A variable at file scope, or an `extern` one.
    LinkedVariable,
    /// A local variable, a parameter or an enum's constant, which a scope can declare only once.
    Unique,
    Function,
}

/// Whether two types are compatible. The variants go from the best case to the worst.
enum Compatibility<'a> {
    Compatible,
    /// The types are compatible only if these two parts of them are, which depends on the device.
    Depends([&'a Qualified; 2]),
    Different,
}

impl<'a> Compatibility<'a> {
    fn of(is_compatible: bool) -> Self {
        match is_compatible {
            true => Self::Compatible,
            false => Self::Different,
        }
    }

    /// Returns the worse of two results.
    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Compatible, worse) | (_, worse @ Self::Different) | (worse, _) => worse,
        }
    }
}

impl Parser<'_> {
    /// Reports a name that this scope already has, unless it may be declared again as this entity.
    pub(super) fn check_name_is_free(&mut self, name: Token, entity: Entity) {
        let meaning = self.meaning(name);
        // An `extern` variable and a function are one symbol, whatever their scopes are.
        let is_same_symbol =
            entity == Entity::LinkedVariable && matches!(meaning, Meaning::Functions(_));
        if !(is_same_symbol || self.is_in_this_scope(name)) || self.is_decided_later(name) {
            return;
        }
        let tree = &self.checker.tree;
        let (earlier, noun, first) = match meaning {
            Meaning::Undeclared if self.is_standard_enum_constant(name) => {
                (Entity::Unique, "an enum's constant", None)
            }
            Meaning::Undeclared | Meaning::Keyword(_) => return,
            // A typedef that could not be read may have declared any of its names.
            Meaning::Type(ty) if matches!(ty.bare, Type::Error(_)) => return,
            Meaning::Type(_) if self.scope_depth == 0 && self.is_optional_type(name) => return,
            Meaning::Type(_) => (Entity::Type, "a type", None),
            Meaning::Constant(_) => (Entity::Unique, "an enum's constant", None),
            Meaning::Functions(ids) => (
                Entity::Function,
                "a function",
                Some(tree.function(ids[0]).span),
            ),
            Meaning::Variable(id, _) => {
                let first = Some(tree.variable(id).span);
                match tree.variable(id).storage {
                    Storage::Program | Storage::Extern => {
                        (Entity::LinkedVariable, "a variable", first)
                    }
                    Storage::Parameter => (Entity::Unique, "a parameter", first),
                    Storage::Automatic | Storage::Static => (Entity::Unique, "a variable", first),
                }
            }
        };
        if entity == Entity::Unique || entity != earlier {
            let message = format!(
                "`{}` is declared twice: it is already {noun}",
                self.text(name)
            );
            let help = match self.scope_depth {
                0 => RENAME,
                _ => "rename one of the two, or look for a `,` that should be a `;`",
            };
            self.checker
                .report(redeclaration_error(name, message, help, first));
        }
    }

    fn is_standard_enum_constant(&self, name: Token) -> bool {
        self.sources.request.standard >= Standard::Cl20
            && matches!(
                builtin::constant(self.text(name)),
                Some((Type::Opaque(_), _))
            )
    }

    /// Returns whether `name` is a built-in type that some devices lack, so that a source may
    /// declare it.
    fn is_optional_type(&self, name: Token) -> bool {
        let text = self.text(name);
        if matches!(
            text,
            "atomic_int" | "atomic_uint" | "atomic_float" | "atomic_flag"
        ) {
            return false;
        }
        match builtin_type(self.text(name), Standard::Cl30) {
            Some(Type::Vector(scalar, _)) => matches!(scalar, Scalar::Half | Scalar::Double),
            Some(_) => builtin_type(self.text(name), Standard::Cl10).is_none(),
            None => false,
        }
    }

    /// Checks a typedef against any earlier declaration of its name in the same scope.
    pub(super) fn check_typedef(&mut self, name: Token, ty: &Qualified) {
        self.check_name_is_free(name, Entity::Type);
        if self.is_in_this_scope(name)
            && !self.is_optional_type(name)
            && let Meaning::Type(earlier) = self.meaning(name)
        {
            // An enum is compatible with an integer type, but a typedef needs the same type.
            let mixes_enum = matches!(
                (earlier.base(), ty.base()),
                (Type::Enum(_), Type::Scalar(_)) | (Type::Scalar(_), Type::Enum(_))
            );
            let compatibility = self
                .compare_qualified(&earlier, ty)
                .and(Compatibility::of(!mixes_enum));
            let message = format!("`{}` is defined twice, as different types", self.text(name));
            self.report_incompatibility(
                name,
                compatibility,
                redeclaration_error(name, message, RENAME, None),
            );
        }
    }

    /// Checks a variable that has linkage against its earlier declarations.
    pub(super) fn check_linked_variable(
        &mut self,
        name: Token,
        id: VariableId,
        specifiers: &Specifiers,
        has_initializer: bool,
    ) {
        let text = self.text(name);
        let Some(&first) = self.linkage.variables.get(&name.symbol) else {
            self.linkage.variables.insert(name.symbol, id);
            if specifiers.is_static {
                self.linkage.static_variables.insert(name.symbol);
            }
            return;
        };
        let earlier = self.checker.tree.variable(first);
        let place = Some(earlier.span);
        let is_defined = earlier.initializer.is_some();
        let types = [first, id].map(|id| self.checker.tree.variable(id).ty.clone());
        if !is_defined {
            self.linkage.variables.insert(name.symbol, id);
        }
        let was_static = self.linkage.static_variables.contains(&name.symbol);
        let (compatibility, message, help) = if is_defined && has_initializer {
            (
                Compatibility::Different,
                format!("`{text}` is defined twice"),
                RENAME,
            )
        } else if was_static != specifiers.is_static && !specifiers.is_extern {
            let message = format!("only one declaration of `{text}` is `static`");
            (
                Compatibility::Different,
                message,
                "make both `static`, or neither",
            )
        } else {
            let message = format!("`{text}` is declared twice, with different types");
            let compatibility = self.compare_qualified(&types[0], &types[1]);
            (
                compatibility,
                message,
                "give both the same type, or rename one",
            )
        };
        self.report_incompatibility(
            name,
            compatibility,
            redeclaration_error(name, message, help, place),
        );
    }

    /// Checks a function against its earlier declaration, before the two are merged.
    pub(super) fn check_repeated_function(
        &mut self,
        name: Token,
        function: &Function,
        first: FunctionId,
        specifiers: &Specifiers,
        has_body: bool,
    ) {
        let text = self.text(name);
        // A function that Rust supplies as a generic argument is checked instead by
        // `compare_prototype` and `note_definition`.
        if self.sources.request.functions.iter().any(|it| it.0 == text) {
            return;
        }
        let tree = &self.checker.tree;
        let earlier = tree.function(first);
        let place = Some(earlier.span);
        let types = [earlier, function].map(|function| {
            let parameters = function
                .parameters
                .iter()
                .map(|&id| self.checker.parameter_type(id));
            Vec::from_iter(parameters.chain([function.returns.clone()]))
        });
        // GNU C lets a definition replace one that is only for inlining.
        let is_replaceable = earlier
            .attributes
            .iter()
            .any(|it| &*it.name == "gnu_inline");
        let (compatibility, message, help) =
            if has_body && earlier.body.is_some() && !is_replaceable {
                (
                    Compatibility::Different,
                    format!("`{text}` is defined twice"),
                    RENAME,
                )
            } else if specifiers.is_static && !self.linkage.static_functions.contains(&first) {
                let message =
                    format!("`{text}` is `static` here, but not in its first declaration");
                (
                    Compatibility::Different,
                    message,
                    "make both `static`, or neither",
                )
            } else if earlier.is_overloadable() != function.is_overloadable() {
                let message = format!("only one declaration of `{text}` is `overloadable`");
                (Compatibility::Different, message, "give both the attribute")
            } else {
                let results = [&earlier.returns, &function.returns]
                    .map(|ty| (ty.qualifiers.is_const, ty.qualifiers.is_volatile));
                if results[0] != results[1] {
                    let message =
                        format!("the declarations of `{text}` qualify its result differently");
                    let probe = "const int @(void); int @(void);";
                    self.checker
                        .probe(probe, name, &message, "remove the qualifier");
                }
                let pairs = types[0].iter().zip(&types[1]);
                let counts = Compatibility::of(types[0].len() == types[1].len());
                let compatibility = pairs.fold(counts, |all, (a, b)| all.and(self.compare(a, b)));
                let message = format!("`{text}` is declared twice, with different types");
                (
                    compatibility,
                    message,
                    "give both the same result and parameters, or rename one",
                )
            };
        self.report_incompatibility(
            name,
            compatibility,
            redeclaration_error(name, message, help, place),
        );
    }

    /// Returns whether some declaration of this variable at file scope has had an initializer.
    pub(super) fn is_initialized(&self, name: Token) -> bool {
        let id = self.linkage.variables.get(&name.symbol);
        id.is_some_and(|&id| self.checker.tree.variable(id).initializer.is_some())
    }

    /// Records that the function `id` has internal linkage, if it is declared `static`.
    pub(super) fn note_linkage(&mut self, id: FunctionId, specifiers: &Specifiers) {
        if specifiers.is_static {
            self.linkage.static_functions.insert(id);
        }
    }

    /// Reports `error` if two declarations of `name` are incompatible, or, if their compatibility
    /// depends on the device, records a test snippet that lets the device's compiler decide.
    fn report_incompatibility(
        &mut self,
        name: Token,
        compatibility: Compatibility<'_>,
        error: Arc<Error>,
    ) {
        match compatibility {
            _ if self.is_decided_later(name) => {}
            Compatibility::Compatible => {}
            Compatibility::Depends(types) => self.checker.probe_compatibility(types, &error),
            Compatibility::Different => self.checker.report(error),
        }
    }

    /// Compares two types, including their outermost qualifiers.
    fn compare_qualified<'t>(&self, one: &'t Qualified, other: &'t Qualified) -> Compatibility<'t> {
        let is_unknown = |ty: &Type| matches!(ty.element(), Type::Error(_));
        let [a, b] = [one, other].map(|ty| {
            let qualifiers = ty.qualifiers;
            let space = qualifiers.space.filter(|&space| is_named_space(space));
            (
                qualifiers.is_const,
                qualifiers.is_volatile,
                qualifiers.is_restrict,
                space,
            )
        });
        let qualifiers = Compatibility::of(a == b || is_unknown(one) || is_unknown(other));
        qualifiers.and(self.compare(one, other))
    }

    /// Compares two types, apart from their outermost qualifiers. A type that is not known is
    /// compatible with any other.
    fn compare<'t>(&self, one: &'t Qualified, other: &'t Qualified) -> Compatibility<'t> {
        use Type::{Array, Enum, Error, Function, Generic, Host, Image, Pointer, Scalar, Spelled};
        let tree = &self.checker.tree;
        let access = |ty: &Qualified| ty.qualifiers.access.unwrap_or(Access::ReadOnly);
        match (&one.bare, &other.bare) {
            (Error(_) | Generic(_) | Host(_), _) | (_, Error(_) | Generic(_) | Host(_)) => {
                Compatibility::Compatible
            }
            (Array(_, Length::Fixed(n)), Array(_, Length::Fixed(m))) if n != m => {
                Compatibility::Different
            }
            (Array(a, _), Array(b, _)) | (Function(a, _), Function(b, _)) => self.compare(a, b),
            // Whether a pointer with no address space is private or generic depends on the device.
            (Pointer(a), Pointer(b)) if a.qualifiers.space != b.qualifiers.space => self
                .compare_qualified(a, b)
                .and(Compatibility::Depends([one, other])),
            (Pointer(a), Pointer(b)) => self.compare_qualified(a, b),
            (Image(a), Image(b)) => Compatibility::of(a == b && access(one) == access(other)),
            (a, b) if a == b => Compatibility::Compatible,
            (Enum(_), Scalar(_) | Spelled(..)) | (Scalar(_) | Spelled(..), Enum(_)) => {
                let scalars = tree.scalar(one).zip(tree.scalar(other));
                Compatibility::of(scalars.is_none_or(|(a, b)| a == b))
            }
            // Types such as `size_t` are other names for types that the device chooses.
            (Spelled(name, _), Scalar(_) | Spelled(..)) if name.ends_with("_t") => {
                Compatibility::Depends([one, other])
            }
            (Scalar(_) | Spelled(..), Spelled(name, _)) if name.ends_with("_t") => {
                Compatibility::Depends([one, other])
            }
            _ => Compatibility::Different,
        }
    }
}

/// Returns whether this address space must be written out. `private` and `generic` need not be,
/// since one of them is the default.
fn is_named_space(space: Space) -> bool {
    !matches!(space, Space::Private | Space::Generic)
}

/// Returns the error for a second declaration, with a note at the `first` if its place is known.
pub(super) fn redeclaration_error(
    at: impl Into<Span>,
    message: String,
    help: &str,
    first: Option<Span>,
) -> Arc<Error> {
    let error = ErrorKind::Invalid.at(at, message, help);
    match first {
        Some(first) => error.with_note("the first is", first),
        None => error,
    }
}
