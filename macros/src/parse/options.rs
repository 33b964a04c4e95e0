//! The options of `#[kernel(...)]`.

use super::{Generic, Races, defines, macro_calls};
use crate::errors::Errors;
use crate::names::unraw;
use clbind_model::suggestion;
use clbind_syntax::{Define, refusal_of_option};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{GenericParam, LitBool, LitStr, Path, Token, Type, parse_quote};

/// The description of an attribute macro, which is `#[kernel]` or `#[function]`.
pub(super) struct Macro {
    name: &'static str,
    /// The names of the options that the macro takes, separated by spaces.
    options: &'static str,
    /// How the macro is given a source, for the error when it has none.
    source_examples: &'static str,
}

pub(super) const KERNEL: Macro = Macro {
    name: "kernel",
    options: "file src include define undefine generic read_only types export named_arguments options check checked races program crate",
    source_examples: "`file = \"kernels/name.cl\"` or `src = \"...\"`",
};
pub(super) const FUNCTION: Macro = Macro {
    name: "function",
    options: "expr file src include define undefine types check crate",
    source_examples: "`expr = \"x + y\"`, `file = \"kernels/name.cl\"` or `src = \"...\"`",
};

/// The name of each option, with an example of its use.
const OPTIONS: [(&str, &str); 17] = [
    ("file", "file = \"kernels/blur.cl\""),
    ("src", "src = \"kernel void ...\""),
    ("expr", "expr = \"a * x + y\""),
    ("program", "program = pub Filters"),
    ("include", "include = [\"kernels/include\"]"),
    ("define", "define(SIZE = 32, FAST, real = \"float\")"),
    ("undefine", "undefine(cl_nv_pragma_unroll)"),
    ("generic", "generic(TYPE: Float, const TILE: usize)"),
    ("read_only", "read_only(weights, blur.input)"),
    ("types", "types(Particle)"),
    ("export", "export(Params, GROUP)"),
    ("named_arguments", "named_arguments"),
    ("options", "options = \"-cl-mad-enable\""),
    ("check", "check = false"),
    ("checked", "checked"),
    ("races", "races(deny)"),
    ("crate", "crate = ::clbind"),
];

/// The OpenCL C source that the options name.
pub enum SourceOption {
    Files(Vec<LitStr>),
    Text(LitStr),
    /// The text of the option `expr`, and the generated start of the OpenCL C function that returns that
    /// expression.
    Expression(LitStr, String),
    /// The source is loaded at run time.
    Loaded,
}

/// The options of `#[kernel(...)]` or `#[function(...)]`.
pub struct Options {
    /// The source, or `None` after a mistake in the options, when reading it would only add false errors.
    pub source: Option<SourceOption>,
    pub include: Vec<LitStr>,
    pub defines: Vec<(Define, Span)>,
    /// The device's macros that `undefine(...)` takes away.
    pub undefined: Vec<String>,
    /// The parameters of `generic(...)`, as they were written.
    pub generic_params: Vec<GenericParam>,
    pub generics: Vec<Generic>,
    /// Each entry of `read_only(...)`: a kernel, or `None` for all kernels, and a parameter.
    pub read_only: Vec<(Option<Ident>, Ident)>,
    /// For each entry of `types(...)`, the name by which the OpenCL C source knows the type, and the Rust type.
    pub types: Vec<(Ident, Type)>,
    /// The entries of `export(...)`: constants, and types that get a Rust type even if no kernel's parameters use them.
    pub export: Vec<Ident>,
    pub named_arguments: bool,
    /// The options for the device's compiler, separated by single spaces.
    pub compiler: String,
    /// Whether errors in kernel bodies are reported.
    pub check: bool,
    /// Whether the kernels that a module does not declare get run-time safety checks, and so get safe functions.
    pub checked: bool,
    /// What holds for the functions that say nothing about races themselves.
    pub races: Option<Races>,
    /// The visibility and name from `program = ...`. They declare a type for a program that is loaded at run time,
    /// and the declared functions become its methods.
    pub program: Option<(syn::Visibility, Ident)>,
    /// The path of the crate `clbind`.
    pub clbind: Path,
    /// The names of the options that have been parsed so far.
    given: Vec<Ident>,
}

