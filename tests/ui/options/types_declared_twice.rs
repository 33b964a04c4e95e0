use clbind::{DeviceType, kernel};

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
pub struct Pair(i32);

#[kernel(src = "struct Pair { int a; }; kernel void k(global struct Pair *p) {}", types(Pair))]
mod m {}

fn main() {}
