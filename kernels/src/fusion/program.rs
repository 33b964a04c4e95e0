//! Makes for each `FusionPlan` the `Instance` that `#[kernel]` would have generated, which is a program's source
//! with its kernel signatures. Instances are never freed. Their number is bounded, since a plan depends only on a
//! call in the executable and on how its work is divided among work-items.

use super::plan::{FusionPlan, Passing};
use super::text::Prelude;
use clbind::__private::{
    self as hidden, DevicePointer, Embedded, EmbeddedSource, Fingerprint, Instance,
    KernelSignature, Shape, Signatures, Space,
};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::sync::{LazyLock, PoisonError, RwLock};

/// Returns the source and signature of the kernel that `plan` describes. They are made at first use, and cached.
pub(super) fn instance(plan: FusionPlan) -> &'static Instance<'static> {
    /// The source and signature for each distinct kernel that has been launched.
    static INSTANCES: LazyLock<RwLock<FxHashMap<FusionPlan, &Instance>>> =
        LazyLock::new(RwLock::default);
    if let Some(known) = INSTANCES.read().ok().and_then(|it| it.get(&plan).copied()) {
        return known;
    }
    let mut known = INSTANCES.write().unwrap_or_else(PoisonError::into_inner);
    known.entry(plan).or_insert_with_key(make_instance)
}

/// Moves a value to the heap for the rest of the process.
fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

/// Makes the source and signature of the kernel that `plan` describes, and leaks them.
fn make_instance(plan: &FusionPlan) -> &'static Instance<'static> {
    /// The file name that errors show for the generated part of the source.
    const FILE: &str = "<clbind-kernels>";
    let Prelude {
        text: prelude,
        generics,
        ..
    } = Prelude::of(plan);
    let template = &plan.template.source;
    let mut embedded = Embedded::default();
    embedded.push_generated(FILE, &prelude);
    embedded.push(template.text, template.file_names, template.runs);
    let Embedded {
        text,
        file_names,
        runs,
    } = leak(embedded);
    let is_separator = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    let definitions = text.lines().filter_map(|it| it.strip_prefix("#define "));
    let macros = definitions.filter_map(|it| it.split(is_separator).next());
    let words = BTreeSet::from_iter(text.split(is_separator));
    let source = leak(EmbeddedSource {
        text,
        file_names: Vec::from_iter(file_names.iter().map(String::as_str)).leak(),
        runs,
        options: "-w",
        macro_names: Vec::from_iter(macros).join(" ").leak(),
        // Every word of the text is listed, so that a user's struct is given a name that clashes with none.
        declared_names: Vec::from_iter(words).join(" ").leak(),
        ..EmbeddedSource::NONE
    });
    let mut id = Fingerprint::START.with_text(text);
    let parameters = plan
        .parameters
        .iter()
        .enumerate()
        .map(|(index, parameter)| {
            let element = leak(Shape::host(parameter.ty.shape.0));
            id = id.with(element.identity.0).with(parameter.passing as u128);
            hidden::Parameter {
                name: Prelude::parameter_name(plan, index).leak(),
                passing: match parameter.passing {
                    Passing::Value => hidden::Passing::Value(element),
                    passing => hidden::Passing::Pointer(DevicePointer {
                        space: Space::Global,
                        is_const: passing == Passing::Shared,
                        is_volatile: false,
                        element,
                    }),
                },
            }
        });
    let kernel = KernelSignature {
        name: plan.template.name,
        parameters: Vec::from_iter(parameters).leak(),
        ignores_groups: false,
        has_barrier: false,
    };
    let generics = generics.into_iter().map(|it| (&*it.0.leak(), it.1));
    let signatures = Signatures {
        generics: Vec::from_iter(generics).leak(),
        launch_macros: &[],
        host_types: &[],
        exported: &[],
        constants: &[],
        enum_constants: &[],
        kernels: leak([kernel]),
    };
    leak(Instance::new(id.0, source, signatures).with_padding_fields())
}
