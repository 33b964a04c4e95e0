//! The devices that the process has seen, so that one device is one [`Device`].

use super::{Device, Shared};
use crate::driver::{self, Context, DeviceId, Raw};
use crate::error::{Result, error};
use crate::lock::lock;
use std::sync::{Arc, Mutex, OnceLock, Weak};

struct Registry {
    /// The devices that have been listed. They are never dropped, so that a `Queue::new()` in a helper function
    /// does not build its programs again.
    listed: Vec<Device>,
    /// The devices in contexts that other code made, which the registry must not keep alive.
    adopted: Vec<Weak<Shared>>,
}

/// The devices of the process. The lock also keeps threads from starting a driver at the same time, which PoCL
/// does not survive.
static REGISTRY: Mutex<Registry> = Mutex::new(Registry {
    listed: Vec::new(),
    adopted: Vec::new(),
});

/// Lists the usable devices, and gives the same `Device` for each as earlier calls did.
pub(super) fn all() -> Result<Vec<Device>> {
    let mut registry = lock(&REGISTRY);
    let mut devices = Vec::new();
    let mut refusals = String::new();
    for id in driver::device_ids()? {
        let known = registry.listed.iter().find(|d| d.as_raw() == id.raw());
        match known {
            Some(device) => devices.push(device.clone()),
            None => match Device::new(id, OnceLock::new()) {
                Ok(device) => {
                    registry.listed.push(device.clone());
                    devices.push(device);
                }
                Err(refusal) => refusals += &format!("\n  {refusal}"),
            },
        }
    }
    if devices.is_empty() {
        return Err(error!(
            NoDevice,
            "no OpenCL device is usable. Update the driver, or install PoCL to run on the \
             CPU.{refusals}"
        ));
    }
    for (index, device) in devices.iter().enumerate() {
        if devices
            .iter()
            .any(|other| other != device && other.name() == device.name())
        {
            device.driver().index.get_or_init(|| index);
        }
    }
    Ok(devices)
}

/// Returns the `Device` for a context and a device of other code, and creates it if the registry has none.
///
/// # Safety
/// Both handles are live, and belong together.
pub(super) unsafe fn adopt(context: Raw, device: Raw) -> Result<Device> {
    let mut registry = lock(&REGISTRY);
    registry.adopted.retain(|weak| weak.strong_count() > 0);
    let adopted = registry.adopted.iter();
    let adopted = adopted.filter_map(Weak::upgrade).map(Device);
    let known = registry
        .listed
        .iter()
        .cloned()
        .chain(adopted)
        .find(|known| {
            known.as_raw() == device
                && known.0.driver.context.get().map(Context::raw) == Some(context)
        });
    if let Some(known) = known {
        return Ok(known);
    }
    // SAFETY: the caller guarantees that both handles are live.
    let id = unsafe { DeviceId::retain(device) }?;
    // SAFETY: the caller guarantees that both handles are live.
    let context = unsafe { Context::retain(context) }?;
    let device = Device::new(id, OnceLock::from(context))?;
    registry.adopted.push(Arc::downgrade(&device.0));
    Ok(device)
}
