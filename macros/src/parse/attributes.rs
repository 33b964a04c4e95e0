//! clbind's attributes on a declared function and on its parameters.

use super::{Declared, DeclaredParameter, Races};
use crate::errors::Errors;
use crate::names::unraw;
use crate::spelling;
use clbind_model::suggestion;
use proc_macro2::{Ident, Spacing, TokenTree};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Attribute, Error, Expr, ExprLit, Lit, Meta, Token};

/// The names of clbind's attributes that go on a function.
const ON_FUNCTIONS: [&str; 4] = ["grid", "requires", "link_name", "races"];
/// The names of clbind's attributes that go on a parameter.
const ON_PARAMETERS: [&str; 6] = ["len", "value", "define", "host", "read_only", "same_as"];

/// The most operators and pairs of brackets in one attribute.
const MAX_OPERATORS: usize = 1024;
/// The most levels of brackets in one attribute.
const MAX_NESTING: usize = 640;

/// The contents of `#[grid(...)]`.
pub struct GridAttribute {
    pub global: Vec<Expr>,
    /// The local sizes. There are none, or as many as in `global`.
    pub local: Vec<Expr>,
    pub round_up: bool,
    /// The span of `groups(...)`, if `global` counts work-groups.
    pub groups: Option<proc_macro2::Span>,
}

/// The contents of `#[len(...)]`.
pub struct LengthAttribute {
    /// The least number of elements that the memory must have.
    pub least: Expr,
    /// Whether `None` is allowed in place of the memory.
    pub or_null: bool,
}

impl Declared {
    /// Records one of clbind's attributes on this function, or keeps another attribute for the output.
    pub(super) fn add_attribute(&mut self, attribute: Attribute) {
        let name = spelling::rust(attribute.path());
        let outcome = match &*name {
            "grid" | "requires" if is_too_long(&attribute) => {
                self.has_grid |= name == "grid";
                Err(too_long_error(&attribute))
            }
            "grid" if self.has_grid => Err(repeated_error(&attribute)),
            "grid" => {
                self.has_grid = true;
                grid(&attribute).map(|grid| self.grid = Some(grid))
            }
            "requires" => single_expression(&attribute, "#[requires(n % 4 == 0)]")
                .map(|e| self.requires.push(e)),
            "link_name" => link_name(&attribute).map(|name| self.kernel_name = name),
            "races" if self.races.is_some() => Err(repeated_error(&attribute)),
            "races" => self.parse_races(&attribute).map(|it| self.races = Some(it)),
            _ if ON_PARAMETERS.contains(&&*name) => Err(Error::new_spanned(
                &attribute,
                format!("`#[{name}]` goes on a parameter: move it there"),
            )),
            // Any other attribute belongs to rustc or another macro, unless it looks like a misspelling of
            // clbind's.
            _ => match clbind_model::nearest(&name, ON_FUNCTIONS) {
                Some(near) => Err(Error::new_spanned(
                    attribute.path(),
                    format!("there is no attribute `{name}`. Did you mean `{near}`?"),
                )),
                None => return self.attributes.push(attribute),
            },
        };
        self.errors.keep(outcome);
    }

    /// Parses `#[races(...)]`.
    fn parse_races(&self, attribute: &Attribute) -> syn::Result<Races> {
        let parsed = attribute.parse_args::<Races>();
        let races =
            parsed.map_err(|_| usage_error(attribute, "#[races(deny)]` or `#[races(allow)]"))?;
        if races.is_denied && !self.is_checked() {
            let message = "races can be denied only in a checked function: declare this as a bare `fn`, or look for them with `CLBIND_DEBUG=sanitize`";
            return Err(Error::new_spanned(attribute, message));
        }
        Ok(races)
    }
}

