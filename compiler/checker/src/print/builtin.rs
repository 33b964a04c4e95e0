//! Calls of built-in functions. One that takes a pointer is called by a helper that checks it.

use super::arithmetic::{retyped, unsigned};
use super::image::has_number;
use super::pointer::{Memory, keyword};
use super::sequence::sequence;
use super::types::number_name;
use super::{Printer, bare};
use crate::claims::Check;
use crate::queries::Queries;
use crate::refusal::{Result, refuse};
use clbind_model::checks::Access;
use clbind_model::{Scalar, Space, Type};
use clbind_syntax::Effect;
use clbind_syntax::tree::{Constant, ExpressionId, ExpressionKind};

const FENCES: [&str; 3] = [
    "CLK_LOCAL_MEM_FENCE",
    "CLK_GLOBAL_MEM_FENCE",
    "CLK_IMAGE_MEM_FENCE",
];

impl Printer<'_> {
    pub(super) fn builtin(
        &mut self,
        id: ExpressionId,
        effect: Effect,
        name: &str,
        arguments: &[ExpressionId],
    ) -> Result<String> {
        let (tree, span) = (self.tree, self.tree[id].span);
        let first = arguments
            .first()
            .and_then(|&first| self.tree.number(&tree[first].ty));
        let call = match (effect, first, self.tree.number(&tree[id].ty)) {
            (Effect::Load | Effect::Store | Effect::Output | Effect::Atomic, ..) => {
                return self.through_pointers(id, effect, name, arguments);
            }
            (Effect::AsyncCopy, ..) => return self.copy(id, arguments),
            (Effect::ImageRead | Effect::ImageWrite, ..) => return self.image(id, name, arguments),
            (Effect::Print, ..) => return self.printf(id, arguments),
            (Effect::Prefetch, ..) => return Ok(format!("((void)({}))", self.list(arguments)?)),
            // The copies are done at once, each work-item its share.
            (Effect::Wait, ..) => {
                return Ok(format!(
                    "({}, barrier({} | {}))",
                    self.list(arguments)?,
                    FENCES[0],
                    FENCES[1]
                ));
            }
            (Effect::Collective, ..) if name.contains("broadcast") || name.contains("shuffle") => {
                return refuse(
                    span,
                    format!("`{name}` could name a work-item that does not exist"),
                    "go through `local` memory",
                );
            }
            (Effect::Barrier | Effect::Fence, ..) => {
                // Devices differ in the values of these flags.
                let flags = match tree[arguments[0]].value {
                    Some(Constant::Integer(bits)) => (0..3)
                        .filter(|bit| bits >> bit & 1 == 1)
                        .fold("0".into(), |text, bit| format!("{text} | {}", FENCES[bit])),
                    _ => self.value(arguments[0])?,
                };
                let comma = if arguments.len() > 1 { ", " } else { "" };
                format!(
                    "{name}({}{comma}{})",
                    flags.trim_start_matches("0 | "),
                    self.list(&arguments[1..])?
                )
            }
            (Effect::Reinterpret, Some((_, 3)), Some((_, lanes))) if lanes != 3 => {
                return refuse(
                    span,
                    "this shows the fourth lane of three, which has no value",
                    "give the vector four lanes",
                );
            }
            (Effect::Reinterpret, _, Some((scalar, lanes))) => format!(
                "as_{}({})",
                number_name(scalar, lanes),
                self.list(arguments)?
            ),
            (Effect::Convert, Some((from, _)), Some((to, lanes)))
                if from.is_float() && !to.is_float() =>
            {
                let rounding = name.rfind("_rt").map_or("", |at| &name[at..]);
                format!(
                    "convert_{}_sat{rounding}({})",
                    number_name(to, lanes),
                    self.list(arguments)?
                )
            }
            // A driver's own may drop the high bits, or do anything for bounds in the wrong order.
            (Effect::Pure, Some((scalar, lanes)), _)
                if !scalar.is_float() && matches!(name, "mad24" | "mul24" | "clamp") =>
            {
                let is_exact = !scalar.is_signed_integer() || self.is_left_out(Check::Overflow(id));
                format!(
                    "{}({})",
                    self.exactly(name, scalar, lanes, is_exact),
                    self.list(arguments)?
                )
            }
            (Effect::Pure, Some((scalar, lanes)), _)
                if scalar.is_signed_integer() && matches!(name, "mad_hi" | "abs" | "abs_diff") =>
            {
                format!(
                    "{}({})",
                    self.exactly(name, scalar, lanes, false),
                    self.list(arguments)?
                )
            }
            (Effect::Pure, ..)
                if arguments
                    .first()
                    .is_some_and(|&it| has_number(&tree[it].ty)) =>
            {
                match name {
                    "get_image_width" => format!("((int){})", self.width(arguments[0])?),
                    _ => format!("{name}({})", self.value(arguments[0])?),
                }
            }
            _ => format!("{name}({})", self.list(arguments)?),
        };
        // `size_t` may have 32 bits.
        Ok(if matches!(tree[id].ty.bare, Type::Spelled("size_t", _)) {
            format!("((ulong){call})")
        } else {
            call
        })
    }

    /// A helper in place of a function that a driver's library may compute with signed arithmetic.
    fn exactly(&mut self, name: &str, scalar: Scalar, lanes: u8, cannot_overflow: bool) -> String {
        let (signed, wide) = (
            number_name(scalar, lanes),
            number_name(unsigned(scalar), lanes),
        );
        let [a, b, c, high, most, least] =
            ["a", "b", "c", "mul_hi(a, b)", "max(a, b)", "min(a, b)"]
                .map(|it| retyped(it, unsigned(scalar), lanes));
        let (result, count, value) = match name {
            "clamp" => (&signed, 3, "min(max(a, b), c)".into()),
            "mul24" if cannot_overflow => (&signed, 2, "a * b".into()),
            "mad24" if cannot_overflow => (&signed, 3, "a * b + c".into()),
            "mul24" => (&signed, 2, retyped(&format!("({a} * {b})"), scalar, lanes)),
            "mad24" => (
                &signed,
                3,
                retyped(&format!("({a} * {b} + {c})"), scalar, lanes),
            ),
            "mad_hi" => (
                &signed,
                3,
                retyped(&format!("({high} + {c})"), scalar, lanes),
            ),
            "abs" => (&wide, 1, format!("min({a}, ({wide})(-{a}))")),
            _ => (&wide, 2, format!("{most} - {least}")),
        };
        let parameters = ["a", "b", "c"].map(|it| format!("{signed} {it}"))[..count].join(", ");
        self.helper(
            &format!("{name}_{signed}"),
            format!(
                "static {result} @({parameters}) {{\n    return {};\n}}",
                bare(&value)
            ),
        )
    }

    fn through_pointers(
        &mut self,
        id: ExpressionId,
        effect: Effect,
        name: &str,
        arguments: &[ExpressionId],
    ) -> Result<String> {
        let (tree, span) = (self.tree, self.tree[id].span);
        let moved = tree.moved_lanes(id, effect, name, arguments);
        let lanes = moved.map_or(1, |it| it.0);
        let (mut parameters, mut values, mut inner) = (Vec::new(), Vec::new(), Vec::new());
        let (mut checks, mut ahead) = (Vec::new(), String::new());
        for (index, &argument) in arguments.iter().enumerate() {
            let (ty, parameter) = (&tree[argument].ty, format!("a{index}"));
            if moved.is_some() && index + 2 == arguments.len() {
                inner.push("0".to_owned());
                continue;
            }
            parameters.push(self.declare(ty, &parameter, span)?);
            let mut steps = Vec::new();
            if moved.is_some() && index + 1 == arguments.len() {
                steps = self.evaluate_before(arguments[index - 1], argument)?;
            }
            let mut value = self.value(argument)?;
            let Type::Pointer(to) = &ty.bare else {
                inner.push(parameter);
                values.push(bare(&value).to_owned());
                continue;
            };
            let (memory, (size, align)) = (
                self.memory(argument)?,
                self.size_and_align(&to.bare.clone().into(), span)?,
            );
            let is_private = |&id: &_| self.origins.space(id) == Some(Space::Private);
            if effect == Effect::Atomic
                && index == 0
                && self.origins.pointed_to(argument).iter().any(is_private)
            {
                return refuse(
                    span,
                    "this atomic function may be given private memory",
                    "use plain operators there",
                );
            }
            if let Some((_, step)) = moved {
                let bytes = self.step_of(step * size, arguments[index - 1])?;
                value = sequence(steps, self.moved(memory.space, &value, &bytes));
            }
            values.push(bare(&value).to_owned());
            let (writes, bytes) = (
                effect != Effect::Load && !name.starts_with("atomic_load"),
                lanes * size,
            );
            if let Some(site) = self.site(
                Check::Access(argument),
                span,
                Access::Memory { writes, bytes },
            ) {
                parameters.push(format!("uint site{index}"));
                values.push(site.to_string());
                checks.push(self.is_inside(
                    memory.space,
                    &parameter,
                    bytes,
                    align,
                    &format!("site{index}"),
                ));
            }
            let (element, start) = (
                self.type_name(to, span)?,
                format!("({parameter}.base + {parameter}.offset)"),
            );
            inner.push(match memory {
                // The driver's function would take a variable of another type for one that has no value.
                Memory { may_be_unwritten, may_alias, space, .. } if effect == Effect::Load && (may_be_unwritten || may_alias && space != Space::Global) => {
                    let word = self.aliasing(if size == 2 { "ushort".into() } else { element.clone() }, memory);
                    let volatile = if may_be_unwritten { "volatile " } else { "" };
                    ahead = format!("    {word} copy[{lanes}];\n    for (uint i = 0; i < {lanes}; i++) copy[i] = (({volatile}{}{word} *){start})[i];\n", keyword(space));
                    format!("(private {element} *)copy")
                }
                _ => format!("({}{element} *){start}", keyword(memory.space)),
            });
        }
        let result = self.type_name(&tree[id].ty, span)?;
        // The step has been taken above, so the forms that need no more alignment will do.
        let plain = name.replace("a_half", "_half");
        if !checks.is_empty() {
            let nothing = if result == "void" { "" } else { " 0" };
            ahead = format!(
                "    if (!({})) return{nothing};\n{ahead}",
                checks.join(" && ")
            );
        }
        let text = format!(
            "static {result} @(#, {}) {{\n{ahead}    return {plain}({});\n}}",
            parameters.join(", "),
            inner.join(", ")
        );
        Ok(format!(
            "{}(state, {})",
            self.helper(&format!("checked_{name}"), text),
            values.join(", ")
        ))
    }

    /// An asynchronous copy, as a loop of checked accesses.
    fn copy(&mut self, id: ExpressionId, arguments: &[ExpressionId]) -> Result<String> {
        let (tree, span) = (self.tree, self.tree[id].span);
        let (to, from) = (self.memory(arguments[0])?, self.memory(arguments[1])?);
        let element = tree[arguments[0]].ty.inner().unwrap_or(&tree[id].ty);
        let bytes = self.size_and_align(element, span)?.0;
        let (load, loaded) =
            self.accessor(Check::Access(arguments[1]), element, from, false, span)?;
        let (store, stored) =
            self.accessor(Check::Access(arguments[0]), element, to, true, span)?;
        let (to_type, from_type) = (self.pointer_type(to.space), self.pointer_type(from.space));
        let is_strided = arguments.len() == 5;
        let [target, source] = [(to, "to"), (from, "from")].map(|(memory, name)| {
            let count = if is_strided && memory.space != clbind_model::Space::Local {
                "(i * stride)"
            } else {
                "i"
            };
            let bytes = self.bytes(count, true, bytes);
            self.moved(memory.space, name, &bytes)
        });
        let text = format!(
            "static int @(#, {to_type} to, {from_type} from, ulong count, {}int event) {{
    ulong i = get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2));
    ulong step = get_local_size(0) * get_local_size(1) * get_local_size(2);
    for (; i < min(count, 1UL << 62) && state->site == 0; i += step) {{
        {store}{target}, {load}{source}{loaded}{stored};
    }}
    return event;
}}",
            if is_strided { "ulong stride, " } else { "" }
        );
        let (helper, list) = (self.helper("checked_copy", text), self.list(arguments)?);
        Ok(format!("{helper}(state, {list})"))
    }

    /// `printf`, if each conversion of its format has an argument of its size.
    fn printf(&mut self, id: ExpressionId, arguments: &[ExpressionId]) -> Result<String> {
        let tree = self.tree;
        let string = |id: ExpressionId| match tree[id].kind {
            ExpressionKind::Convert(array) => match &tree[array].kind {
                ExpressionKind::Literal(text) if text.ends_with('"') => Some(&**text),
                _ => None,
            },
            _ => None,
        };
        let misfit = || {
            refuse(
                tree[id].span,
                "the arguments of this `printf` do not plainly fit its format",
                "give it a literal format, and numbers or literals of the types that it names",
            )
        };
        // An escape by number could be a `%`.
        let is_plain = |format: &&str| {
            !format
                .split('\\')
                .skip(1)
                .any(|rest| rest.starts_with(['x', 'u', 'U', '0', '4']))
        };
        let Some(format) = arguments
            .first()
            .and_then(|&first| string(first))
            .filter(is_plain)
        else {
            return misfit();
        };
        let (unescaped, mut texts) = (
            format.replace("\" \"", "").replace("%%", ""),
            vec![format.to_owned()],
        );
        let conversions = Vec::from_iter(unescaped.split('%').skip(1));
        if conversions.len() + 1 != arguments.len() {
            return misfit();
        }
        for (conversion, &argument) in conversions.iter().zip(&arguments[1..]) {
            let rest =
                conversion.trim_start_matches(|c: char| c.is_ascii_digit() || "-+ #.".contains(c));
            let letter = |letters: &str, rest: &str| rest.starts_with(|c| letters.contains(c));
            let fits = match self.tree.number(&tree[argument].ty) {
                None => rest.starts_with('s') && string(argument).is_some(),
                Some((scalar, lanes)) => {
                    let size = match (scalar.size(), lanes, scalar.is_float()) {
                        (8, 2.., _) | (8, _, false) => "l",
                        (_, 1, _) => "",
                        (size, ..) => ["hh", "h", "hl"][size / 2],
                    };
                    let prefix = if lanes == 1 {
                        size.to_owned()
                    } else {
                        format!("v{lanes}{size}")
                    };
                    rest.strip_prefix(&prefix).is_some_and(|rest| {
                        letter(
                            if scalar.is_float() {
                                "fFeEgGaA"
                            } else {
                                "diouxXc"
                            },
                            rest,
                        )
                    })
                }
            };
            if !fits {
                return misfit();
            }
            texts.push(
                string(argument)
                    .map_or_else(|| self.value(argument), |text| Ok(text.to_owned()))?,
            );
        }
        Ok(format!("printf({})", texts.join(", ")))
    }
}
