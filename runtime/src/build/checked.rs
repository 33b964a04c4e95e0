//! Building one kernel as a checked program, now that its generics and the device's macros are known.

use super::checks::{Checks, Places};
use super::condition::Condition;
use super::signature::FP64;
use super::text::Builder;
use super::{Built, Kernel};
use crate::debug::DEBUG;
use crate::driver;
use crate::error::{Error, Result, error};
use crate::lock::lock;
use clbind_checker::{check, checked_options};
use clbind_model::checks::{BUFFER_ALIGNMENT, Variant};
use clbind_model::shape::{Form, Shape};
use clbind_model::{ErrorKind, Layout, Passing, Qualified, Space, Type};
use clbind_syntax::tree::Tree;
use clbind_syntax::{Branches, Define, Input, NoFiles, Request, kernels_that_ignore_groups, parse};
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

/// The programs that showed a device's branches, by their text and options. The kernels of a
/// source share one.
pub(super) type Answers = Mutex<HashMap<(String, String), Arc<driver::Program>>>;

const MAX_ANSWERS: usize = 64;

fn refusal(reason: impl std::fmt::Display) -> Error {
    error!(Unsupported, "it cannot be checked: {reason}")
}

impl Builder<'_> {
    /// `build_plain` is only called for its error, where the device's compiler knows more or has
    /// exported types to confirm.
    pub(super) fn build_checked(
        &self,
        (kernel, variant): (&Kernel, Variant),
        answers: &Answers,
        build_plain: &dyn Fn() -> Result<Arc<Built>>,
    ) -> Result<Built> {
        let (device, source) = (self.device, self.instance.source);
        if device.info.address_bits != 64
            || !device.info.has_long
            || (device.info.alignment as u64) < BUFFER_ALIGNMENT
        {
            return Err(refusal(format!(
                "`{device}` lacks 64-bit addresses, or aligns its buffers too little. Use another device, or write `unsafe fn`."
            )));
        }
        let options = checked_options(source.options).map_err(refusal)?;
        if !self.instance.exported.is_empty() {
            build_plain()?;
        }
        let or_plain = |error: Error| build_plain().err().unwrap_or(error);
        let embedded = self.text(Vec::new()).embedded;
        let request = self.request(
            self.with_branches_taken(&embedded.text, answers)
                .map_err(or_plain)?,
        );
        let places = Places {
            embedded,
            inline: (source.inline.0.into(), source.inline.1.into()),
        };
        let refused = |diagnostic| refusal(places.locate(diagnostic));

        let parsed = parse(&request, &NoFiles).map_err(|error| or_plain(refused(*error)))?;
        if let Some(error) = parsed.errors.first() {
            return Err(or_plain(refused(error.clone())));
        }
        let tree = &parsed.tree;
        let id = tree
            .kernel(kernel.name)
            .ok_or_else(|| or_plain(super::left_out(device)))?;
        let checked = check(tree, id, variant).map_err(|error| match error.kind {
            ErrorKind::Unsafe => refused(parsed.diagnose(&error)),
            _ => or_plain(refused(parsed.diagnose(&error))),
        })?;
        let types = tree
            .function(id)
            .parameters
            .iter()
            .map(|&id| &*tree.variable(id).ty);
        if types.len() != kernel.parameters.len()
            || !types
                .zip(kernel.parameters)
                .all(|(ty, it)| is_passed_as(tree, ty, &it.passing))
        {
            return Err(or_plain(super::mismatch::mismatch(
                self,
                &format!("kernel `{}`", kernel.name),
                "its parameters are not as read",
            )));
        }

        let printed = checked.program;
        let (program, log) = self.compile_or_load(&printed.text, &options)?;
        let Some(program) = program else {
            let reason = format!(
                "the compiler of `{device}` refused the checked program, as `Error::log` shows. Write `unsafe fn`."
            );
            return Err(or_plain(refusal(reason).with_log(log)));
        };
        let at =
            |span, message: &str, help| parsed.diagnose(&ErrorKind::Unsafe.at(span, message, help));
        let sites = printed.sites.into_iter().map(|site| {
            let place = at(site.span, "", "");
            (site, place)
        });
        let uses = checked
            .uses
            .into_iter()
            .zip(kernel.parameters)
            .map(|(used, parameter)| {
                let write = used
                    .refusal_of_write(parameter.name)
                    .map(|error| places.locate(parsed.diagnose(&error)));
                (used, write)
            });
        let proof = checked.proof.map(|proof| {
            let spans = proof.spans().filter(|_| DEBUG.proofs);
            let places = spans
                .map(|span| places.locate(at(span, "", "")).location)
                .collect();
            Condition {
                proof,
                places,
                accesses: printed.accesses,
                has_restrict: printed.has_restrict,
            }
        });
        let checks = Checks {
            condition: proof,
            kernel: kernel.name,
            name: printed.name,
            sites: sites.collect(),
            origins: printed.origins,
            uses: uses.collect(),
            private_bytes: checked.private_bytes,
            ignores_groups: kernels_that_ignore_groups(tree).any(|name| name == kernel.name),
            places,
        };
        let built = Built::new(self, program, printed.text.into(), log);
        Ok(Built {
            checks: Some(Arc::new(checks)),
            has_state: false,
            ..built
        })
    }

    fn request(&self, text: String) -> Request {
        let generics = self.macros[..self.instance.generics.len()].iter();
        let mut request = Request {
            inputs: vec![Input::Text {
                name: "<clbind program>".into(),
                text,
                folder: ".".into(),
            }],
            defines: generics
                .map(|(name, text)| Define {
                    head: (*name).into(),
                    text: text.clone(),
                })
                .collect(),
            ..Request::under(self.instance.source.options)
        };
        request.single_precision_constants |= !self.device.has_extension(FP64);
        request
    }

    /// The text, with each conditional on the device's macros decided by the device's compiler.
    fn with_branches_taken(&self, text: &str, answers: &Answers) -> Result<String> {
        let branches = Branches::of(text);
        let Some(question) = branches.question() else {
            return Ok(text.to_owned());
        };
        let options = self
            .options
            .split(' ')
            .filter(|&option| option != "-Werror");
        let key = (question, Vec::from_iter(options).join(" "));
        let known = lock(answers).get(&key).cloned();
        let answer = match known {
            Some(answer) => answer,
            None => match self.compile_or_load(&key.0, &key.1)? {
                (Some(program), _) => Arc::new(program),
                (None, log) => return Err(refusal("the device's compiler did not say which `#if` branches it takes. Write `unsafe fn`.").with_log(log)),
            },
        };
        let text = branches.answered(|name| Ok(answer.kernel(name)?.is_some()));
        let mut answers = lock(answers);
        if answers.len() >= MAX_ANSWERS {
            answers.clear();
        }
        answers.insert(key, answer);
        text
    }
}

