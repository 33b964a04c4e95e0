//! Images and samplers. A write is checked, and so is a read that no sampler keeps inside the image.

use super::Call;
use crate::ir::{
    self, Argument, BuiltinKind, CheckId, Condition, ExpressionId, ExpressionKind, Numeric, sampler,
};
use crate::lower::Lowerer;
use crate::lower::function::has_companion;
use crate::refusal::{Result, refuse};
use clbind_model::{ImageKind, Type};
use clbind_syntax::tree::{self, Constant, Storage};
use clbind_syntax::{Binary, Effect};

pub(in crate::lower) struct Sampler {
    pub value: ExpressionId,
    /// The sampler's flags as a `uint`.
    pub flags: ExpressionId,
}

/// An image, and coordinates in it.
struct Pixel {
    image: ExpressionId,
    coordinates: ExpressionId,
    /// The image's size along each axis that must be tested.
    sides: Vec<ExpressionId>,
}

impl Lowerer<'_> {
    pub(in crate::lower) fn sampler(&mut self, id: tree::ExpressionId) -> Result<Sampler> {
        let tree = self.tree;
        if let Some(Constant::Integer(flags)) = tree[id].value
            && let Ok(flags) = u8::try_from(flags)
            && flags < sampler::NEAREST | sampler::LINEAR
            && flags & sampler::ADDRESSING <= sampler::MIRRORED_REPEAT
        {
            return Ok(self.constant_sampler(flags));
        }
        if let tree::ExpressionKind::Variable(variable) = tree[id].kind {
            let declared = tree.variable(variable);
            if declared.storage == Storage::Parameter {
                let parameter = self.variable(variable, tree[id].span)?;
                return Ok(Sampler {
                    value: self.ir.variable(parameter),
                    flags: self.ir.variable(self.companions[&variable]),
                });
            }
            if let Some(initializer) = declared.initializer.filter(|&it| tree[it].value.is_some()) {
                return self.sampler(initializer);
            }
        }
        refuse(
            tree[id].span,
            "this sampler's flags are not known",
            "take it as a parameter, or make it a constant",
        )
    }

    fn constant_sampler(&mut self, flags: u8) -> Sampler {
        Sampler {
            value: self
                .ir
                .expression(ExpressionKind::Sampler(flags), ir::Type::Sampler),
            flags: self.ir.number(flags.into(), Numeric::UINT),
        }
    }

    /// Returns the extra `uint` that is passed along with the expression `id`: the flags of a sampler, or the width of
    /// an `image1d_buffer_t`.
    pub(in crate::lower) fn companion(&mut self, id: tree::ExpressionId) -> Result<ExpressionId> {
        let expression = &self.tree[id];
        if expression.ty.bare == Type::Sampler {
            return self.sampler(id).map(|sampler| sampler.flags);
        }
        if let tree::ExpressionKind::Variable(variable) = expression.kind
            && let Some(&width) = self.companions.get(&variable)
        {
            return Ok(self.ir.variable(width));
        }
        let help = "name a parameter";
        refuse(
            expression.span,
            "clbind does not understand this image",
            help,
        )
    }

    /// Lowers a call of `read_image` or `write_image`.
    pub(super) fn image_access(&mut self, call: Call<'_>) -> Result<ExpressionId> {
        let tree = self.tree;
        let values = self.values(call.arguments)?;
        self.ir.span = tree[call.id].span;
        let has_sampler = tree[call.arguments[1]].ty.bare == Type::Sampler;
        let image = values[0];
        let ir::Type::Image(kind, _) = self.ir.type_of(image) else {
            let help = "use a plain image type";
            return refuse(self.ir.span, "clbind does not understand this image", help);
        };
        let pixel = Pixel {
            image,
            coordinates: self.ir.reusable(values[1 + usize::from(has_sampler)]),
            sides: self.sides(call.arguments[0], image, kind, has_sampler)?,
        };
        if has_sampler {
            let sampler = self.sampler(call.arguments[1])?;
            return self.sampled_read(call, &sampler, &pixel);
        }
        let writes = call.builtin.effect == Effect::ImageWrite;
        let guard = self.check_pixel(&pixel, writes);
        let mut arguments = vec![image, pixel.coordinates];
        arguments.extend(values.get(2));
        self.image_statement(call, &arguments, Some(guard))
    }

    fn sides(
        &mut self,
        id: tree::ExpressionId,
        image: ExpressionId,
        kind: ImageKind,
        has_sampler: bool,
    ) -> Result<Vec<ExpressionId>> {
        if has_companion(&self.tree[id].ty) {
            let width = self.companion(id)?;
            return Ok(vec![self.ir.convert(width, Numeric::INT)]);
        }
        let mut sides = Vec::new();
        for &axis in kind.axes() {
            let ty = match axis {
                // A sampler clamps the index of a layer, whatever its mode.
                "array_size" if has_sampler => continue,
                "array_size" => Numeric::ULONG,
                _ => Numeric::INT,
            };
            sides.push(
                self.ir
                    .call(&format!("get_image_{axis}"), &[image], ty.into()),
            );
        }
        Ok(sides)
    }

    fn check_pixel(&mut self, pixel: &Pixel, writes: bool) -> CheckId {
        self.ir.check(Condition::HasPixel {
            image: pixel.image,
            coordinates: pixel.coordinates,
            sides: pixel.sides.clone(),
            writes,
        })
    }

    fn image_statement(
        &mut self,
        call: Call<'_>,
        values: &[ExpressionId],
        guard: Option<CheckId>,
    ) -> Result<ExpressionId> {
        let kind = match call.builtin.effect {
            Effect::ImageWrite => BuiltinKind::ImageWrite,
            _ => BuiltinKind::ImageRead,
        };
        let arguments = values.iter().copied().map(Argument::Value).collect();
        self.builtin_statement(call, kind, arguments, guard.into_iter().collect())
    }

    /// Uses the sampler as it is if it keeps the read inside the image, and otherwise checks the read.
    fn sampled_read(
        &mut self,
        call: Call<'_>,
        sampler: &Sampler,
        pixel: &Pixel,
    ) -> Result<ExpressionId> {
        let has_floats = self.ir.numeric_type(pixel.coordinates).is_float();
        let arguments = [pixel.image, sampler.value, pixel.coordinates];
        let modes = modes_that_stay_inside(has_floats);
        if let Some(flags) = self.ir.module.integer_value(sampler.flags)
            && modes.iter().any(|&(mask, mode)| flags as u8 & mask == mode)
        {
            return self.image_statement(call, &arguments, None);
        }
        let mut stays_inside = self.ir.number(0, Numeric::INT);
        for &(mask, mode) in modes {
            let own_mode = self
                .ir
                .with_constant(Binary::BitAnd, sampler.flags, mask.into());
            let is_mode = self.ir.with_constant(Binary::Equal, own_mode, mode.into());
            stays_inside = self.ir.binary(Binary::Or, stays_inside, is_mode);
        }
        self.either_read(
            call,
            stays_inside,
            |this| this.image_statement(call, &arguments, None),
            |this| this.checked_sampled_read(call, sampler.flags, pixel),
        )
    }

    /// Checks the coordinates, and then reads through a clamping sampler in place of the source's. A linear filter may
    /// look one pixel past coordinates that are inside the image.
    fn checked_sampled_read(
        &mut self,
        call: Call<'_>,
        flags: ExpressionId,
        pixel: &Pixel,
    ) -> Result<ExpressionId> {
        let read = |this: &mut Self, pixel: &Pixel, filter: u8| {
            let clamping = this.constant_sampler(sampler::CLAMP_TO_EDGE | filter).value;
            let guard = this.check_pixel(pixel, false);
            this.image_statement(
                call,
                &[pixel.image, clamping, pixel.coordinates],
                Some(guard),
            )
        };
        let ty = self.ir.numeric_type(pixel.coordinates);
        if !ty.is_float() {
            return read(self, pixel, sampler::NEAREST);
        }
        let scaled = Pixel {
            coordinates: self.ir.copy(pixel.coordinates),
            sides: pixel.sides.clone(),
            ..*pixel
        };
        let scaling = self.block(|this| {
            for (axis, &side) in pixel.sides.iter().enumerate() {
                let coordinate = this.ir.lane(scaled.coordinates, axis as u8);
                let factor = this.ir.convert(side, ty.lane());
                let product = this.ir.binary(Binary::Multiply, coordinate, factor);
                this.ir.assign(coordinate, product);
            }
            Ok(())
        })?;
        let is_normalized =
            self.ir
                .with_constant(Binary::BitAnd, flags, sampler::NORMALIZED.into());
        self.ir.branch(is_normalized, scaling, Vec::new());
        if let Some(flags) = self.ir.module.integer_value(flags) {
            return read(
                self,
                &scaled,
                flags as u8 & (sampler::NEAREST | sampler::LINEAR),
            );
        }
        // Both filters are read, and one result is chosen. From two reads in the arms of a branch, LLVM would make
        // one whose sampler's flags are no constant, on which PoCL crashes.
        let linear = read(self, &scaled, sampler::LINEAR)?;
        let nearest = read(self, &scaled, sampler::NEAREST)?;
        let is_linear = self
            .ir
            .with_constant(Binary::BitAnd, flags, sampler::LINEAR.into());
        self.either_read(call, is_linear, |_| Ok(linear), |_| Ok(nearest))
    }

    /// Returns the result of the first read if `test` holds, and otherwise that of the second.
    fn either_read(
        &mut self,
        call: Call<'_>,
        test: ExpressionId,
        first: impl FnOnce(&mut Self) -> Result<ExpressionId>,
        second: impl FnOnce(&mut Self) -> Result<ExpressionId>,
    ) -> Result<ExpressionId> {
        let ty = self.type_of(call.id)?;
        let zero = self.ir.zero(ty);
        let result = self.ir.copy(zero);
        let body = self.block(|this| first(this).map(|color| this.ir.assign(result, color)))?;
        let otherwise =
            self.block(|this| second(this).map(|color| this.ir.assign(result, color)))?;
        self.ir.branch(test, body, otherwise);
        Ok(result)
    }
}

/// The samplers that keep any coordinates inside the image, each as a mask of the flags and their value under it.
fn modes_that_stay_inside(has_floats: bool) -> &'static [(u8, u8)] {
    use sampler::{ADDRESSING, CLAMP, CLAMP_TO_EDGE, MIRRORED_REPEAT, NORMALIZED, REPEAT};
    const MODES: [(u8, u8); 4] = [
        (ADDRESSING, CLAMP_TO_EDGE),
        (ADDRESSING, CLAMP),
        // Repeating is defined only for normalized floats.
        (ADDRESSING | NORMALIZED, REPEAT | NORMALIZED),
        (ADDRESSING | NORMALIZED, MIRRORED_REPEAT | NORMALIZED),
    ];
    if has_floats { &MODES } else { &MODES[..2] }
}
