//! The first stage, which parses the tokens of `#[kernel(...)]` and of its item.

mod attributes;
mod defines;
mod device_function;
mod function;
mod generics;
mod host_type;
mod macro_calls;
mod options;
mod races;

pub use attributes::{GridAttribute, ungrouped};
pub use device_function::device_function;
pub use function::{Declared, DeclaredParameter};
pub use generics::Generic;
pub use host_type::{classify, foreign, host_type, value_type};
pub use options::{Options, SourceOption};
pub use races::Races;

use crate::errors::Errors;
use proc_macro2::{Span, TokenStream};
use syn::{ForeignItem, Item, ItemForeignMod, ItemMod};

/// The parsed input of `#[kernel]` or `#[function]`.
pub struct Input {
    pub options: Options,
    pub form: Form,
    pub functions: Vec<Declared>,
    /// The span of each extern block's `unsafe`.
    pub unsafe_blocks: Vec<Span>,
    /// The errors that belong to no single function. If the options have any, the source is not read.
    pub errors: Errors,
}

/// The kind of item that the attribute stands on.
pub enum Form {
    /// A module, with its `extern "OpenCL"` blocks taken out.
    Module(Box<ItemMod>),
    Function,
    /// An `extern "OpenCL"` block.
    Block,
    /// The signature under `#[function]`, with its result type.
    DeviceFunction(Box<syn::Type>),
    /// An item that the attribute cannot go on.
    Other(TokenStream),
}

/// Parses what stands between the parentheses of `#[kernel(...)]`.
pub fn kernel_options(tokens: TokenStream, errors: &mut Errors) -> Options {
    Options::parse(&options::KERNEL, tokens, errors)
}

/// Parses the options and the item of `#[kernel]`.
pub fn input(options: TokenStream, item: TokenStream) -> Input {
    let mut errors = Errors::default();
    let mut input = Input {
        options: kernel_options(options, &mut errors),
        form: Form::Block,
        functions: Vec::new(),
        unsafe_blocks: Vec::new(),
        errors,
    };
    if let Some((function, body)) = function::parse(item.clone()) {
        input.form = Form::Function;
        let declared = Declared::new(function, body, false);
        input.functions.push(declared);
    } else {
        match syn::parse2(item.clone()) {
            Ok(Item::Mod(module)) => input.add_module(module),
            Ok(Item::ForeignMod(block)) => input.add_block(block),
            Ok(_) => {
                let message = "`#[kernel]` goes on a module (`mod name {}`), on `fn \
                    name(...);`, or on an `extern \"OpenCL\"` block";
                input.errors.at(Span::call_site(), message);
                input.form = Form::Other(item);
            }
            Err(error) => {
                input.errors.push(error);
                input.form = Form::Other(TokenStream::new());
            }
        }
    }
    if !matches!(input.form, Form::Module(_)) {
        input.options.refuse_module_options(&mut input.errors);
    }
    if let Some((_, name)) = input
        .options
        .program
        .take_if(|_| !matches!(input.form, Form::Block) || !cfg!(feature = "checked"))
    {
        input.errors.on(name, match input.form {
            Form::Block => "a loaded program needs clbind's feature `checked`: turn it on",
            _ => "`program` goes on an `extern \"OpenCL\" { ... }` block, whose functions become its methods: declare them in one",
        });
        input.options.source = None;
    }
    input.refuse_idle_denial();
    input
}

fn is_opencl(block: &ItemForeignMod) -> bool {
    let name = block.abi.name.as_ref();
    name.is_some_and(|name| name.value() == "OpenCL")
}

impl Input {
    /// Reports the option `races(deny)` if it applies to no function, since only checked ones can be watched.
    fn refuse_idle_denial(&mut self) {
        let has_checked = self.options.checked || self.functions.iter().any(Declared::is_checked);
        if let Some(races) = self.options.races.filter(|it| it.is_denied && !has_checked) {
            let fix = match self.form {
                Form::Module(_) => "add the option `checked`",
                _ => "declare one as a bare `fn`",
            };
            self.errors.at(
                races.span,
                format!("races can be denied only in checked functions, and there is none: {fix}"),
            );
        }
    }

    /// Moves the functions of a module's `extern "OpenCL"` blocks to `self.functions`, and stores the rest of the
    /// module in `self.form`. A block with a `#[kernel]` attribute of its own stays in the module.
    fn add_module(&mut self, mut module: ItemMod) {
        let (_, items) = module.content.get_or_insert_default();
        for item in std::mem::take(items) {
            match item {
                Item::ForeignMod(block) if is_opencl(&block) && !has_own_source(&block) => {
                    self.add_block(block);
                }
                other => items.push(other),
            }
        }
        module.semi = None;
        self.form = Form::Module(Box::new(module));
    }

    /// Adds the functions of an extern block, each with the block's attributes.
    fn add_block(&mut self, block: ItemForeignMod) {
        self.unsafe_blocks
            .extend(block.unsafety.map(|token| token.span));
        let first = self.functions.len();
        let is_opencl = is_opencl(&block);
        let shared = block.attrs.iter().filter(|a| !a.path().is_ident("doc"));
        let shared = shared.cloned().map(|mut attribute| {
            attribute.style = syn::AttrStyle::Outer;
            attribute
        });
        for item in block.items {
            let parsed = match &item {
                ForeignItem::Fn(function) => Some((function.clone(), None)),
                ForeignItem::Verbatim(tokens) => function::parse(tokens.clone()),
                _ => None,
            };
            let Some((mut function, body)) = parsed else {
                let message = "an `extern \"OpenCL\"` block holds only functions: move this out";
                self.errors.on(item, message);
                continue;
            };
            function.attrs.extend(shared.clone());
            self.functions.push(Declared::new(function, body, true));
        }
        let has_promise = !self.functions[first..].iter().all(Declared::is_checked);
        if has_promise && block.unsafety.is_none() || !is_opencl {
            let message = match has_promise {
                true => {
                    "write `unsafe extern \"OpenCL\"`: the block holds kernels, and its author vouches for what they declare"
                }
                false => "write `extern \"OpenCL\"`: the block holds kernels",
            };
            self.errors.on(&block.abi, message);
        }
    }
}

/// Returns whether an extern block has a `#[kernel]` attribute of its own.
fn has_own_source(block: &ItemForeignMod) -> bool {
    let mut names = block.attrs.iter().filter_map(|a| a.path().segments.last());
    names.any(|name| name.ident == "kernel")
}