/// The device's branches may give a parameter another type than `#[kernel]` read.
fn is_passed_as(tree: &Tree, ty: &Qualified, passing: &Passing<&Shape>) -> bool {
    match (&ty.bare, passing) {
        (Type::Pointer(to), Passing::Pointer(pointer)) => {
            to.qualifiers.space.unwrap_or(Space::Private) == pointer.space
                && (matches!(pointer.element.form, Form::Void)
                    || has_shape(tree, to, pointer.element, &mut HashSet::new()))
        }
        (Type::Image(kind), Passing::Image(read, access)) => {
            kind == read
                && ty
                    .qualifiers
                    .access
                    .unwrap_or(clbind_model::Access::ReadOnly)
                    == *access
        }
        (Type::Sampler, Passing::Sampler) => true,
        (Type::Pointer(_) | Type::Image(_) | Type::Sampler, _) => false,
        (_, Passing::Value(shape)) => has_shape(tree, ty, shape, &mut HashSet::new()),
        _ => false,
    }
}

fn has_shape(tree: &Tree, ty: &Qualified, shape: &Shape, seen: &mut HashSet<usize>) -> bool {
    let has_size = tree
        .size_and_align(ty)
        .is_some_and(|(size, _)| size == shape.size as u64);
    has_size
        && match (&ty.bare, shape.form) {
            (&Type::Scalar(scalar), Form::Scalar(read)) => scalar == read,
            (&Type::Vector(scalar, lanes), Form::Vector(read, count)) => {
                (scalar, lanes) == (read, count)
            }
            (Type::Array(element, _), Form::Array(read, _)) => has_shape(tree, element, read, seen),
            (&Type::Record(index), Form::Record(read)) => {
                !seen.insert(index)
                    || tree.members(&ty.bare).is_some_and(|members| {
                        let Layout::Fixed { offsets, .. } = &members.layout else {
                            return false;
                        };
                        let mut fields = members.fields.iter().zip(offsets).zip(read.fields);
                        offsets.len() == read.fields.len()
                            && fields.all(|(((_, ty), &offset), read)| {
                                offset == read.offset as u64
                                    && has_shape(tree, ty, read.shape, seen)
                            })
                    })
            }
            // A Rust type is declared by clbind, and the others cross as bytes of their size.
            (_, Form::Host(_) | Form::Spelled(..) | Form::Opaque(_))
            | (Type::Enum(_) | Type::Spelled(..), _) => true,
            _ => false,
        }
}
