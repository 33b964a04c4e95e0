//! Rustdoc for generated items. No comment of the source can become a doctest, a link or HTML.

use super::program::Program;
use super::rules::grid_text;
use crate::check::{Binding, Inferred, Rule, Verdict};
use crate::parse::Declared;
use clbind_model::Location;
use clbind_syntax::KernelDefinition;
use proc_macro2::TokenStream;
use quote::quote;

const SAFETY: &str = "# Safety\n\nWith this grid and these arguments, the kernel must stay inside \
    its memory, write only what it is given as `&mut`, have no data race, and reach its barriers \
    uniformly.";

const CHECKED: &str = "The kernel is checked. An access that is out of bounds is skipped, and the \
    first call that waits for the launch returns it as an `ErrorKind::Fault`.";

const ERRORS: &str = "# Errors\n\nIf the program does not build, the launch does not fit the \
    device or a stated condition, or the driver fails.";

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

pub(super) fn declared(
    program: Option<&Program<'_>>,
    function: &Declared,
    binding: &Binding<'_>,
) -> TokenStream {
    let (bound, rules) = (
        program
            .zip(binding.slot)
            .map(|(program, slot)| (program, program.bound[slot].kernel)),
        &binding.rules,
    );
    let own_docs = function.attributes.iter();
    let own_docs = own_docs.filter(|a| a.path().is_ident("doc"));
    let own_docs = quote!(#(#own_docs)*).to_string();
    let mut parts = vec![match bound {
        _ if !own_docs.is_empty() => String::new(),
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
    let terms: Vec<_> = grid.chain(others).collect();
    parts.extend((!terms.is_empty()).then(|| terms.join("\n")));
    parts.extend(function.is_checked().then(|| CHECKED.to_owned()));
    if function.is_unsafe() && !own_docs.contains("# Safety") {
        parts.push(SAFETY.to_owned());
    }
    parts.extend((!own_docs.contains("# Errors")).then(|| ERRORS.to_owned()));
    attributes(&parts)
}

/// For a device function that has no docs of its own.
pub(super) fn device_function(helper: Option<&KernelDefinition>, name: &str) -> TokenStream {
    let comment = helper.and_then(|helper| helper.comment.as_deref());
    attributes(&[comment.map_or_else(|| format!("The device function `{name}`."), escaped)])
}

/// For a struct, union or enum.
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

fn summary(kernel: &KernelDefinition) -> String {
    match &kernel.comment {
        Some(comment) => escaped(comment),
        None => format!("Launches the kernel `{}`.", kernel.name),
    }
}

fn origin(program: &Program<'_>, kernel: &KernelDefinition) -> String {
    let signature = fenced("c", &kernel.signature);
    let place = place(program, &kernel.location);
    format!("{signature}\n\nDefined at {place}.")
}

fn place(program: &Program<'_>, location: &Location) -> String {
    let mut location = location.clone();
    location.relocate(&program.inline.file, &program.inline.anchors);
    format!(
        "`{}:{}`",
        location.file.replace(['`', '\n'], "'"),
        location.line
    )
}

fn fenced(language: &str, text: &str) -> String {
    format!("```{language}\n{}\n```", text.replace("```", "'''"))
}

/// Plain text as Markdown that shows just that text, but for `code` in paired backticks.
fn escaped(text: &str) -> String {
    let line = |line: &str| {
        let has_code = line.matches('`').count().is_multiple_of(2) && !line.contains("``");
        let (mut out, mut in_code) = (String::new(), false);
        // An indent would start a code block, and that a doctest.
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

/// One attribute a line, each with the space that `///` leaves, so that the user's docs keep
/// their indent.
fn attributes(parts: &[String]) -> TokenStream {
    let text = parts.join("\n\n");
    let lines = text.split('\n').map(|line| format!(" {line}"));
    quote!(#(#[doc = #lines])*)
}
