//! Images and samplers. Writes, and reads that no sampler keeps inside, are checked.

use super::{Printer, site_argument};
use crate::claims::Check;
use crate::queries::Queries;
use crate::refusal::{Result, refuse};
use clbind_model::checks::Access;
use clbind_model::{ImageKind, Type};
use clbind_syntax::tree::{Constant, ExpressionId, ExpressionKind, Storage};

/// A sampler's flags have the values of the reader's macros: this bit, twice the index of the
/// addressing mode, and one of two bits for the filter.
const NORMALIZED: i128 = 1;
const LINEAR: i128 = 0x20;
const NEAREST: i128 = 0x10;
const ADDRESSING: [&str; 5] = [
    "NONE",
    "CLAMP_TO_EDGE",
    "CLAMP",
    "REPEAT",
    "MIRRORED_REPEAT",
];

/// Whether a number goes with a value of this type: a sampler's flags, or the width of an
/// `image1d_buffer_t`, which PoCL cannot give.
pub(super) fn has_number(ty: &Type) -> bool {
    matches!(ty, Type::Sampler | Type::Image(ImageKind::Image1dBuffer))
}

impl Printer<'_> {
    /// That of an `image1d_buffer_t`.
    pub(super) fn width(&mut self, id: ExpressionId) -> Result<String> {
        match self.tree[id].kind {
            ExpressionKind::Variable(id) => Ok(format!("number_{}", self.variable_name(id))),
            _ => refuse(
                self.tree[id].span,
                "clbind does not understand this image",
                "name a parameter",
            ),
        }
    }

    /// A sampler, and its flags as a number.
    pub(super) fn sampler(&mut self, id: ExpressionId) -> Result<[String; 2]> {
        let expression = &self.tree[id];
        match (&expression.kind, expression.value) {
            (_, Some(Constant::Integer(flags @ 0..0x30))) if (flags & 0xe) <= 8 => {
                return Ok([self.constant_sampler(flags), flags.to_string()]);
            }
            (&ExpressionKind::Variable(id), _) => match self.tree.variable(id) {
                variable if variable.storage == Storage::Parameter => {
                    let name = self.variable_name(id);
                    return Ok([name.clone(), format!("number_{name}")]);
                }
                variable => {
                    if let Some(value) = variable
                        .initializer
                        .filter(|&value| self.tree[value].value.is_some())
                    {
                        return self.sampler(value);
                    }
                }
            },
            _ => {}
        }
        refuse(
            expression.span,
            "this sampler's flags are not known",
            "take it as a parameter, or make it a constant",
        )
    }

    fn constant_sampler(&mut self, flags: i128) -> String {
        let coordinates = if flags & NORMALIZED == 0 {
            "FALSE"
        } else {
            "TRUE"
        };
        let (addressing, filter) = (
            ADDRESSING[(flags as usize & 0xe) / 2],
            if flags & LINEAR == 0 {
                "NEAREST"
            } else {
                "LINEAR"
            },
        );
        let text = format!(
            "constant sampler_t @ = CLK_NORMALIZED_COORDS_{coordinates} | CLK_ADDRESS_{addressing} | CLK_FILTER_{filter};"
        );
        self.helper("clbind_sampler", text)
    }

    pub(super) fn image(
        &mut self,
        id: ExpressionId,
        name: &str,
        arguments: &[ExpressionId],
    ) -> Result<String> {
        let (tree, span) = (self.tree, self.tree[id].span);
        let (writes, has_sampler) = (
            name.starts_with("write"),
            tree[arguments[1]].ty.bare == Type::Sampler,
        );
        let (image, at) = (
            &tree[arguments[0]].ty,
            &tree[arguments[1 + usize::from(has_sampler)]].ty,
        );
        let (&Type::Image(kind), Some((scalar, lanes))) = (&image.bare, self.tree.number(at))
        else {
            return refuse(
                span,
                "clbind does not understand this image",
                "use a plain image type",
            );
        };
        let (sides, is_buffer) = (kind.axes(), has_number(image));
        let axis = |name: &str, d: usize| {
            if lanes == 1 {
                name.to_owned()
            } else {
                format!("{name}.s{d}")
            }
        };
        let (mut scale, mut tests, mut pixel) =
            (String::new(), Vec::new(), ["0", "0", "0"].map(String::from));
        for (d, side) in sides.iter().enumerate() {
            let at = axis("at", d);
            let size = if is_buffer {
                "(int)width".into()
            } else {
                format!("get_image_{side}(image)")
            };
            pixel[d] = format!("(uint)convert_int_sat_rtn({at})");
            // A sampler clamps a layer, whatever its mode.
            if !(has_sampler && *side == "array_size") {
                scale += &format!("    if (flags & {NORMALIZED}) {at} *= {size};\n");
                tests.push(format!("{at} >= 0 && {at} < {size}"));
            }
        }
        let (result, coordinates) = (
            self.type_name(&tree[id].ty, span)?,
            self.declare(at, "at", span)?,
        );
        let (parameters, ahead, call) = if writes {
            (
                format!(
                    "{coordinates}, {}",
                    self.declare(&tree[arguments[2]].ty, "color", span)?
                ),
                String::new(),
                format!("{name}(image, at, color)"),
            )
        } else if has_sampler {
            // Even inside, a filter may look one pixel further, so the read clamps.
            let [nearest, linear] = [NEAREST, LINEAR]
                .map(|filter| format!("{name}(image, {}, at)", self.constant_sampler(filter | 2)));
            let (repeats, scale, call) = match scalar.is_float() {
                true => (
                    format!(" || (mode > 4 && (flags & {NORMALIZED}))"),
                    scale,
                    format!("flags & {LINEAR} ? {linear} : {nearest}"),
                ),
                false => (String::new(), String::new(), nearest),
            };
            let ahead = format!(
                "    uint mode = flags & 0xe;\n    if (mode == 2 || mode == 4{repeats}) return {name}(image, sampler, at);\n{scale}"
            );
            (
                format!("sampler_t sampler, uint flags, {coordinates}"),
                ahead,
                call,
            )
        } else {
            (coordinates, String::new(), format!("{name}(image, at)"))
        };
        let image_names = self.origins.names(self.origins.pointed_to(arguments[0]));
        let access = Access::Pixel {
            writes,
            image: image_names,
            axes: sides.len(),
        };
        let ([x, y, z], site) = (pixel, self.site(Check::Access(id), span, access));
        let image =
            self.declare(image, "image", span)? + if is_buffer { ", uint width" } else { "" };
        let text = match site {
            None => format!(
                "static {result} @(#, {image}, {parameters}) {{\n{ahead}    return {call};\n}}"
            ),
            Some(_) => format!(
                "static {result} @(#, {image}, {parameters}, uint site) {{
{ahead}    if ({}(state, {}, site, 0, {x} | (ulong){y} << 32, {z})) return {call};
    return{};
}}",
                self.expect(),
                tests.join(" && "),
                if writes { "" } else { " 0" }
            ),
        };
        let (helper, list) = (
            self.helper(&format!("checked_{name}"), text),
            self.list(arguments)?,
        );
        Ok(format!("{helper}(state, {list}{})", site_argument(site)))
    }
}
