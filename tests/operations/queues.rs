//! Devices, queues, events, profiles and the handles that other libraries share.

use crate::Step;
use crate::launches::scale;
use clbind::{Buffer, Device, Queue, Result};
use opencl3::command_queue::CommandQueue;
use opencl3::device::CL_DEVICE_NAME;
use std::time::Duration;

pub const STEPS: &[Step] = &[
    ("devices", devices),
    ("events", events),
    ("two queues", two_queues),
    ("profiles", profiles),
    ("raw handles", raw_handles),
    ("opencl3", with_opencl3),
];

fn devices(queue: &Queue) -> Result<()> {
    Device::all()?;
    Device::best()?;
    let device = queue.device();
    let _ = device.uuid();
    let _ = device.pci_address();
    device.raw_info(CL_DEVICE_NAME)?;
    Ok(())
}

fn events(queue: &Queue) -> Result<()> {
    let mut x = queue.zeros(1000)?;
    let mut fence_after_a_launch = || {
        scale(queue, &mut x, 2.0)?;
        queue.fence()
    };
    fence_after_a_launch()?.wait()?;
    fence_after_a_launch()?.wait_timeout(Duration::from_secs(60))?;
    fence_after_a_launch()?.is_complete()?;
    pollster::block_on(fence_after_a_launch()?)?;
    queue.flush()
}

fn two_queues(queue: &Queue) -> Result<()> {
    let other = Queue::on(queue.device())?;
    let mut x = queue.zeros(1000)?;
    scale(queue, &mut x, 2.0)?;
    scale(&other, &mut x, 2.0)?;
    x.to_buffer(queue)?.to_vec()?;
    other.finish()
}

fn profiles(queue: &Queue) -> Result<()> {
    let mut x = queue.zeros(1000)?;
    queue.timed(|| scale(queue, &mut x, 2.0))?;
    let (_, profile) = queue.device().profile(|| {
        x.fill(1.0)?;
        scale(queue, &mut x, 2.0)?;
        x.with_mapped(|_| ())?;
        x.to_vec()
    })?;
    let _ = profile.to_chrome_trace();
    Ok(())
}

fn raw_handles(queue: &Queue) -> Result<()> {
    let x = queue.zeros::<f32>(1000)?;
    // SAFETY: each handle is live, and `x` is not used again.
    unsafe {
        Device::from_raw(queue.device().raw_context()?, queue.device().as_raw())?;
        let adopted = Queue::from_raw(queue.as_raw())?;
        scale(&adopted, &mut Buffer::from_raw(&adopted, x.as_raw())?, 2.0)?;
        adopted.finish()
    }
}

fn with_opencl3(queue: &Queue) -> Result<()> {
    Device::try_from(&opencl3::device::Device::from(queue.device()))?;
    let adopted = Queue::try_from(&CommandQueue::try_from(queue)?)?;
    let mut theirs = queue.zeros::<f32>(1000)?.into_opencl3()?;
    scale(queue, &mut queue.view_opencl3_mut(&mut theirs)?, 2.0)?;
    queue.view_opencl3(&theirs)?.to_vec()?;
    scale(&adopted, &mut Buffer::from_opencl3(&adopted, theirs)?, 2.0)?;
    adopted.finish()
}
