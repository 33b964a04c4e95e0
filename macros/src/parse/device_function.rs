//! Parses the input of `#[function]`.

use super::options::FUNCTION;
use super::{
    Declared, Form, Generic, Input, Options, SourceOption, classify, foreign, function, value_type,
};
use crate::errors::Errors;
use crate::names::unraw;
use crate::spelling;
use clbind_model::{HostKind, Scalar, Type, Types};
use proc_macro2::{Span, TokenStream};
use quote::format_ident;
use syn::{ReturnType, Safety, parse_quote};

/// Parses the options and the item of `#[function]`.
pub fn device_function(options: TokenStream, item: TokenStream) -> Input {
    let mut errors = Errors::default();
    let mut options = Options::parse(&FUNCTION, options, &mut errors);
    let Some((mut item, body)) = function::parse(item.clone()) else {
        errors.at(
            Span::call_site(),
            "`#[function]` goes on a signature: `fn name(x: f32) -> f32;`",
        );
        options.source = None;
        return Input {
            options,
            form: Form::Other(item),
            functions: Vec::new(),
            unsafe_blocks: Vec::new(),
            errors,
        };
    };
    let sig = &mut item.sig;
    let result = match std::mem::replace(&mut sig.output, ReturnType::Default) {
        ReturnType::Type(_, result) => result,
        ReturnType::Default => {
            errors.on(
                &sig.ident,
                "a device function changes nothing, so it must return a value: add `-> Type`",
            );
            parse_quote!(u8)
        }
    };
    if let Some(body) = body {
        errors.at(
            body,
            "the body is OpenCL C, and stands in the attribute: end this function with `;`",
        );
    }
    if !matches!(sig.safety, Safety::Default) {
        errors.on(
            std::mem::replace(&mut sig.safety, Safety::Default),
            "a device function is always checked: remove this",
        );
    }
    if !cfg!(feature = "checked") {
        errors.at(
            Span::call_site(),
            "a device function needs clbind's feature `checked`: turn it on",
        );
    }
    let mut function = Declared::new(item, None, false);
    let mut parameters = function.parameters.iter();
    let has_rule = parameters.any(|parameter| {
        parameter.length.is_some()
            || parameter.value.is_some()
            || parameter.define.is_some()
            || parameter.host.or(parameter.read_only).is_some()
    });
    if has_rule || function.has_grid || !function.requires.is_empty() {
        errors.on(&function.name, "a device function is not launched, so of clbind's attributes it takes only `#[link_name]`: remove the others");
    }
    for ty in function
        .parameters
        .iter()
        .map(|it| &it.ty)
        .chain([&*result])
    {
        check_value(&function.generics, ty, &mut errors);
    }
    if let Some(SourceOption::Expression(literal, _)) = options
        .source
        .take_if(|it| matches!(it, SourceOption::Expression(..)))
    {
        for name in function.parameters.iter().map(|it| &it.name) {
            if clbind_syntax::is_reserved(&unraw(name)) {
                errors.on(
                    name,
                    format!("OpenCL C reserves `{}`: rename this parameter", unraw(name)),
                );
            }
        }
        let text = literal.value();
        if text.contains("return ") && text.trim_end().ends_with(';') {
            errors.on(
                &literal,
                "`expr` is one expression. For statements, write the whole function in `src`",
            );
        }
        // The generated OpenCL C function needs a name that the expression does not use, since the expression may
        // call a built-in function that has the Rust function's name.
        let name = unraw(&function.name);
        let is_used = text.contains(&name)
            || options
                .defines
                .iter()
                .any(|(it, _)| it.text.contains(&name) || it.name() == name);
        let is_free = name.is_ascii() && !is_used && !clbind_syntax::is_reserved(&name);
        function.kernel_name.0 = if is_free {
            name
        } else {
            name.replace(|c: char| !c.is_ascii(), "_") + "_"
        };
        options.source = Some(SourceOption::Expression(
            literal,
            opening(&mut options, &function, &result),
        ));
    }
    options
        .source
        .take_if(|_| !errors.is_empty() || !function.errors.is_empty());
    Input {
        options,
        form: Form::DeviceFunction(result),
        functions: vec![function],
        unsafe_blocks: Vec::new(),
        errors,
    }
}

/// Reports an error if the syntax of the Rust type `ty` alone shows that a device function cannot take or return
/// it.
fn check_value(generics: &[Generic], ty: &syn::Type, errors: &mut Errors) {
    let written = spelling::rust(ty);
    let message = match (classify(generics, ty), foreign(&written)) {
        _ if matches!(ty, syn::Type::Array(_) | syn::Type::Tuple(_)) => {
            format!(
                "OpenCL C cannot pass `{written}` as a value: use a vector, or a struct that holds it"
            )
        }
        (HostKind::Known(_) | HostKind::Unknown, _) => return,
        _ if written == "bool" => return,
        (_, Some(reason)) => {
            format!("`{written}` cannot cross to a device function, since {reason}.")
        }
        _ => format!(
            "a device function takes and returns values, and `{written}` is none: let the kernel read memory and pass what it finds"
        ),
    };
    errors.on(ty, message);
}

/// Returns the start of the OpenCL C function that wraps the option `expr`, such as `float name(float x) { return`.
/// A Rust type whose OpenCL C type cannot be told from its syntax is added to `options.types`, as if the user had
/// listed it in `types(...)`.
fn opening(options: &mut Options, function: &Declared, result: &syn::Type) -> String {
    let mut pragma = "";
    let mut spell = |ty: &syn::Type| {
        if let Some(known) = value_type(&function.generics, ty) {
            if let Type::Scalar(Scalar::Half) | Type::Vector(Scalar::Half, _) = known {
                pragma = "_Pragma(\"OPENCL EXTENSION cl_khr_fp16 : enable\") ";
            }
            return Types::default().device_name(&known);
        }
        if let Some((name, _)) = options
            .types
            .iter()
            .find(|listed| spelling::rust(&listed.1) == spelling::rust(ty))
        {
            return unraw(name);
        }
        let last_segment = syn::parse2::<syn::TypePath>(quote::quote!(#ty))
            .ok()
            .and_then(|path| Some(path.path.segments.last()?.ident.clone()));
        let is_free = |name: &String| {
            name.is_ascii()
                && !clbind_syntax::is_reserved(name)
                && options.host_type(name).is_none()
        };
        let name = last_segment
            .filter(|name| is_free(&unraw(name)))
            .unwrap_or_else(|| format_ident!("clbind_parameter_type{}", options.types.len()));
        options.types.push((name.clone(), ty.clone()));
        unraw(&name)
    };
    let parameters = Vec::from_iter(
        function
            .parameters
            .iter()
            .map(|it| format!("{} {}", spell(&it.ty), unraw(&it.name))),
    );
    let result = spell(result);
    let list = if parameters.is_empty() {
        "void".into()
    } else {
        parameters.join(", ")
    };
    format!(
        "{pragma}{result} {}({list}) {{ return",
        function.kernel_name.0
    )
}
