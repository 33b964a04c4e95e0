use clbind::{Slice, function};

#[function]
fn no_source(x: i32) -> i32;

#[function(expr = "x", src = "int two(int x) { return x; }")]
fn two(x: i32) -> i32;

#[function(expr = "x", options = "-w")]
fn option(x: i32) -> i32;

#[function(expr = "x")]
fn nothing(x: i32);

#[function(expr = "x")]
unsafe fn body(x: i32) -> i32 {}

#[function(expr = "0")]
fn types(x: &Slice<f32>, n: usize, row: [f32; 2]) -> (i32, i32);

#[function(expr = "n")]
#[grid(n)]
fn launched(n: i32) -> i32;

#[function(expr = "0")]
struct Item;

#[function(src = include_str!("../../kernels/lenses.cl"))]
fn included(x: i32) -> i32;

#[function(expr = "half * 2")]
fn reserved(half: f32) -> f32;

#[function(expr = "float y = x; return y;")]
fn statements(x: f32) -> f32;

fn main() {}
