//! The macros of clbind. Depend on the crate `clbind`, which re-exports them.

#![forbid(unsafe_code)]

mod body_check;
mod check;
mod derive;
mod embed;
mod errors;
mod generate;
mod names;
mod parse;
mod read;
mod spelling;

use proc_macro::TokenStream;

/// Binds OpenCL kernels as typed Rust functions.
///
#[doc = include_str!("kernel.md")]
#[proc_macro_attribute]
pub fn kernel(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(&parse::input(options.into(), item.into()))
}

/// Declares a function of OpenCL C that kernels can take as a generic.
///
#[doc = include_str!("function.md")]
#[proc_macro_attribute]
pub fn function(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(&parse::device_function(options.into(), item.into()))
}

/// Joins a file with its headers, for clbind-kernels. This is no public interface.
#[doc(hidden)]
#[proc_macro]
pub fn embed(options: TokenStream) -> TokenStream {
    embed::output(options.into()).into()
}

/// Runs the stages that follow parsing, and returns the generated code.
fn expand(input: &parse::Input) -> TokenStream {
    let readings = read::readings(input);
    let plan = check::plan(input, &readings);
    let body_errors = body_check::errors(input, &readings, &plan);
    generate::output(input, &readings, &plan, &body_errors).into()
}

/// Lets a struct be used on a device.
///
#[doc = include_str!("derive.md")]
#[proc_macro_derive(DeviceType, attributes(clbind))]
pub fn derive_device_type(item: TokenStream) -> TokenStream {
    derive::output(item.into()).into()
}