impl Options {
    pub(super) fn parse(attribute: &Macro, tokens: TokenStream, errors: &mut Errors) -> Self {
        let mut options = Self {
            source: None,
            include: Vec::new(),
            defines: Vec::new(),
            undefined: Vec::new(),
            generic_params: Vec::new(),
            generics: Vec::new(),
            read_only: Vec::new(),
            types: Vec::new(),
            export: Vec::new(),
            named_arguments: false,
            compiler: String::new(),
            check: true,
            checked: false,
            races: None,
            program: None,
            clbind: parse_quote!(::clbind),
            given: Vec::new(),
        };
        let tokens: Vec<_> = tokens.into_iter().collect();
        let is_comma =
            |token: &TokenTree| matches!(token, TokenTree::Punct(p) if p.as_char() == ',');
        for option in tokens.split(is_comma).filter(|option| !option.is_empty()) {
            options.add(attribute, option, errors);
        }
        if options.program.is_some() && options.source.is_none() {
            options.source = Some(SourceOption::Loaded);
            if let Some(folder) = options.include.first() {
                errors.on(folder, "`include` is for the source that this attribute names: give a loaded one its folders with `Source::include`");
            }
        }
        if errors.is_empty() && options.source.is_none() {
            errors.at(
                Span::call_site(),
                format!(
                    "`#[{}]` needs a source: add {}",
                    attribute.name, attribute.source_examples
                ),
            );
        }
        if !errors.is_empty() {
            options.source = None;
        }
        options
    }

    /// Reports each given option that only a module can have.
    pub(super) fn refuse_module_options(&mut self, errors: &mut Errors) {
        for name in &self.given {
            let fix = match &*name.to_string() {
                "generic" => "declare the generics on the function: `fn name<TYPE: Float>(...)`",
                "read_only" => "put `#[read_only]` on the function's parameter",
                "checked" => "a bare `fn` is checked by itself, so remove this",
                _ => continue,
            };
            let list = if name == "checked" { "" } else { "(...)" };
            errors.on(name, format!("`{name}{list}` is for modules only: {fix}"));
            self.source = None;
        }
    }

    /// Parses one option from its tokens, and reports it if it is unknown or repeated.
    fn add(&mut self, attribute: &Macro, option: &[TokenTree], errors: &mut Errors) {
        let macro_name = attribute.name;
        let known = attribute.options;
        let first = &option[0];
        let rest = TokenStream::from_iter(option[1..].to_vec());
        let parse_name = Ident::parse_any.parse2(first.clone().into());
        let Ok(name) = parse_name else {
            return errors.on(
                first,
                format!("expected an option, such as `{}`", OPTIONS[0].1),
            );
        };
        let text = name.to_string();
        let Some((_, example)) = OPTIONS
            .iter()
            .find(|option| option.0 == text && known.split(' ').any(|it| it == text))
        else {
            let fix = suggestion(&text, known.split(' '));
            return errors.on(
                name,
                format!("`#[{macro_name}]` has no option `{text}`. {fix}"),
            );
        };
        if self.given.contains(&name) {
            let message = format!("`{name}` is given twice: keep one, and list everything in it");
            return errors.on(name, message);
        }
        let is_source = |name: &Ident| ["expr", "file", "src"].iter().any(|it| name == it);
        if let Some(first) = self
            .given
            .iter()
            .find(|given| is_source(given) && is_source(&name))
        {
            return errors.on(
                &name,
                format!("`{first}` and `{name}` are both given: keep one"),
            );
        }
        if let Some(message) = macro_calls::refusal(macro_name, &text, rest.clone()) {
            return errors.on(TokenStream::from_iter(rest.into_iter().skip(1)), message);
        }
        let parser = |input: ParseStream<'_>| self.set(&text, input, errors);
        if let Err(error) = parser.parse2(rest) {
            let span = if option.len() > 1 {
                error.span()
            } else {
                name.span()
            };
            errors.at(span, format!("{error}. Write it like `{example}`."));
        }
        self.given.push(name);
    }

