use clbind::{Float2, Function, kernel};

#[kernel(src = "kernel void few(float2 p) { LENS(p); }")]
fn few<LENS: Function<(Float2, f32), Output = Float2>>(p: Float2);

#[kernel(src = "kernel void result(float2 p) { int4 q = LENS(p, 1); }")]
fn result<LENS: Function<(Float2, f32), Output = Float2>>(p: Float2);

#[kernel(src = "float2 LENS(float2 p, float k) { return p; } kernel void own(float2 p) { LENS(p, 1); }")]
fn own<LENS: Function<(Float2, f32), Output = Float2>>(p: Float2);

#[kernel(src = "kernel void writes(int n) { if (TEST(n)) *(global int *)(size_t)n = 1; }")]
fn writes<TEST: Function<(i32,), Output = bool>>(n: i32);

#[kernel(src = "float F(float); kernel void prototype(int n) { F(1.5f); }")]
fn prototype<F: Function<(i32,), Output = i32>>(n: i32);

#[kernel(src = "kernel void no_tuple(int n) { F(n); }")]
fn no_tuple<F: Function<(i32), Output = i32>>(n: i32);

#[kernel(src = "kernel void closure(int n) { F(n); }")]
fn closure<F: Fn(i32) -> i32>(n: i32);

fn main() {}
