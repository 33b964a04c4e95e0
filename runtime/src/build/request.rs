//! Prepares the parser's input for a checked program: the texts of a kernel's device functions, and then that of its
//! own source. In each, the `#if` conditions on the device's macros are decided as the device decides them.

use super::checks::{Places, ReadText};
use super::signature::FP64;
use super::text::Builder;
use crate::driver;
use crate::error::{Error, Result, error};
use crate::lock::lock;
use clbind_syntax::{Branches, Define, FunctionGeneric, Input, Request};
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

/// A cache of the small programs that are built to find out which `#if` branches a device takes, by their text and
/// options. All kernels of a source share the same such program.
pub(super) type Answers = Mutex<HashMap<(String, String), Arc<driver::Program>>>;

const MAX_ANSWERS: usize = 64;

/// Returns the error for a kernel that cannot be checked.
pub(super) fn refusal(reason: impl std::fmt::Display) -> Error {
    error!(Unsupported, "it cannot be checked: {reason}")
}

/// The device functions that have been collected so far, to be parsed ahead of a kernel's source.
#[derive(Default)]
struct Libraries {
    requests: Vec<Request>,
    ids: Vec<u128>,
    places: Places,
}

impl Builder<'_> {
    /// Returns the parser's input for this builder's source and its device functions, and the map from places in
    /// those texts to the user's files.
    pub(super) fn request(&self, answers: &Answers) -> Result<(Request, Places)> {
        let mut libraries = Libraries::default();
        let request = self.request_after(&mut libraries, self.instance.source.options, answers)?;
        Ok((
            Request {
                libraries: libraries.requests,
                ..request
            },
            libraries.places,
        ))
    }

    /// Returns the parser's input for this builder's own source, after adding its device functions to `libraries`.
    /// `options` are the kernel's build options, which hold for the device functions too.
    fn request_after(
        &self,
        libraries: &mut Libraries,
        options: &str,
        answers: &Answers,
    ) -> Result<Request> {
        let mut request = Request::under(options);
        request.single_precision_constants |= !self.device.has_extension(FP64);
        request.has_narrow_addresses = self.device.info.address_bits < 64;
        for (name, function) in self.instance.functions() {
            let known = libraries.ids.iter().position(|&id| id == function.id());
            if known.is_none() {
                let mut builder = Builder::new(self.device, function.instance, &[])?;
                builder.options = [&builder.options, options].join(" ").trim().into();
                let library = builder.request_after(libraries, options, answers)?;
                libraries.requests.push(Request {
                    helper: Some(function.name.into()),
                    ..library
                });
                libraries.ids.push(function.id());
            }
            request.functions.push((
                name.into(),
                FunctionGeneric::Defined(known.unwrap_or(libraries.ids.len() - 1)),
            ));
        }
        let generics = self.macros[..self.instance.generics.len()].iter();
        request.defines = generics
            .map(|(name, text)| Define {
                head: (*name).into(),
                text: text.clone(),
            })
            .collect();

        let embedded = self.text(Vec::new()).embedded;
        let (file, anchors) = self.instance.source.inline;
        let name = format!("<clbind program {}>", libraries.places.0.len());
        let text = self.with_branches_taken(&embedded.text, answers)?;
        let versions = self.with_branches_taken(&Branches::versions_in(&text), answers)?;
        let inputs = [("<versions>".into(), versions), (name.clone(), text)];
        request
            .inputs
            .extend(inputs.map(|(name, text)| Input::Text {
                name,
                text,
                folder: ".".into(),
            }));
        libraries.places.0.push(ReadText {
            name,
            embedded,
            rust_file: file.into(),
            anchors: anchors.into(),
        });
        Ok(request)
    }

    /// Returns the end of a sentence that advises an unchecked function. It is empty for device functions, which are always checked.
    pub(super) fn alternative_to_checks(&self) -> &'static str {
        match self.instance.functions().next().is_some() {
            true => "",
            false => ", or write `unsafe fn`",
        }
    }

    /// Whether the device's compiler has the generic address space under this builder's options. Some take OpenCL C 3.0
    /// for their default, against the specification.
    pub(super) fn has_generic_space(&self, answers: &Answers) -> Result<bool> {
        let question = "#ifdef __opencl_c_generic_address_space\n#endif\n";
        let answer = self.with_branches_taken(question, answers)?;
        Ok(answer.starts_with("#if 1"))
    }

    /// Returns `text` with each conditional on the device's macros decided as the device's compiler decides it.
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
                (None, log) => {
                    let advice = self.alternative_to_checks();
                    let reason = format!(
                        "the device's compiler did not say which `#if` branches it takes. Use another device{advice}."
                    );
                    return Err(refusal(reason).with_log(log));
                }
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
