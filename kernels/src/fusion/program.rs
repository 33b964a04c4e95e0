//! What `#[kernel]` would have generated for each plan. There are no more plans than the executable has
//! calls and layouts, so these stay for good, as constants would.

use super::plan::{Passing, Plan};
use super::text::Text;
use clbind::__private::{
    self as hidden, DevicePointer, Embedded, Fingerprint, Instance, Kernel, Shape, Signatures,
    Source, Space,
};
use std::collections::{BTreeSet, HashMap};
use std::sync::{LazyLock, PoisonError, RwLock};

pub(super) fn instance(plan: Plan) -> &'static Instance<'static> {
    static KNOWN: LazyLock<RwLock<HashMap<Plan, &Instance>>> = LazyLock::new(RwLock::default);
    if let Some(known) = KNOWN.read().ok().and_then(|it| it.get(&plan).copied()) {
        return known;
    }
    let mut known = KNOWN.write().unwrap_or_else(PoisonError::into_inner);
    known.entry(plan).or_insert_with_key(describe)
}

fn keep<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

fn describe(plan: &Plan) -> &'static Instance<'static> {
    const FILE: &str = "<clbind-kernels>";
    let Text {
        text: prelude,
        generics,
        ..
    } = Text::of(plan);
    let template = &plan.template.source;
    let mut embedded = Embedded::default();
    embedded.push_generated(FILE, &prelude);
    embedded.push(template.text, template.file_names, template.runs);
    let Embedded {
        text,
        file_names,
        runs,
    } = keep(embedded);
    let is_separator = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    let definitions = text.lines().filter_map(|it| it.strip_prefix("#define "));
    let macros = definitions.filter_map(|it| it.split(is_separator).next());
    let words = BTreeSet::from_iter(text.split(is_separator));
    let source = keep(Source {
        text,
        file_names: Vec::from_iter(file_names.iter().map(String::as_str)).leak(),
        runs,
        options: "-w",
        macro_names: Vec::from_iter(macros).join(" ").leak(),
        // A user's struct then gets another name than any of these.
        declared_names: Vec::from_iter(words).join(" ").leak(),
        ..Source::NONE
    });
    let mut id = Fingerprint::START.with_text(text);
    let parameters = plan.parameters.iter().enumerate().map(|(index, it)| {
        let element = keep(Shape::host(it.ty.shape.0));
        id = id.with(element.identity.0).with(it.passing as u128);
        hidden::Parameter {
            name: Text::parameter_name(plan, index).leak(),
            passing: match it.passing {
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
    let kernel = Kernel {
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
        kernels: keep([kernel]),
    };
    keep(Instance::new(id.0, source, signatures))
}
