//! Device functions, as generics of kernels.

use clbind::{
    DeviceType, ErrorKind, Float, Float2, Function, Result, Scalar, Slice, function, kernel,
};
use clbind_tests::{assert_error, is_simulated, queue};

#[kernel(file = "kernels/lenses.cl")]
unsafe extern "OpenCL" {
    #[grid(x.len())]
    fn map<F: Function<(i32,), Output = i32>>(x: &mut [i32]);

    #[link_name = "map"]
    #[grid(x.len())]
    safe fn promised<F>(x: &mut [i32])
    where
        F: Function<(i32,), Output = i32>;
}

#[function(file = "kernels/lenses.cl")]
fn look_up(at: i32) -> i32;

#[function(
    src = "#define STEP 2\nint helper(int x) { return STEP * x; } static inline int twice(int x) { return helper(x); }"
)]
#[link_name = "twice"]
fn double(x: i32) -> i32;

#[function(expr = "100 / x")]
fn share(x: i32) -> i32;

#[function(expr = "G(H(x))")]
fn after<G: Function<(i32,), Output = i32>, H: Function<(i32,), Output = i32>>(x: i32) -> i32;

#[function(expr = "min(x, N)")]
fn min<const N: i32, T: Scalar>(x: T) -> T;

/// What both kinds of function make of `x`.
fn mapped<F: Function<(i32,), Output = i32>, const N: usize>(x: [i32; N]) -> [Result<[i32; N]>; 2] {
    [map::<F>, promised::<F>].map(|launch| {
        let mut x = x;
        launch(&queue(), &mut x).map(|()| x)
    })
}

#[track_caller]
fn assert_maps<F: Function<(i32,), Output = i32>>(from: [i32; 2], to: [i32; 2]) {
    assert_eq!(mapped::<F, 2>(from).map(Result::unwrap), [to; 2]);
}

#[test]
fn each_function_is_a_program_of_its_own() {
    assert_maps::<look_up>([0, 1], [20, 30]);
    assert_maps::<double>([3, 4], [6, 8]);
    assert_maps::<share>([5, 50], [20, 2]);
    assert_maps::<min<7>>([5, 50], [5, 7]);
    assert_maps::<min<9>>([5, 50], [5, 9]);
}

#[test]
fn functions_take_functions_and_their_helpers_do_not_collide() {
    assert_maps::<after<double, look_up>>([0, 1], [40, 60]);
    assert_maps::<after<after<double, double>, double>>([1, 2], [8, 16]);
}

#[test]
fn a_function_is_checked_in_any_kernel() {
    for outcome in mapped::<look_up, 2>([0, 2]) {
        assert_error(
            outcome,
            ErrorKind::Fault,
            &[
                "kernel `map`: work-item 1 read `TABLE[3]`",
                "kernels/lenses.cl:8:",
                "launched at",
            ],
        );
    }
    for outcome in mapped::<after<double, share>, 1>([0]) {
        assert_error(
            outcome,
            ErrorKind::Fault,
            &["divided by zero", "device/functions.rs:"],
        );
    }
}

#[test]
fn its_name_is_a_value_too_and_captures_no_variable() -> Result<()> {
    fn with<F: Function<(i32,), Output = i32>>(_: F, x: i32) -> Result<i32> {
        let mut x = [x];
        map::<F>(&queue(), &mut x).map(|()| x[0])
    }
    let share = with(double, 4)?;
    assert_eq!([share, with(double(), 5)?, with(min::<3>, 5)?], [8, 10, 3]);
    Ok(())
}

#[function(expr = "a * x + y")]
fn saxpy<T: Float>(y: T, x: T, a: T) -> T;

#[function(expr = "length(p) > limit")]
fn is_far(p: Float2, limit: f32) -> bool;

#[function(expr = "flag ? (U)x : 0")]
fn gated<U: Scalar>(x: f32, flag: bool) -> U;

#[kernel(
    src = "T STEP(T y, T x, T a);
    kernel void update(global T *y, T a, local T *tile) {
        local int shared;
        shared = 1, *tile = 2;
        *y = STEP(*y, *tile, a) + GATE(shared, 0.5f) + GATE(100, TEST((float2)(3, 4), 5));
    }",
    generic(T: Float, STEP: Function<(T, T, T), Output = T>, TEST: Function<(Float2, f32), Output = bool>, GATE: Function<(f32, bool), Output = u8>)
)]
mod updates {}

