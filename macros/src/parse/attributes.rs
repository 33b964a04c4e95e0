//! clbind's attributes on a declared function and on its parameters.

use super::{Declared, DeclaredParameter};
use crate::errors::Errors;
use crate::names::plain;
use crate::spelling;
use clbind_model::suggestion;
use proc_macro2::{Ident, Spacing, TokenTree};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Attribute, Error, Expr, ExprLit, Lit, Meta, Token};

const ON_FUNCTIONS: [&str; 3] = ["grid", "requires", "link_name"];
const ON_PARAMETERS: [&str; 5] = ["len", "value", "define", "host", "read_only"];

const MAX_OPERATORS: usize = 1024;
const MAX_NESTING: usize = 640;

pub struct GridAttribute {
    pub global: Vec<Expr>,
    /// Empty, or as many as `global`.
    pub local: Vec<Expr>,
    pub round_up: bool,
}

pub struct LengthAttribute {
    pub least: Expr,
    pub or_null: bool,
}

impl Declared {
    pub(super) fn add_attribute(&mut self, attribute: Attribute) {
        let name = spelling::rust(attribute.path());
        let outcome = match &*name {
            "grid" | "requires" if is_too_long(&attribute) => {
                self.has_grid |= name == "grid";
                Err(too_long(&attribute))
            }
            "grid" if self.has_grid => Err(twice(&attribute)),
            "grid" => {
                self.has_grid = true;
                grid(&attribute).map(|grid| self.grid = Some(grid))
            }
            "requires" => one(&attribute, "#[requires(n % 4 == 0)]").map(|e| self.requires.push(e)),
            "link_name" => link_name(&attribute).map(|name| self.kernel_name = name),
            _ if ON_PARAMETERS.contains(&&*name) => Err(Error::new_spanned(
                &attribute,
                format!("`#[{name}]` goes on a parameter: move it there"),
            )),
            // Other attributes are rustc's or another macro's, unless they look like ours.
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
}

impl DeclaredParameter {
    pub(super) fn add_attribute(
        &mut self,
        attribute: &Attribute,
        errors: &mut Errors,
    ) -> syn::Result<()> {
        let name = spelling::rust(attribute.path());
        let was_given = match &*name {
            "len" | "value" if is_too_long(attribute) => return Err(too_long(attribute)),
            "len" => self.length.replace(length(attribute)?).is_some(),
            "value" => {
                let value = one(attribute, "#[value(x.len())]")?;
                self.value.replace(value).is_some()
            }
            "define" => {
                let parsed = attribute.parse_args_with(Ident::parse_any);
                // The parameter is no kernel argument, even if its macro's name is missing.
                let was_given = self.define.replace(self.name.clone()).is_some();
                let name = parsed.map_err(|_| usage(attribute, "#[define(WINDOW)]"))?;
                check_macro_name(&name, errors);
                self.define = Some(name);
                was_given
            }
            "read_only" | "host" => {
                let mark = if name == "host" {
                    &mut self.host
                } else {
                    &mut self.read_only
                };
                let was_given = mark.replace(attribute.path().span()).is_some();
                let bare = attribute.meta.require_path_only();
                bare.map_err(|_| usage(attribute, &format!("#[{name}]")))?;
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
            Err(twice(attribute))
        } else {
            Ok(())
        }
    }
}

pub(super) fn check_macro_name(name: &Ident, errors: &mut Errors) {
    let text = plain(name);
    if clbind_syntax::is_reserved(&text) || !text.is_ascii() {
        let message = format!(
            "`{text}` becomes an OpenCL C macro, but cannot be one: it is reserved there, or not \
             ASCII. Choose another name, such as `TYPE` or `SIZE`."
        );
        errors.on(name, message);
    }
}

/// Whether an attribute is past what syn, clbind and rustc can recurse through.
fn is_too_long(attribute: &Attribute) -> bool {
    let Meta::List(list) = &attribute.meta else {
        return false;
    };
    let (mut open, mut operators) = (vec![list.tokens.clone().into_iter()], 0);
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

fn too_long(attribute: &Attribute) -> Error {
    let message = format!(
        "this attribute passes the limit of {MAX_OPERATORS} operators and pairs of brackets, or {MAX_NESTING} levels of them. \
         Compute the value in Rust, and pass it."
    );
    Error::new_spanned(attribute.path(), message)
}

fn twice(attribute: &Attribute) -> Error {
    let name = spelling::rust(attribute.path());
    Error::new_spanned(attribute, format!("`#[{name}]` is given twice: keep one"))
}

fn usage(attribute: &Attribute, example: &str) -> Error {
    Error::new_spanned(attribute, format!("write this attribute like `{example}`"))
}

fn expressions(attribute: &Attribute) -> Vec<Expr> {
    let parsed = attribute.parse_args_with(Punctuated::<Expr, Token![,]>::parse_terminated);
    parsed.into_iter().flatten().collect()
}

fn is_word(expr: &Expr, word: &str) -> bool {
    matches!(expr, Expr::Path(path) if path.path.is_ident(word))
}

fn one(attribute: &Attribute, example: &str) -> syn::Result<Expr> {
    let [expr] =
        <[Expr; 1]>::try_from(expressions(attribute)).map_err(|_| usage(attribute, example))?;
    Ok(expr)
}

fn length(attribute: &Attribute) -> syn::Result<LengthAttribute> {
    let (least, or_null) = match &expressions(attribute)[..] {
        [least] => (least.clone(), false),
        [least, flag] if is_word(flag, "or_null") => (least.clone(), true),
        _ => return Err(usage(attribute, "#[len(n)]` or `#[len(n, or_null)]")),
    };
    Ok(LengthAttribute { least, or_null })
}

fn grid(attribute: &Attribute) -> syn::Result<GridAttribute> {
    let mut global = expressions(attribute);
    let (mut local, mut round_up) = (None::<Vec<_>>, false);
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
    })
}

fn link_name(attribute: &Attribute) -> syn::Result<(String, proc_macro2::Span)> {
    if let Meta::NameValue(pair) = &attribute.meta
        && let Expr::Lit(ExprLit {
            lit: Lit::Str(name),
            ..
        }) = ungrouped(&pair.value)
    {
        return Ok((name.value(), name.span()));
    }
    Err(usage(attribute, "#[link_name = \"kernelName\"]"))
}

/// Looks through the invisible groups that `macro_rules!` puts around an expression.
pub fn ungrouped(expr: &syn::Expr) -> &syn::Expr {
    match expr {
        syn::Expr::Group(group) => ungrouped(&group.expr),
        _ => expr,
    }
}
