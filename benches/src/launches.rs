//! What a warm launch costs. Every way sets all arguments for each launch.

use crate::Outcome;
use crate::measure::compare;
use crate::others::{Raw, ocl_on, opencl3_on};
use clbind::{Buffer, Queue, Result, Slice, Source, kernel};
use opencl3::kernel::{ExecuteKernel, Kernel};
use opencl3::memory::CL_MEM_READ_WRITE;

pub const SOURCE: &str = include_str!("../kernels/launches.cl");
pub const ITEMS: usize = 64;
pub const BATCH: u32 = 1000;

#[kernel(file = "kernels/launches.cl")]
mod inferred {}

#[kernel(file = "kernels/launches.cl", checked)]
mod checked {}

#[kernel(file = "kernels/launches.cl")]
unsafe extern "OpenCL" {
    #[grid(out.len())]
    pub safe fn few(out: &mut Slice<u32>, #[len(out.len())] in0: &Slice<u32>, a0: u32, a1: u32);
    #[grid(out.len())]
    safe fn many(
        out: &mut Slice<u32>,
        #[len(out.len())] in0: &Slice<u32>,
        #[len(out.len())] in1: &Slice<u32>,
        #[len(out.len())] in2: &Slice<u32>,
        #[len(out.len())] in3: &Slice<u32>,
        #[len(out.len())] in4: &Slice<u32>,
        #[len(out.len())] in5: &Slice<u32>,
        #[len(out.len())] in6: &Slice<u32>,
        a0: u32,
        a1: u32,
        a2: u32,
        a3: u32,
        a4: u32,
        a5: u32,
        a6: u32,
        a7: u32,
        a8: u32,
        a9: u32,
        a10: u32,
        a11: u32,
        a12: u32,
        a13: u32,
        a14: u32,
        a15: u32,
    );
}

#[kernel(program = Loaded)]
extern "OpenCL" {
    fn few(out: &mut Slice<u32>, in0: &Slice<u32>, a0: u32, a1: u32);
    fn many(
        out: &mut Slice<u32>,
        in0: &Slice<u32>,
        in1: &Slice<u32>,
        in2: &Slice<u32>,
        in3: &Slice<u32>,
        in4: &Slice<u32>,
        in5: &Slice<u32>,
        in6: &Slice<u32>,
        a0: u32,
        a1: u32,
        a2: u32,
        a3: u32,
        a4: u32,
        a5: u32,
        a6: u32,
        a7: u32,
        a8: u32,
        a9: u32,
        a10: u32,
        a11: u32,
        a12: u32,
        a13: u32,
        a14: u32,
        a15: u32,
    );
}

type Launch<'a> = &'a dyn Fn(&Queue, &mut Slice<u32>, &[Buffer<u32>], u32) -> Result<()>;

#[rustfmt::skip]
pub fn run(queue: &Queue) -> Outcome {
    // SAFETY: each buffer has an element for each work-item.
    let few_inferred: Launch = &|q, out, x, a| unsafe { inferred::few(q, ITEMS, out, &x[0], a, a) };
    // SAFETY: likewise.
    let many_inferred: Launch = &|q, out, x, a| unsafe { inferred::many(
        q, ITEMS, out, &x[0], &x[1], &x[2], &x[3], &x[4], &x[5], &x[6], a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a
    ) };
    let many_safe: Launch = &|q, out, x, a| many(
        q, out, &x[0], &x[1], &x[2], &x[3], &x[4], &x[5], &x[6], a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a
    );
    let few_checked: Launch = &|q, out, x, a| checked::few(q, ITEMS, out, &x[0], a, a);
    let many_checked: Launch = &|q, out, x, a| checked::many(
        q, ITEMS, out, &x[0], &x[1], &x[2], &x[3], &x[4], &x[5], &x[6], a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a
    );
    let loaded = Loaded::load(queue, Source::text(SOURCE))?;
    let few_loaded: Launch = &|q, out, x, a| loaded.few(q, ITEMS, out, &x[0], a, a);
    let many_loaded: Launch = &|q, out, x, a| loaded.many(
        q, ITEMS, out, &x[0], &x[1], &x[2], &x[3], &x[4], &x[5], &x[6], a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a
    );
    run_one::<2, 2>(queue, "few", [few_inferred, &|q, out, x, a| few(q, out, &x[0], a, a), few_checked, few_loaded])?;
    run_one::<8, 16>(queue, "many", [many_inferred, many_safe, many_checked, many_loaded])
}

fn run_one<'a, const BUFFERS: usize, const VALUES: usize>(
    queue: &Queue,
    name: &str,
    ours: [Launch<'a>; 4],
) -> Outcome {
    let buffers = |queue: &Queue| {
        (0..BUFFERS)
            .map(|_| queue.zeros::<u32>(ITEMS))
            .collect::<Result<Vec<_>>>()
    };
    let with_clbind = |launch: Launch<'a>| -> Outcome<_> {
        let mut buffers = buffers(queue)?;
        Ok(move || {
            let (out, inputs) = buffers.split_at_mut(1);
            (0..BATCH).try_for_each(|a| launch(queue, &mut out[0], inputs, a))?;
            Ok(queue.finish()?)
        })
    };

    let mut raw = Raw::new(queue.device(), SOURCE, name)?;
    raw.queue = queue.clone();
    let raw_buffers = buffers(queue)?;
    let handles: Vec<_> = raw_buffers.iter().map(Buffer::as_raw).collect();
    let mut with_c = || {
        // SAFETY: these are the kernel's arguments, with an element for each work-item.
        (0..BATCH).try_for_each(|a| unsafe { raw.launch(ITEMS, &handles, &[a; VALUES]) })?;
        Ok(queue.finish()?)
    };

    let (context, commands) = opencl3_on(queue.device())?;
    let program = opencl3::program::Program::create_and_build_from_source(&context, SOURCE, "")?;
    let kernel = Kernel::create(&program, name)?;
    // SAFETY: there is no host pointer.
    let create = |_| unsafe {
        opencl3::memory::Buffer::<u32>::create(
            &context,
            CL_MEM_READ_WRITE,
            ITEMS,
            std::ptr::null_mut(),
        )
    };
    let memory = (0..BUFFERS).map(create).collect::<Result<Vec<_>, _>>()?;
    let mut with_opencl3 = || {
        for a in 0..BATCH {
            let mut launch = ExecuteKernel::new(&kernel);
            // SAFETY: as above.
            unsafe {
                memory
                    .iter()
                    .fold(&mut launch, |launch, buffer| launch.set_arg(buffer));
                [a; VALUES]
                    .iter()
                    .fold(&mut launch, |launch, value| launch.set_arg(value));
                launch
                    .set_global_work_size(ITEMS)
                    .enqueue_nd_range(&commands)?;
            }
        }
        Ok(commands.finish()?)
    };

    let pro_que = ocl_on(queue.device(), SOURCE)?;
    let memory = (0..BUFFERS).map(|_| pro_que.buffer_builder::<u32>().len(ITEMS).build());
    let memory = memory.collect::<Result<Vec<_>, _>>()?;
    let mut builder = pro_que.kernel_builder(name);
    memory
        .iter()
        .fold(&mut builder, |builder, buffer| builder.arg(buffer));
    (0..VALUES).fold(&mut builder, |builder, _| builder.arg(0u32));
    let kept = builder.global_work_size(ITEMS).build()?;
    let mut with_ocl = || {
        for a in 0..BATCH {
            (0..BUFFERS).try_for_each(|i| kept.set_arg(i, &memory[i]))?;
            (0..VALUES).try_for_each(|i| kept.set_arg(BUFFERS + i, a))?;
            // SAFETY: as above.
            unsafe { kept.enq() }?;
        }
        Ok(pro_que.finish()?)
    };

    let title = format!("a warm launch with {} arguments", BUFFERS + VALUES);
    compare(
        &title,
        51,
        BATCH as usize,
        &mut [
            ("C API, no event", &mut with_c),
            ("clbind, unsafe fn", &mut with_clbind(ours[0])?),
            ("clbind, safe fn", &mut with_clbind(ours[1])?),
            ("clbind, checked", &mut with_clbind(ours[2])?),
            ("clbind, checked and loaded", &mut with_clbind(ours[3])?),
            ("opencl3", &mut with_opencl3),
            ("ocl, kernel kept", &mut with_ocl),
        ],
    )
}
