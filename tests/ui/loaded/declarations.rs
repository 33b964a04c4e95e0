use clbind::{Slice, kernel};

#[kernel(program = Filters)]
unsafe extern "OpenCL" {
    #[grid(x.len())]
    safe fn promised(x: &mut Slice<f32>);
    fn foreign(n: usize, flags: &Slice<bool>, owned: Vec<f32>, maybe: Option<f32>);
    fn contrary(#[read_only] x: &mut Slice<f32>);
    #[grid(gain)]
    fn float_grid(gain: f32);
}

fn main() {}
