//! `embed!`, which joins an OpenCL C file with its headers for clbind-kernels, and generates no Rust functions for
//! its kernels.

use crate::errors::Errors;
use crate::{generate, parse, read};
use clbind_syntax::FileSystem;
use proc_macro2::TokenStream;
use quote::quote;

/// Returns an expression of the runtime's hidden type `EmbeddedSource`, for options such as `file = "a.cl"`.
pub fn output(options: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let options = parse::kernel_options(options, &mut errors);
    let Some(request) = read::request(&options, &mut errors) else {
        return quote!({ #errors });
    };
    let files = FileSystem::default();
    let embedded = clbind_syntax::embed_only(&request, &files);
    let rebuild_triggers = generate::rebuild_triggers(&files.opened.take());
    match embedded {
        Ok(embedded) => {
            let private = options.private();
            let fields = generate::embedded_fields(&private, &embedded);
            quote!({
                #rebuild_triggers
                #private::EmbeddedSource { #fields ..#private::EmbeddedSource::NONE }
            })
        }
        Err(error) => {
            errors.at(options.source_span(), error);
            quote!({ #rebuild_triggers #errors })
        }
    }
}