impl DeclaredParameter {
    /// Records an attribute of this parameter.
    pub(super) fn add_attribute(
        &mut self,
        attribute: &Attribute,
        errors: &mut Errors,
    ) -> syn::Result<()> {
        let name = spelling::rust(attribute.path());
        let was_given = match &*name {
            "len" | "value" if is_too_long(attribute) => return Err(too_long_error(attribute)),
            "len" => self.length.replace(length(attribute)?).is_some(),
            "value" => {
                let value = single_expression(attribute, "#[value(x.len())]")?;
                self.value.replace(value).is_some()
            }
            "define" => {
                let parsed = attribute.parse_args_with(Ident::parse_any);
                // `define` is set before the parse error is returned, so that the parameter does not count as a
                // kernel argument even if the macro's name is missing.
                let was_given = self.define.replace(self.name.clone()).is_some();
                let name = parsed.map_err(|_| usage_error(attribute, "#[define(WINDOW)]"))?;
                check_macro_name(&name, errors);
                self.define = Some(name);
                was_given
            }
            "same_as" => {
                let parsed = attribute.parse_args_with(Ident::parse_any);
                let other = parsed.map_err(|_| usage_error(attribute, "#[same_as(out)]"))?;
                self.same_as.replace(other).is_some()
            }
            "read_only" | "host" => {
                let mark = if name == "host" {
                    &mut self.host
                } else {
                    &mut self.read_only
                };
                let was_given = mark.replace(attribute.path().span()).is_some();
                let bare = attribute.meta.require_path_only();
                bare.map_err(|_| usage_error(attribute, &format!("#[{name}]")))?;
                was_given
            }
            _ => {
                let message = match ON_FUNCTIONS.contains(&&*name) {
                    true => format!("`#[{name}]` goes on the function: move it there"),
                    false => {
                        let fix = suggestion(&name, ON_PARAMETERS);
                        format!("a parameter has no attribute `{name}`. {fix}")
                    }
                };
                return Err(Error::new_spanned(attribute, message));
            }
        };
        if was_given {
            Err(repeated_error(attribute))
        } else {
            Ok(())
        }
    }
}

/// Reports an error if `name` cannot be the name of an OpenCL C macro.
pub(super) fn check_macro_name(name: &Ident, errors: &mut Errors) {
    let text = unraw(name);
    if clbind_syntax::is_reserved(&text) || !text.is_ascii() {
        let message = format!(
            "`{text}` becomes an OpenCL C macro, but cannot be one: it is reserved there, or not \
             ASCII. Choose another name, such as `TYPE` or `SIZE`."
        );
        errors.on(name, message);
    }
}

/// Returns whether an attribute is too large for syn, clbind and rustc to recurse through.
fn is_too_long(attribute: &Attribute) -> bool {
    let Meta::List(list) = &attribute.meta else {
        return false;
    };
    let mut open = vec![list.tokens.clone().into_iter()];
    let mut operators = 0;
    while let Some(tokens) = open.last_mut() {
        match tokens.next() {
            None => drop(open.pop()),
            Some(TokenTree::Group(group)) => {
                operators += 1;
                open.push(group.stream().into_iter());
            }
            Some(TokenTree::Punct(sign)) => {
                operators += usize::from(sign.spacing() == Spacing::Alone)
            }
            // Keywords such as `return` and `as` nest too.
            Some(TokenTree::Ident(word)) => {
                operators += usize::from(crate::names::is_keyword(&word.to_string()))
            }
            Some(TokenTree::Literal(_)) => {}
        }
        if operators > MAX_OPERATORS || open.len() > MAX_NESTING {
            return true;
        }
    }
    false
}

/// Returns the error for an attribute that is past the limits on operators or nesting.
fn too_long_error(attribute: &Attribute) -> Error {
    let message = format!(
        "this attribute passes the limit of {MAX_OPERATORS} operators and pairs of brackets, or {MAX_NESTING} levels of them. \
         Compute the value in Rust, and pass it."
    );
    Error::new_spanned(attribute.path(), message)
}

/// Returns the error for an attribute that is given twice.
fn repeated_error(attribute: &Attribute) -> Error {
    let name = spelling::rust(attribute.path());
    Error::new_spanned(attribute, format!("`#[{name}]` is given twice: keep one"))
}