    /// Parses the value of the option `name`, and stores it.
    fn set(&mut self, name: &str, input: ParseStream<'_>, errors: &mut Errors) -> syn::Result<()> {
        match name {
            "file" => self.source = Some(SourceOption::Files(assigned_strings(input)?)),
            "src" => self.source = Some(SourceOption::Text(assigned(input)?)),
            "expr" => self.source = Some(SourceOption::Expression(assigned(input)?, String::new())),
            "program" => self.program = Some((assigned(input)?, input.parse()?)),
            "include" => self.include = assigned_strings(input)?,
            "define" => self.defines = listed(input, defines::parse)?,
            "undefine" => {
                let names = listed(input, Ident::parse_any)?;
                self.undefined = names.iter().map(unraw).collect();
            }
            "generic" => {
                self.generic_params = listed(input, GenericParam::parse)?;
                self.generics = Generic::all(&self.generic_params, None, errors);
            }
            "read_only" => self.read_only = listed(input, parameter_of_kernel)?,
            "types" => self.types = listed(input, named_type)?,
            "export" => self.export = listed(input, Ident::parse_any)?,
            "named_arguments" => self.named_arguments = true,
            "options" => self.set_compiler_options(&assigned(input)?, errors),
            "check" => self.check = assigned::<LitBool>(input)?.value,
            "checked" => self.checked = true,
            "races" => {
                let content;
                syn::parenthesized!(content in input);
                self.races = Some(content.parse()?);
            }
            _ => self.clbind = assigned(input)?,
        }
        for (index, (name, ty)) in self.types.iter().enumerate().filter(|_| name == "types") {
            if self.types[..index].iter().any(|earlier| earlier.0 == *name) {
                let message = format!(
                    "two types are called `{name}`. Give one another name, with `type Other = ...;`"
                );
                errors.on(ty, message);
            }
        }
        Ok(())
    }

    fn set_compiler_options(&mut self, literal: &LitStr, errors: &mut Errors) {
        let text = literal.value();
        for refusal in text.split_whitespace().filter_map(refusal_of_option) {
            errors.on(literal, refusal);
        }
        // macOS refuses two spaces in a row.
        self.compiler = text.split_whitespace().collect::<Vec<_>>().join(" ");
    }

    /// Returns the span at which errors in the OpenCL C are shown.
    pub fn source_span(&self) -> Span {
        match &self.source {
            Some(SourceOption::Text(literal) | SourceOption::Expression(literal, _)) => {
                literal.span()
            }
            Some(SourceOption::Files(files)) => {
                files.last().map_or(Span::call_site(), LitStr::span)
            }
            Some(SourceOption::Loaded) | None => Span::call_site(),
        }
    }

    /// Returns the Rust type that `types(...)` lists under this name.
    pub fn host_type(&self, name: &str) -> Option<&Type> {
        let found = self.types.iter().find(|listed| unraw(&listed.0) == name);
        found.map(|listed| &listed.1)
    }
}

/// Parses `= value`.
fn assigned<T: Parse>(input: ParseStream<'_>) -> syn::Result<T> {
    input.parse::<Token![=]>()?;
    input.parse()
}

/// Parses `= "a"` or `= ["a", "b"]`.
fn assigned_strings(input: ParseStream<'_>) -> syn::Result<Vec<LitStr>> {
    input.parse::<Token![=]>()?;
    if !input.peek(syn::token::Bracket) {
        return Ok(vec![input.parse()?]);
    }
    let content;
    syn::bracketed!(content in input);
    let strings = Punctuated::<LitStr, Token![,]>::parse_terminated(&content)?;
    Ok(strings.into_iter().collect())
}

/// Parses a comma-separated list in parentheses, with `item` for each entry.
fn listed<T>(
    input: ParseStream<'_>,
    item: fn(ParseStream<'_>) -> syn::Result<T>,
) -> syn::Result<Vec<T>> {
    let content;
    syn::parenthesized!(content in input);
    let items = content.parse_terminated(item, Token![,])?;
    Ok(items.into_iter().collect())
}

/// Parses `parameter` or `kernel.parameter`.
fn parameter_of_kernel(input: ParseStream<'_>) -> syn::Result<(Option<Ident>, Ident)> {
    let first = Ident::parse_any(input)?;
    match input.parse::<Option<Token![.]>>()? {
        Some(_) => Ok((Some(first), Ident::parse_any(input)?)),
        None => Ok((None, first)),
    }
}

/// Parses an entry of `types(...)`. It returns the last segment of the type's path, which is the type's name in
/// OpenCL C, and the type itself.
fn named_type(input: ParseStream<'_>) -> syn::Result<(Ident, Type)> {
    let path: syn::TypePath = input.parse()?;
    let name = path.path.segments.last().map(|last| last.ident.clone());
    match name.filter(|name| !clbind_syntax::is_reserved(&unraw(name))) {
        Some(name) => Ok((name, Type::Path(path))),
        None => Err(syn::Error::new_spanned(
            path,
            "OpenCL C reserves this name, so list the type under a `type` alias",
        )),
    }
}
