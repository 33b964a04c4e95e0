//! What the functions of a loaded program may be.

use super::{Filters, applied, filter, load};
use clbind::{
    Addressing, ChannelOrder, ChannelType, Coordinates, DeviceType, ErrorKind, Filter, Float,
};
use clbind::{Function, Image2d, Local, Queue, Result, Sampler, Slice, Source, function, kernel};
use clbind_tests::{assert_error, queue};

#[test]
fn a_bare_fn_is_checked() -> Result<()> {
    assert_eq!(
        applied(&load(Source::text(filter("x[i] *= gain;")))?)?,
        [10.0, 20.0]
    );
    let strays = load(Source::text(filter("x[i + 1] = gain;")))?;
    assert_error(
        applied(&strays),
        ErrorKind::Fault,
        &[
            "kernel `apply`: work-item 1 wrote `x[2]`",
            "<text>:3:",
            "launched at tests/device/loaded/mod.rs",
        ],
    );
    Ok(())
}

#[test]
fn what_cannot_be_checked_is_refused_at_the_load() {
    let source = Source::text(filter("if (i) barrier(CLK_LOCAL_MEM_FENCE);"));
    assert_error(
        load(source),
        ErrorKind::Unsupported,
        &[
            "kernel `apply` cannot be checked",
            "<text>:3:",
            "`unsafe fn`",
        ],
    );
    let source = Source::text(filter("")).options("-cl-nv-verbose");
    assert_error(
        load(source),
        ErrorKind::Unsupported,
        &["`-cl-nv-verbose` could undo a check"],
    );
}