/// Returns the error for a malformed attribute, with an example of a correct one.
fn usage_error(attribute: &Attribute, example: &str) -> Error {
    Error::new_spanned(attribute, format!("write this attribute like `{example}`"))
}

/// Returns an attribute's comma-separated arguments, or none if they do not parse.
fn expressions(attribute: &Attribute) -> Vec<Expr> {
    let parsed = attribute.parse_args_with(Punctuated::<Expr, Token![,]>::parse_terminated);
    parsed.into_iter().flatten().collect()
}

fn is_word(expr: &Expr, word: &str) -> bool {
    matches!(expr, Expr::Path(path) if path.path.is_ident(word))
}

/// Parses an attribute that takes exactly one expression. Its error shows `example`.
fn single_expression(attribute: &Attribute, example: &str) -> syn::Result<Expr> {
    let [expr] = <[Expr; 1]>::try_from(expressions(attribute))
        .map_err(|_| usage_error(attribute, example))?;
    Ok(expr)
}

/// Parses `#[len(...)]`.
fn length(attribute: &Attribute) -> syn::Result<LengthAttribute> {
    let (least, or_null) = match &expressions(attribute)[..] {
        [least] => (least.clone(), false),
        [least, flag] if is_word(flag, "or_null") => (least.clone(), true),
        _ => return Err(usage_error(attribute, "#[len(n)]` or `#[len(n, or_null)]")),
    };
    Ok(LengthAttribute { least, or_null })
}

/// Parses `#[grid(...)]`.
fn grid(attribute: &Attribute) -> syn::Result<GridAttribute> {
    let mut global = expressions(attribute);
    let mut local = None::<Vec<_>>;
    let mut round_up = false;
    while let Some(last) = global.last() {
        match last {
            Expr::Call(call) if is_word(&call.func, "local") && local.is_none() => {
                local = Some(call.args.iter().cloned().collect());
            }
            _ if is_word(last, "round_up") && !round_up => round_up = true,
            _ => break,
        }
        global.pop();
    }
    let is_groups = |it: &Expr| matches!(it, Expr::Call(call) if is_word(&call.func, "groups"));
    let groups = global.iter().find(|it| is_groups(it)).map(Spanned::span);
    if let Some(span) = groups {
        let [Expr::Call(call)] = &global[..] else {
            let message = "`groups(...)` holds all of the grid's sizes: write it like `#[grid(groups(w, h), local(16, 16))]`";
            return Err(Error::new(span, message));
        };
        if round_up {
            let message =
                "a grid that counts work-groups has nothing to round up: remove `round_up`";
            return Err(Error::new_spanned(attribute, message));
        }
        global = call.args.iter().cloned().collect();
    }
    if !(1..=3).contains(&global.len()) {
        let example = "#[grid(n)]` or `#[grid(w, h, local(16, 16), round_up)]";
        let message = format!("a grid has one to three sizes: write it like `{example}`");
        return Err(Error::new_spanned(attribute, message));
    }
    if let Some(local) = local.as_ref().filter(|local| local.len() != global.len()) {
        let message = format!(
            "`local(...)` needs as many sizes as the grid, which has {}, but has {}",
            global.len(),
            local.len()
        );
        return Err(Error::new_spanned(attribute, message));
    }
    Ok(GridAttribute {
        global,
        local: local.unwrap_or_default(),
        round_up,
        groups,
    })
}

/// Parses `#[link_name = "..."]`.
fn link_name(attribute: &Attribute) -> syn::Result<(String, proc_macro2::Span)> {
    if let Meta::NameValue(pair) = &attribute.meta
        && let Expr::Lit(ExprLit {
            lit: Lit::Str(name),
            ..
        }) = ungrouped(&pair.value)
    {
        return Ok((name.value(), name.span()));
    }
    Err(usage_error(attribute, "#[link_name = \"kernelName\"]"))
}

/// Looks through the invisible groups that `macro_rules!` puts around an expression.
pub fn ungrouped(expr: &syn::Expr) -> &syn::Expr {
    match expr {
        syn::Expr::Group(group) => ungrouped(&group.expr),
        _ => expr,
    }
}
