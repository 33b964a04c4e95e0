//! The choice of a device.

use super::{Device, DeviceKind};
use crate::error::{Error, Result, error};
use std::cmp::Reverse;

/// Returns the best of the devices that match `selector`, the value of `CLBIND_DEVICE`, and whose context can
/// be made.
pub(super) fn best(devices: Vec<Device>, selector: &str) -> Result<Device> {
    let mut candidates = matching(&devices, &selector.to_lowercase());
    candidates.sort_by_key(|device| Reverse(rank(device)));
    let mut first_failure = None;
    for device in candidates {
        match device.context() {
            Ok(_) => return Ok(device.clone()),
            Err(failure) => first_failure = first_failure.or(Some(failure)),
        }
    }
    Err(first_failure.unwrap_or_else(|| no_match(&devices, selector)))
}

/// Returns the devices that match `selector`, which is in lower case. An empty selector matches all.
fn matching<'a>(devices: &'a [Device], selector: &str) -> Vec<&'a Device> {
    // A number past the last index may still be part of a name, such as 4090.
    if let Some(device) = selector.parse().ok().and_then(|i: usize| devices.get(i)) {
        return vec![device];
    }
    // nvidia-smi puts `GPU-` before a UUID.
    let digits = |uuid: &str| uuid.trim_start_matches("gpu-").replace('-', "");
    let has_uuid = |device: &Device| {
        device
            .uuid()
            .is_some_and(|uuid| digits(&uuid) == digits(selector))
    };
    let is_index = selector.len() < 3 && selector.parse::<usize>().is_ok();
    let matches = |device: &&Device| match selector {
        "cpu" => device.kind() == DeviceKind::Cpu,
        "gpu" => device.kind() == DeviceKind::Gpu,
        _ if is_index => false,
        _ if digits(selector).len() == 32 && has_uuid(device) => true,
        _ => [&device.to_string(), device.platform()]
            .iter()
            .any(|name| name.to_lowercase().contains(selector)),
    };
    devices.iter().filter(matches).collect()
}

/// Returns a key that is greater for a device that should be faster.
fn rank(device: &Device) -> (u8, bool, usize) {
    let kind = match device.kind() {
        _ if device.info().workarounds.poses_as_an_accelerator => 0,
        DeviceKind::Cpu => 1,
        DeviceKind::Accelerator => 2,
        DeviceKind::Gpu => 3,
    };
    let is_discrete = !device.info().shares_host_memory;
    (kind, is_discrete, device.limits().compute_units)
}

fn no_match(devices: &[Device], selector: &str) -> Error {
    let list: String = devices
        .iter()
        .enumerate()
        .map(|(i, d)| {
            let uuid = d.uuid().map(|uuid| format!(" {uuid}")).unwrap_or_default();
            format!("\n  {i}: {d} ({:?}, {}){uuid}", d.kind(), d.platform())
        })
        .collect();
    error!(
        NoDevice,
        "CLBIND_DEVICE is `{selector}`, which matches no device. Set it to `cpu`, `gpu`, or an index, a UUID \
         or part of a name from this list:{list}"
    )
}
