use clbind::{DeviceType, function};

#[function(src = "int twice(int x) { return 2 * x; }")]
fn twise(x: i32) -> i32;

#[function(src = "kernel void launched(int x) {}")]
fn launched(x: i32) -> i32;

#[function(src = "float mix3(float a, float b, float t) { return a + t * (b - a); }")]
fn mix3(b: f32, a: f64, t: bool) -> i32;

#[function(src = "int count(int a, int b) { return a; }")]
fn count(a: i32) -> i32;

#[function(src = "void store(global int *x) {}")]
fn store(x: i32) -> i32;

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Size {
    w: u32,
    h: u32,
}

#[function(src = "typedef struct { uint w; float h; } Size; uint area(Size s) { return s.w * s.h; }")]
fn area(s: Size) -> u32;

#[function(expr = "a * sqrtf(x)")]
fn typo(a: f32, x: f32) -> f32;

fn main() {}
