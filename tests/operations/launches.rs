//! Each kind of function, argument and grid.

use crate::Step;
use clbind::{DeviceType, Float4, Grid, Local, Queue, Result, Slice, Source, Tuner, kernel};

pub const STEPS: &[Step] = &[
    ("grids", grids),
    ("arguments", arguments),
    ("checks on the device", checks_on_the_device),
    ("generics and defines", generics_and_defines),
    ("programs", programs),
    ("loaded programs", loaded_programs),
    ("tuning", tuning),
];

#[kernel(src = "kernel void scale(global float *x, float gain) { x[get_global_id(0)] *= gain; }")]
#[grid(x.len())]
pub fn scale(x: &mut Slice<f32>, gain: f32);

fn grids(queue: &Queue) -> Result<()> {
    #[kernel(src = "kernel void mark(global uint *x) {
        if (get_global_id(0) == 1) x[0] = get_global_size(1) + get_global_offset(2);
    }")]
    fn mark(x: &mut Slice<u32>);

    let mut x = queue.zeros(1)?;
    let grids = [
        Grid::new(1009),
        Grid::new(1000).local(64).round_up(),
        Grid::new(1).offset(u32::MAX as usize - 1),
        Grid::new([33, 7]),
        Grid::new([32, 8]).local([8, 4]).offset([1, 2]),
        Grid::new([8, 4, 6]).local([2, 2, 2]).offset([1, 2, 3]),
    ];
    for grid in grids {
        mark(queue, grid, &mut x)?;
    }
    Ok(())
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Lens {
    tint: Float4,
    power: i16,
}

fn arguments(queue: &Queue) -> Result<()> {
    #[kernel(src = "
        typedef struct { float4 tint; short power; } Lens;
        kernel void shade(global float4 *x, constant float *table, global const float *bias,
                          local float4 *tile, Lens lens, ulong count) {
            tile[get_local_id(0)] = lens.tint * table[0] + (bias ? bias[0] : count);
            barrier(CLK_LOCAL_MEM_FENCE);
            x[get_global_id(0)] = tile[0] * (float)lens.power;
        }")]
    fn shade(
        x: &mut Slice<Float4>,
        table: &Slice<f32>,
        bias: Option<&Slice<f32>>,
        tile: Local<Float4>,
        lens: Lens,
        count: u64,
    );

    let mut x = queue.zeros(64)?;
    let table = queue.zeros(4)?;
    let grid = Grid::new(64).local(16);
    let lens = Lens {
        tint: Float4::splat(1.0),
        power: 2,
    };
    shade(queue, grid, &mut x, &table, None, Local::len(16), lens, 1)?;
    shade(
        queue,
        grid,
        &mut x,
        &table,
        Some(&table),
        Local::per_item(1),
        lens,
        1,
    )
}

/// No launch can prove an index that comes from memory, so this kernel has a record for its faults.
fn checks_on_the_device(queue: &Queue) -> Result<()> {
    #[kernel(src = "kernel void look_up(global uint *x, global const uint *table) {
        x[get_global_id(0)] = table[x[get_global_id(0)]];
    }")]
    #[grid(x.len())]
    fn look_up(x: &mut Slice<u32>, table: &Slice<u32>);

    let mut x = queue.zeros(64)?;
    let table = queue.zeros(64)?;
    // These launches fill more than one block of records.
    for _ in 0..200 {
        look_up(queue, &mut x, &table)?;
    }
    x.to_vec()?;
    Ok(())
}

fn generics_and_defines(queue: &Queue) -> Result<()> {
    #[kernel(
        src = "kernel void repeat(global T *x) { if (get_global_id(0) > STEP) x[get_global_id(0)] = x[STEP]; }"
    )]
    #[grid(x.len())]
    unsafe fn repeat<T: DeviceType>(x: &mut Slice<T>, #[define(STEP)] step: u32);

    // SAFETY: each buffer has an element at the step, and one for each work-item.
    unsafe {
        repeat(queue, &mut queue.zeros::<u8>(64)?, 1)?;
        repeat(queue, &mut queue.zeros::<Lens>(64)?, 2)
    }
}

fn programs(queue: &Queue) -> Result<()> {
    #[kernel(src = "kernel void clear(global float *x) { x[get_global_id(0)] = 0; }")]
    mod module {}

    let program = module::program(queue)?;
    program.max_group_size("clear")?;
    program.preferred_group_multiple("clear")?;
    program.sub_group_size("clear", &[64])?;
    program.local_memory("clear")?;
    program.private_memory("clear")?;
    Ok(())
}

fn loaded_programs(queue: &Queue) -> Result<()> {
    #[kernel(program = Filters)]
    extern "OpenCL" {
        #[grid(x.len())]
        fn apply(x: &mut Slice<f32>);
    }

    let text = "kernel void apply(global float *x) {
        #ifdef cl_khr_fp16
        x[get_global_id(0)] = GAIN;
        #endif
    }";
    let mut filters = Filters::load(queue, Source::text(text).define("GAIN", 2))?;
    filters.reload()?;
    filters.apply(queue, &mut queue.zeros(64)?)
}

fn tuning(queue: &Queue) -> Result<()> {
    let mut x = queue.zeros(64)?;
    let tuner = Tuner::new("scale").key(std::time::SystemTime::now());
    tuner
        .best(queue, [1.0], |&gain| scale(queue, &mut x, gain))
        .map(drop)
}