#[kernel(program = Kinds, define(BASE = 100), named_arguments)]
unsafe extern "OpenCL" {
    #[grid(1)]
    fn all(
        out: &mut [i32],
        #[read_only] input: &Slice<i32>,
        maybe: Option<&i32>,
        #[value(2)] tile: Local<i32>,
        #[value(input.len())] count: u32,
        #[define(STEP)] step: i32,
    );

    #[grid(1)]
    fn pixel(out: &mut f32, image: &Image2d, sampler: &Sampler);

    #[grid(threads)]
    unsafe fn load(x: &mut [i32], #[host] threads: usize);

    #[cfg(any())]
    fn absent();
}

const KINDS: &str = "
#ifndef STEP
#define STEP 0
#endif
kernel void all(global int *out, global int *input, constant int *maybe, local int *tile, uint count) {
    tile[1] = input[count - 1];
    *out = BASE + STEP + tile[1] + (maybe ? *maybe : 0);
}
kernel void pixel(global float *out, read_only image2d_t image, sampler_t sampler) {
    *out = read_imagef(image, sampler, (int2)(0, 0)).y;
}
kernel void load(global int *x) { again: if (++x[get_global_id(0)] < BASE) goto again; }";

#[test]
fn every_kind_of_parameter_and_attribute_works() -> Result<()> {
    let queue = queue();
    let (kinds, input, mut out) = (
        Kinds::load(&queue, Source::text(KINDS))?,
        queue.upload(&[1, 2])?,
        [0],
    );
    kinds.all(&queue, &mut out, &input, None, 10)?;
    assert_eq!(out, [112]);
    all {
        out: &mut out,
        input: &input,
        maybe: Some(&1000),
        step: 20,
    }
    .launch(&kinds, &queue)?;
    assert_eq!(out, [1122]);

    let mut image = Image2d::new(&queue, 1, 1, ChannelOrder::Rgba, ChannelType::Float)?;
    image.write(&[[1.0f32, 2.0, 3.0, 4.0]])?;
    let (sampler, mut green) = (
        Sampler::new(
            &queue,
            Coordinates::Pixels,
            Addressing::Clamp,
            Filter::Nearest,
        )?,
        0.0,
    );
    kinds.pixel(&queue, &mut green, &image, &sampler)?;
    assert_eq!(green, 2.0);

    let mut x = [0; 3];
    // SAFETY: the text is known, and there is an element for each work-item.
    unsafe { kinds.load_(&queue, &mut x, 2) }?;
    assert_eq!(x, [100, 100, 0]);
    Ok(())
}

#[test]
fn the_loaded_address_space_decides_a_limit() -> Result<()> {
    #[kernel(program = Tables)]
    extern "OpenCL" {
        #[grid(1)]
        fn look(table: &Slice<u8>);
    }
    let queue = queue();
    let table = queue.zeros(queue.device().limits().constant_memory as usize + 1)?;
    let look = |space| {
        Tables::load(
            &queue,
            Source::text(format!("kernel void look({space} uchar *bytes) {{}}")),
        )?
        .look(&queue, &table)
    };
    assert_error(
        look("constant"),
        ErrorKind::Limit,
        &["`bytes`", "`constant` memory"],
    );
    look("global const")
}

/// A library that knows neither its caller's struct nor its kernel's name.
fn step_all<T: DeviceType>(queue: &Queue, source: &str, name: &str, items: &mut [T]) -> Result<()> {
    #[kernel(program = Steps)]
    extern "OpenCL" {
        #[grid(items.len())]
        fn step<T: DeviceType>(items: &mut [T]);
    }
    Steps::load(queue, Source::text(source).link_name("step", name))?.step(queue, items)
}

#[test]
fn a_generic_library_works_on_its_callers_struct_and_kernel() -> Result<()> {
    #[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
    #[repr(C)]
    struct Body {
        place: f32,
        speed: i16,
    }
    let source = "typedef struct { float place; short speed; } Body;
        kernel void Body_step(global Body *b) { b[get_global_id(0)].place += b[get_global_id(0)].speed; }";
    let (queue, mut bodies) = (
        queue(),
        [Body {
            place: 1.0,
            speed: 2,
        }; 2],
    );
    step_all(&queue, source, "Body_step", &mut bodies)?;
    assert_eq!(
        bodies,
        [Body {
            place: 3.0,
            speed: 2
        }; 2]
    );
    assert_error(
        step_all(&queue, source, "Body_step", &mut [0u64]),
        ErrorKind::Mismatch,
        &[
            "kernel `Body_step`: `b` is `global Body *`",
            "`T` is another type of that size",
        ],
    );
    assert_error(
        step_all(&queue, source, "Body_stop", &mut bodies),
        ErrorKind::Mismatch,
        &["Did you mean `Body_step`?", "`Source::link_name`"],
    );
    Ok(())
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Row<T, const N: usize> {
    tag: u8,
    values: [T; N],
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Gain {
    by: i32,
}

#[kernel(program = Rows, types(Gain))]
unsafe extern "OpenCL" {
    #[grid(1)]
    unsafe fn sum<T: Float, const N: usize, F: Function<(T,), Output = T>>(
        row: &mut Row<T, N>,
        gain: Gain,
    );
}

#[function(expr = "-x")]
fn negate<T: Float>(x: T) -> T;

#[test]
fn generics_shape_a_loaded_struct() -> Result<()> {
    let source = |tag| {
        Source::text(format!(
            "typedef struct {{ {tag} tag; T values[N]; }} Row;
            kernel void sum(global Row *row, Gain gain) {{ for (int i = 1; i < N; i++) row->values[0] += F(row->values[i]) * gain.by; }}"
        ))
    };
    let (queue, mut row) = (
        queue(),
        Row {
            tag: 0,
            values: [1.0f32, 2.0, 3.0],
        },
    );
    // SAFETY: the texts are known, and stay inside the row.
    let mut sum = |tag| unsafe {
        Rows::load(&queue, source(tag))?.sum::<f32, 3, negate>(&queue, &mut row, Gain { by: 2 })
    };
    assert_error(sum("int"), ErrorKind::Mismatch, &["`Row.tag`"]);
    sum("uchar")?;
    assert_eq!(row.values[0], -9.0);
    Ok(())
}

#[test]
fn the_attributes_own_source_is_built_in() -> Result<()> {
    #[kernel(program = Adder, src = "kernel void add(global int *x) { *x += STEP; }", define(STEP = 1))]
    extern "OpenCL" {
        #[grid(1)]
        fn add(x: &mut i32);
    }
    let (queue, mut x) = (queue(), 0);
    let mut adder = Adder::built_in(&queue)?;
    adder.add(&queue, &mut x)?;
    assert!(!adder.reload()?);
    Adder::load(
        &queue,
        Source::text("kernel void add(global int *x) { *x += 10 * STEP; }"),
    )?
    .add(&queue, &mut x)?;
    adder.add(&queue, &mut x)?;
    assert_eq!(x, 12);
    Ok(())
}

#[test]
fn a_program_can_be_shared_and_printed() -> Result<()> {
    fn shared(filters: &(impl Send + Sync + Clone + std::fmt::Debug)) -> String {
        format!("{filters:?}")
    }
    assert!(
        shared(&Filters::load(&queue(), Source::text(filter("")))?)
            .starts_with("Filters { device: ")
    );
    Ok(())
}