#[test]
fn a_module_takes_functions_with_generics_and_bool() -> Result<()> {
    let queue = queue();
    let mut y = queue.var(1.0f32)?;
    assert!(
        updates::program::<f32, saxpy, is_far, gated<u8>>(&queue)?.max_group_size("update")? >= 1
    );
    // SAFETY: there is one work-item, with one element of each.
    unsafe {
        updates::update::<_, saxpy, is_far, gated<u8>>(
            &queue,
            1,
            &mut y,
            10.0,
            clbind::Local::len(1),
        )
    }?;
    assert_eq!(y.get()?, 22.0);
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
#[repr(C)]
struct Lens {
    gain: f32,
    is_flipped: u8,
    _pad: [u8; 1],
    taps: [i16; 2],
}

#[function(file = "kernels/lenses.cl")]
fn flipped(lens: Lens) -> Lens;

#[function(expr = "(Lens){ .gain = 2 * lens.gain, .taps = { 0, lens.taps[1] } }")]
fn stronger(lens: Lens) -> Lens;

#[kernel(src = "
typedef struct Own Own;
struct Own { const float gain; uchar is_flipped; short taps[2]; };
kernel void own(global float *out, Own lens) {
    Own all[] = { F(lens), *out > 0 ? lens : F(F(lens)) };
    out[0] = all[0].gain + all[0].is_flipped, out[1] = all[1].taps[1];
}")]
unsafe extern "OpenCL" {
    #[grid(1)]
    fn own<F: Function<(Lens,), Output = Lens>>(out: &mut [f32], lens: Lens);

    #[link_name = "own"]
    #[grid(1)]
    safe fn own_promised<F: Function<(Lens,), Output = Lens>>(
        #[len(2)] out: &mut [f32],
        lens: Lens,
    );
}

#[kernel(src = "kernel void each(global T *x) { *x = F(*x); }")]
#[grid(1)]
fn each<T: DeviceType, F: Function<(T,), Output = T>>(x: &mut T);

#[test]
fn each_source_may_declare_a_struct_in_its_own_way() -> Result<()> {
    let (queue, mut lens) = (
        queue(),
        Lens {
            gain: 3.0,
            is_flipped: 0,
            _pad: [0],
            taps: [5, 1],
        },
    );
    let launches = [
        own::<flipped>,
        own_promised::<flipped>,
        own::<stronger>,
        own_promised::<stronger>,
    ];
    for (launch, wanted) in
        launches
            .into_iter()
            .zip([[4.0, 11.0], [4.0, 11.0], [6.0, 1.0], [6.0, 1.0]])
    {
        let mut out = [0.0; 2];
        launch(&queue, &mut out, lens)?;
        assert_eq!(out, wanted);
    }
    each::<_, flipped>(&queue, &mut lens)?;
    assert_eq!((lens.is_flipped, lens.taps), (1, [5, 6]));
    Ok(())
}

#[function(expr = "x")]
fn same<T: DeviceType>(x: T) -> T;

#[test]
fn what_only_the_build_can_tell_is_an_error_of_the_launch() {
    #[function(
        src = "int impure(int x) {\n#if N == 5\n return get_global_id(0);\n#endif\n return x; }"
    )]
    fn impure<const N: i32>(x: i32) -> i32;
    #[kernel(
        src = "typedef struct { float other[3]; } S; kernel void wrong() { S s = {0}; F(s); }"
    )]
    #[grid(1)]
    fn wrong<F: Function<(Lens,), Output = Lens>>();
    #[kernel(src = "kernel void array(global T *x) { T own; F(own); }")]
    #[grid(1)]
    fn array<T: DeviceType, F: Function<(T,), Output = T>>(x: &mut Slice<T>);

    assert_maps::<impure<4>>([1, 2], [1, 2]);
    for outcome in mapped::<impure<5>, 1>([0]) {
        assert_error(
            outcome,
            ErrorKind::Unsupported,
            &["cannot call `get_global_id`"],
        );
    }
    let queue = queue();
    assert_error(
        wrong::<flipped>(&queue),
        ErrorKind::Build,
        &["`S` cannot be converted to `Lens`"],
    );
    let outcome = queue
        .zeros(1)
        .and_then(|mut x| array::<[i32; 2], same>(&queue, &mut x));
    assert_error(
        outcome,
        ErrorKind::Build,
        &["cannot return an array", "return a struct"],
    );
}

