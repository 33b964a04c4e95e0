//! Rustdoc for generated items. No comment of the source can become a doctest, a link or HTML.

use super::program::Program;
use super::rules::grid_text;
use crate::check::{Binding, Inferred, Rule, Verdict};
use crate::parse::Declared;
use clbind_model::Location;
use clbind_syntax::KernelDefinition;
use proc_macro2::TokenStream;
use quote::quote;

/// The "Safety" section of a generated `unsafe fn`.
const SAFETY: &str = "# Safety\n\nWith this grid and these arguments, the kernel must stay inside \
    its memory, write only what it is given as `&mut`, have no data race, and reach its barriers \
    uniformly.";

/// The paragraph for the docs of a function whose kernel gets run-time safety checks. It says what happens when a
/// check fails.
const CHECKED: &str = "The kernel is checked. An access that is out of bounds is skipped, and the \
    first call that waits for the launch returns it as an `ErrorKind::Fault`.";

/// The "Errors" section of a generated function.
const ERRORS: &str = "# Errors\n\nIf the program does not build, the launch does not fit the \
    device or a stated condition, or the driver fails.";

/// Returns the doc attributes of the function that is generated for a kernel which the module does not declare.
pub(super) fn inferred(program: &Program<'_>, inferred: &Inferred<'_>) -> TokenStream {
    let mut parts = vec![summary(inferred.kernel), origin(program, inferred.kernel)];
    if let Verdict::Unbindable(reason) = &inferred.verdict {
        parts.push(format!(
            "**It cannot be called.**\n\n{}",
            fenced("text", reason)
        ));
    }
    match program.options.checked {
        true => parts.extend([CHECKED, ERRORS].map(str::to_owned)),
        false => parts.extend([SAFETY, ERRORS].map(str::to_owned)),
    }
    attributes(&parts)
}

/// Returns the doc attributes that follow the user's own on a declared function.
pub(super) fn declared(
    program: Option<&Program<'_>>,
    function: &Declared,
    binding: &Binding<'_>,
) -> TokenStream {
    let bound = program
        .zip(binding.slot)
        .map(|(program, slot)| (program, program.bound[slot].kernel));
    let rules = &binding.rules;
    let user_docs = function.attributes.iter();
    let user_docs = user_docs.filter(|a| a.path().is_ident("doc"));
    let user_docs = quote!(#(#user_docs)*).to_string();
    let mut parts = vec![match bound {
        _ if !user_docs.is_empty() => String::new(),
        Some((_, kernel)) => summary(kernel),
        None => format!("Launches the kernel `{}`.", function.kernel_name.0),
    }];
    parts.extend(bound.map(|(program, kernel)| origin(program, kernel)));

    let grid = function
        .grid
        .iter()
        .map(|grid| format!("- `{}`", grid_text(grid, rules)));
    let others = rules
        .before_grid
        .iter()
        .chain(&rules.after_grid)
        .map(|rule| match rule {
            Rule::Value(i, f) => format!(
                "- `{}` is supplied, as `{}`",
                rules.arguments[*i].name, f.text
            ),
            Rule::Length(i, f) => format!(
                "- `{}` needs a length of `{}`",
                rules.arguments[*i].name, f.text
            ),
            Rule::Requires(f) => format!("- `{}` must hold", f.text),
        });
    let shared = rules.same_as.iter().map(|it| {
        let [name, source] = [it.argument, it.source].map(|index| &rules.arguments[index].name);
        format!("- `{name}` is supplied, as the memory of `{source}`")
    });
    let terms: Vec<_> = grid.chain(shared).chain(others).collect();
    parts.extend((!terms.is_empty()).then(|| terms.join("\n")));
    parts.extend(function.is_checked().then(|| CHECKED.to_owned()));
    if function.is_unsafe() && !user_docs.contains("# Safety") {
        parts.push(SAFETY.to_owned());
    }
    parts.extend((!user_docs.contains("# Errors")).then(|| ERRORS.to_owned()));
    attributes(&parts)
}

/// Returns the doc attributes of a device function that has no docs of its own.
pub(super) fn device_function(helper: Option<&KernelDefinition>, name: &str) -> TokenStream {
    let comment = helper.and_then(|helper| helper.comment.as_deref());
    attributes(&[comment.map_or_else(|| format!("The device function `{name}`."), escaped)])
}

/// Returns the doc attributes of a generated struct, union or enum. `what` is its keyword.
pub(super) fn of_type(
    program: &Program<'_>,
    what: &str,
    comment: Option<&str>,
    location: &Location,
) -> TokenStream {
    let origin = format!("The {what} at {}.", place(program, location));
    let parts: Vec<_> = comment.map(escaped).into_iter().chain([origin]).collect();
    attributes(&parts)
}

/// Returns the comment above a kernel as Markdown, or a default sentence if it has none.
fn summary(kernel: &KernelDefinition) -> String {
    match &kernel.comment {
        Some(comment) => escaped(comment),
        None => format!("Launches the kernel `{}`.", kernel.name),
    }
}

/// Returns Markdown with a kernel's signature and the place of its definition.
fn origin(program: &Program<'_>, kernel: &KernelDefinition) -> String {
    let signature = fenced("c", &kernel.signature);
    let place = place(program, &kernel.location);
    format!("{signature}\n\nDefined at {place}.")
}

/// Returns a location as `file:line` in backticks.
fn place(program: &Program<'_>, location: &Location) -> String {
    let mut location = location.clone();
    location.relocate(&program.inline.file, &program.inline.anchors);
    format!(
        "`{}:{}`",
        location.file.replace(['`', '\n'], "'"),
        location.line
    )
}

/// Returns `text` as a Markdown code block.
fn fenced(language: &str, text: &str) -> String {
    format!("```{language}\n{}\n```", text.replace("```", "'''"))
}

/// Escapes plain text so that Markdown shows it unchanged. Text in paired backticks stays code.
fn escaped(text: &str) -> String {
    let line = |line: &str| {
        let has_code = line.matches('`').count().is_multiple_of(2) && !line.contains("``");
        let mut out = String::new();
        let mut in_code = false;
        // Indents are dropped, since one would start a code block, which rustdoc would run as a test.
        for word in line
            .split(|c: char| c.is_whitespace() || c.is_control())
            .filter(|w| !w.is_empty())
        {
            out.extend((!out.is_empty()).then_some(' '));
            for c in word.chars() {
                if c == '`' && has_code {
                    in_code = !in_code;
                } else if !in_code
                    && ("\\`*_[]<>#~|&".contains(c) || c == ':' && word.contains("://"))
                {
                    out.push('\\');
                }
                out.push(c);
            }
        }
        out
    };
    text.lines().map(line).collect::<Vec<_>>().join("\n")
}

/// Joins paragraphs into one `#[doc]` attribute for each line. Each line starts with the space that `///`
/// leaves, so that the user's docs keep their indent.
fn attributes(parts: &[String]) -> TokenStream {
    let text = parts.join("\n\n");
    let lines = text.split('\n').map(|line| format!(" {line}"));
    quote!(#(#[doc = #lines])*)
}