#[test]
fn an_unsafe_kernel_keeps_what_a_checked_one_may_not_have() -> Result<()> {
    #[kernel(src = r#"
    constant int STEP = 2, EXPECT = STEP;
    int state(int records) { return F(records); }
    kernel void jumps(global int *x) {
        global int *stored[1] = { x };
        again: if ((**stored = state(*x) + EXPECT) < 100) goto again;
    }"#)]
    unsafe extern "OpenCL" {
        #[grid(1)]
        safe fn jumps<F: Function<(i32,), Output = i32>>(#[len(1)] x: &mut i32);
    }
    #[kernel(src = r#"kernel void assembly(global int *x) { __asm__ volatile(""); *x = F(*x); }"#, generic(F: Function<(i32,), Output = i32>))]
    mod raw {}

    let (queue, mut x) = (queue(), 1);
    jumps::<double>(&queue, &mut x)?;
    assert_eq!(x, 190);
    // Assembly crashes Oclgrind and rusticl.
    if !is_simulated(&queue) && !clbind_tests::has_fault(&queue, "fails_on_extreme_kernels") {
        assert!(raw::program::<double>(&queue)?.source().contains("__asm__"));
    }
    Ok(())
}

#[test]
fn declarations_mean_their_definition() -> Result<()> {
    #[kernel(src = "
    extern constant int EARLY[];
    constant int LATE = 20;
    extern constant int LATE;
    extern constant int DEFINED = 300;
    enum Kind { PLAIN };
    __attribute__((overloadable)) int rank(enum Kind kind) { return 1; }
    __attribute__((overloadable)) int rank(uint number) { return 50000; }
    kernel void sum(global int *x) {
        extern constant int INNER;
        int helper(int);
        *x = F(EARLY[1]) + LATE + DEFINED + helper(INNER) + rank(0u);
    }
    constant int EARLY[] = { 0, 1 }, INNER = 4;
    int helper(int x) { return 1000 * x; }")]
    unsafe extern "OpenCL" {
        #[grid(1)]
        fn sum<F: Function<(i32,), Output = i32>>(x: &mut i32);
        #[link_name = "sum"]
        #[grid(1)]
        safe fn promised<F: Function<(i32,), Output = i32>>(#[len(1)] x: &mut i32);
    }
    #[kernel(src = "extern constant int NONE; kernel void absent(global int *x) { *x = F(NONE); }")]
    #[grid(1)]
    unsafe fn absent<F: Function<(i32,), Output = i32>>(x: &mut i32);

    for launch in [sum::<double>, promised::<double>] {
        let mut x = 0;
        launch(&queue(), &mut x)?;
        assert_eq!(x, 54322);
    }
    assert_error(
        // SAFETY: it is refused.
        unsafe { absent::<double>(&queue(), &mut 0) },
        ErrorKind::Unsupported,
        &["cannot take a device function", "`NONE` is `extern`"],
    );
    Ok(())
}

#[test]
fn a_conversion_treats_padding_as_the_comparison_does() -> Result<()> {
    #[derive(Clone, Copy, DeviceType)]
    #[repr(C)]
    struct Window {
        size: i32,
        padding: i32,
        _pad: u32,
    }
    #[function(expr = "(Window){ w.size + w.padding }")]
    fn padded(w: Window) -> Window;
    #[kernel(src = "typedef struct { int size, pad; float _pad; } Own;
    kernel void total(global int *x) { Own own = { 1, 2 }; *x = ((Own)F(own)).size; }")]
    #[grid(1)]
    fn total<F: Function<(Window,), Output = Window>>(x: &mut i32);

    let mut x = 0;
    total::<padded>(&queue(), &mut x)?;
    assert_eq!(x, 3);
    Ok(())
}
